library(bootnet)
set.seed(20)
scores <- matrix(rnorm(240 * 2), 240)[, c(1, 1, 1, 1, 2, 2, 2)] + rnorm(240) * 0.6 + matrix(rnorm(240 * 7), 240)
scores[, 3] <- -scores[, 3]
complete <- as.data.frame(apply(scores, 2, findInterval, c(-1.5, -0.5, 0.4, 1.4)) + 1)
names(complete) <- paste0("q", 1:7)
gappy <- complete
gappy[matrix(runif(240 * 7) < 0.04, 240)] <- NA
gappy[5, ] <- NA
chain <- 1 * (abs(outer(1:7, 1:7, "-")) == 1)

graph_of <- function(...) unname(estimateNetwork(gappy, verbose = FALSE, ...)$graph)
converged <- function(..., threshold = FALSE) graph_of("EBICglasso", ..., threshold = threshold, thr = 1e-10)
rules <- c("pairwise_average", "pairwise_average_mantar", "maximum", "minimum", "pairwise_maximum",
           "pairwise_minimum", "pairwise_average_v1.5", "pairwise_maximum_v1.5", "pairwise_minimum_v1.5")
tests <- c("sig", "holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr")
all_statistics <- c("edge", "length", "distance", "strength", "closeness", "betweenness", "expectedInfluence")

resampled <- function(seed, ..., count = 12, data = gappy, estimate = list("pcor")) {
  net <- do.call(estimateNetwork, c(list(data), estimate))
  set.seed(seed)
  result <- bootnet(net, count, verbose = FALSE, ...)
  list(result = result, recorded = list(
    sampleTable = result$sampleTable, bootTable = result$bootTable, state = .Random.seed[-1],
    summary = as.data.frame(summary(result, statistics = unique(result$sampleTable$type)))
  ))
}
plain <- resampled(1, statistics = all_statistics)
cases <- resampled(2, type = "case", count = 60, statistics = c("edge", "strength", "betweenness"))
lagged <- function(data) { weights <- cor(data, use = "pairwise") * outer(seq_along(data), seq_along(data), "/"); diag(weights) <- 0; weights }
RNGkind(sample.kind = "Rounding")
rounding <- resampled(3, type = "case")$recorded
RNGkind(sample.kind = "Rejection")
rare <- complete[1:60, 1:4]
rare$q4 <- c(1, rep(0, 59))
streams <- lapply(list(c(10, 10), c(2800, 30), c(32768, 20), c(32770, 20), c(100000, 20)), function(size) {
  set.seed(-7)
  list(n = size[1], with = sample(size[1], size[2], TRUE), without = sample(size[1], size[2]), normal = rnorm(3))
})

list(
  complete = complete, gappy = gappy, chain = chain, rare = rare, streams = streams,
  ebic = list(
    plain = converged(), bic = converged(tuning = 0), refit = converged(refit = TRUE), cut = converged(threshold = TRUE),
    grid = converged(nlambda = 15, lambda.min.ratio = 0.2), cov = converged(corMethod = "cov"),
    spearman = converged(corMethod = "spearman"), kendall = converged(corArgs = list(method = "kendall")),
    listwise = converged(missing = "listwise", corMethod = "spearman"), rank = converged(transform = "rank"),
    quantile = converged(transform = "quantile"), principal = converged(principalDirection = TRUE),
    weighted = converged(penalizeMatrix = 1 - chain), diagonal = converged(penalize.diagonal = TRUE)
  ),
  sizes = sapply(rules, function(rule) bootnet:::sampleSize_pairwise(gappy, rule), simplify = FALSE),
  pcor = sapply(tests, function(test) graph_of("pcor", threshold = test, alpha = 0.2), simplify = FALSE),
  cor = sapply(tests, function(test) graph_of("cor", threshold = test, alpha = 0.001), simplify = FALSE),
  fixed = graph_of("pcor", adjacency = chain), cut = graph_of("pcor", threshold = 0.1),
  boots = list(
    nonparametric = plain$recorded, case = cases$recorded, rounding = rounding,
    node = resampled(4, type = "node", subNodes = 3:6, statistics = c("edge", "strength", "closeness"))$recorded,
    parametric = resampled(5, type = "parametric", data = complete)$recorded,
    subsample = resampled(6, propBoot = 0.6, replacement = FALSE)$recorded,
    redrawn = resampled(7, data = rare)$recorded,
    directed = resampled(8, estimate = list(fun = lagged, directed = TRUE), statistics = c(
      "edge", "inStrength", "outStrength", "closeness", "betweenness", "inExpectedInfluence", "outExpectedInfluence"))$recorded
  ),
  ranked = as.data.frame(summary(plain$result, statistics = c("edge", "betweenness"), rank = TRUE)),
  per_node = as.data.frame(summary(cases$result, statistics = "strength", perNode = TRUE)),
  cs = as.list(corStability(cases$result, verbose = FALSE)),
  nodes_differ = differenceTest(plain$result, c("q1", "q5"), c("q2", "q3"), verbose = FALSE),
  edges_differ = differenceTest(plain$result, "q1", "q5", "edge", x2 = "q2", y2 = "q4", alpha = 0.3, verbose = FALSE),
  thresholded = unname(bootThreshold(plain$result, 0.2, verbose = FALSE)$graph),
  binarized = binarize(complete), ranks = rank_transformation(gappy, "last"), scores = quantile_transformation(gappy)
)
