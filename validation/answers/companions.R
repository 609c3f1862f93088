# Centralities, bridges, the network comparison test and goldbricker, on simulated networks and data.
library(qgraph)
library(bootnet)
set.seed(11)

random_graph <- function(directed) {
  weights <- matrix(round(runif(64, -0.15, 0.4), 3) * (runif(64) < 0.65), 8, dimnames = list(letters[1:8], letters[1:8]))
  if (!directed) {
    weights[lower.tri(weights)] <- t(weights)[lower.tri(weights)]
    diag(weights) <- 0
  }
  weights
}
graphs <- list(undirected = random_graph(FALSE), directed = random_graph(TRUE))
graphs$tied <- 1 * (graphs$undirected > 0)
graphs$split <- graphs$undirected * outer(1:8 < 4, 1:8 < 4, "==")
communities <- c("x", "y", "x", "y", "z", "z", "x", "y")

describe <- function(weights) {
  bridges <- function(...) head(unclass(networktools::bridge(weights, communities, ...)), -1)
  auto <- centrality_auto(weights)
  list(
    weights = weights,
    centrality = centrality(weights)[1:7],
    half_alpha = centrality(weights, alpha = 0.5, pkg = "qgraph")[c("OutDegree", "Closeness", "ShortestPathLengths")],
    nodes = auto$node.centrality,
    edges = auto$edge.betweenness.centrality,
    table = centralityTable(weights, communities = communities),
    bridge = bridges(),
    bridge_of_two = bridges(useCommunities = c("x", "y"), normalize = TRUE),
    eigenvector = NetworkToolbox::eigenvector(weights),
    rspbc = NetworkToolbox::rspbc(weights),
    hybrid = NetworkToolbox::hybrid(weights)
  )
}

group <- function(n, loadings) {
  scores <- outer(rnorm(n), loadings) + matrix(rnorm(6 * n), n)
  setNames(data.frame(round(scores, 2)), letters[1:6])
}
first <- group(120, c(1.9, 1.9, 0.6, 0.9, -0.5, 1.4))
second <- group(120, c(1.2, 0.4, 1.1, 0.9, -0.5, 0.2))
nets <- lapply(list(first, second), estimateNetwork, default = "pcor")
compare <- function(...) {
  set.seed(5)
  # NCT reads its own call, and cannot see through the dots.
  call <- substitute(NetworkComparisonTest::NCT(nets[[1]], nets[[2]], it = 12, progressbar = FALSE, ...))
  result <- unclass(eval(call))
  result[names(result) != "info"]
}

mixed <- transform(first, b = 1 * (b > 0), c = rpois(120, exp(a / 3)), f = findInterval(f, c(-1, 1)))
type <- c("g", "c", "p", "g", "g", "c")
model <- estimateNetwork(mixed, default = "mgm", type = type, level = c(1, 2, 1, 1, 1, 3), criterion = "EBIC")$results

list(
  mixed = list(data = mixed, type = type, errors = predict(model, as.matrix(mixed), errordecimals = 8)$errors),
  graphs = lapply(graphs, describe),
  communities = communities,
  first = first,
  second = second,
  everything = compare(
    test.edges = TRUE, test.centrality = TRUE, centrality = "all", communities = communities[1:6], p.adjust.methods = "BH"
  ),
  paired = compare(paired = TRUE, abs = FALSE, test.edges = TRUE, edges = list(c(1, 2), c(3, 6))),
  goldbricker = with(
    networktools::goldbricker(first, threshold = 0.6, corMin = 0.4, progressbar = FALSE),
    list(shares = proportion_matrix, pairs = names(suggested_reductions))
  )
)
