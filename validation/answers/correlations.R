# Correlation matrices of simulated data.
set.seed(41)
scores <- function(n, p, loading) {
  values <- loading * rnorm(n) + sqrt(1 - loading^2) * matrix(rnorm(n * p), n)
  setNames(data.frame(round(values, 3)), paste0("x", 1:p))
}
cut_at <- function(data, cuts) data.frame(Map(findInterval, data, cuts))
blank <- function(data, share) replace(data, matrix(runif(prod(dim(data))) < share, nrow(data)), NA)
five <- c(-1.3, -0.4, 0.3, 1.1)

continuous <- scores(150, 5, 0.7)
incomplete <- blank(continuous, 0.15)
ordinal <- blank(cut_at(continuous, list(five, five, 0.2, c(-0.5, 1), five)), 0.08)
mixed <- cbind(incomplete[1], ordinal[2:3], incomplete[4], ordinal[5])
outlying <- cbind(ordinal[1:3], x4 = replace(continuous$x4, 1, 15))
rare <- cut_at(scores(60, 6, 0.8), list(0, 0.5, 1, 1.3, 1.5, -1.4))
few <- cut_at(scores(16, 9, 0.7), rep(list(c(-0.5, 0.4)), 9))
auto <- function(data, ...) list(data = data, matrix = qgraph::cor_auto(data, ...))
mantar <- function(data, ...) list(data = data, matrix = mantar::cor_calc(data, ...)$mat)
network <- function(data, ...) list(data = data, matrix = bootnet::estimateNetwork(data, ...)$graph)
wide <- cbind(scores(200, 6, 0.7), scores(200, 6, 0.7), scores(200, 9, 0.2))
wide <- round(wide, 1)
names(wide) <- paste0("x", 1:21)

list(
  ordinal = auto(ordinal),
  mixed = auto(mixed),
  outlying = auto(outlying),
  rare = auto(rare),
  continuous = auto(incomplete),
  listwise = auto(mixed, missing = "listwise"),
  three_levels = auto(na.omit(ordinal), ordinalLevelMax = 3),
  undetected = auto(ordinal, detectOrdinal = FALSE),
  skeptic = auto(continuous, npn.SKEPTIC = TRUE),
  forced = auto(few, forcePD = TRUE),
  fiml = auto(incomplete, missing = "fiml"),
  mantar_pairwise = mantar(incomplete, missing_handling = "pairwise"),
  mantar_em = mantar(incomplete, missing_handling = "two-step-em"),
  mantar_ordered = mantar(mixed, ordered = c(FALSE, TRUE, FALSE, FALSE, TRUE), missing_handling = "listwise"),
  npn = network(na.omit(mixed), "cor", corMethod = "npn"),
  kendall = network(mixed, "cor", corArgs = list(method = "kendall")),
  spearman = network(cbind(mixed[1:3], continuous[4:5]), "cor", corMethod = "spearman"),
  locfdr_cor = network(wide, "cor", threshold = "locfdr"),
  locfdr_pcor = network(wide, "pcor", threshold = "locfdr")
)
