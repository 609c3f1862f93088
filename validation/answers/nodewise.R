# The Ising and mixed estimators, and the Ising sampler, on simulated data.
library(bootnet)
set.seed(5)
n <- 250
z <- 0.7 * rnorm(n) %o% c(1, 1, -1, 1, 0.6, 1) + 0.7 * matrix(rnorm(n * 6), n)
binary <- as.data.frame(1 * sweep(z, 2, seq(-0.4, 0.5, length.out = 6), ">"))
ratings <- as.data.frame(round(2 * z))
ratings[matrix(runif(n * 6) < 0.02, n)] <- NA
mixed <- data.frame(
  score = round(z[, 1], 4), yes = binary[[2]], count = rpois(n, exp(0.3 + 0.6 * z[, 3])),
  three = findInterval(z[, 4], c(-0.5, 0.6)), four = findInterval(z[, 5], c(-0.7, 0, 0.7)), rating = round(3 * z[, 6])
)
# Enough rows that no pair or piece is separated, where R's numbers depend on when its solver stops.
many <- as.data.frame(1 * (0.6 * rnorm(900) + 0.8 * matrix(rnorm(900 * 5), 900) > 0))
tables <- list(
  binary = binary, spins = 2 * binary - 1, shifted = binary + 1, ratings = ratings,
  selected = binary[rowSums(binary) >= 2, ], mixed = mixed, many = many
)

case <- function(table, ..., replicates = 0) {
  set.seed(7)
  network <- estimateNetwork(tables[[table]], ..., verbose = FALSE)
  set.seed(7)
  boots <- if (replicates) bootnet(network, replicates, verbose = FALSE)$boots
  list(
    table = table, arguments = list(...), graph = network$graph,
    intercepts = if (is.numeric(network$intercepts)) network$intercepts, boots = lapply(boots, `[[`, "graph")
  )
}
mgm_case <- function(...) case("mixed", default = "mgm", type = c("g", "c", "p", "c", "c", "g"), ...)

# bootnet cannot make loglin converge, so IsingSampler is called directly.
converged <- IsingSampler::EstimateIsing(binary, method = "ll", eps = 1e-10, iter = 1000)
log_linear <- list(
  table = "binary", arguments = list(default = "IsingSampler", method = "ll"),
  graph = converged$graph, intercepts = converged$thresholds, boots = list()
)

graph <- matrix(c(0, 0.6, -0.4, 0.6, 0, 0.2, -0.4, 0.2, 0), 3)
held <- matrix(NA, 12, 3)
held[1:6, 2] <- -1
set.seed(2)
rows <- IsingSampler::IsingSampler(12, graph, c(0.1, -0.3, 0.2), 0.8, 20, c(-1L, 1L), constrain = held)

list(
  tables = tables,
  chain = list(graph = graph, held = held, rows = rows),
  cases = list(
    IsingFit = case("binary", default = "IsingFit", replicates = 3),
    IsingFit_spins = case("spins", default = "IsingFit", rule = "OR", tuning = 0),
    IsingFit_split = case("ratings", default = "IsingFit", replicates = 6),
    IsingFit_min_sum = case("selected", default = "IsingFit", min_sum = 2),
    uni = case("shifted", default = "IsingSampler"),
    uni_tested = case("selected", default = "IsingSampler", min_sum = 2, threshold = TRUE, alpha = 0.1, rule = "OR"),
    pl = case("binary", default = "IsingSampler", method = "pl"),
    bi = case("many", default = "IsingSampler", method = "bi"),
    ll = log_linear,
    piecewise = case("many", default = "piecewiseIsing", cutoff = 2),
    piecewise_lasso = case("many", default = "piecewiseIsing", cutoff = 2, IsingDefault = "IsingFit", zeroThreshold = 0.5),
    mgm = mgm_case(replicates = 2),
    mgm_plain = mgm_case(threshold = "none", rule = "OR", binarySign = FALSE),
    mgm_scores = mgm_case(threshold = "HW", transform = "quantile"),
    mgm_cv = mgm_case(criterion = "CV", nFolds = 4, replicates = 2),
    mgm_order = mgm_case(order = 3, rule = "OR"),
    mgm_moderated = mgm_case(moderators = 2, rule = "OR")
  )
)
