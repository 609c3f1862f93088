library(bootnet)
set.seed(1)
values <- matrix(rnorm(240 * 4), 240) %*% chol(0.5^abs(outer(1:4, 1:4, "-")))
for (t in 2:240) values[t, ] <- values[t, ] + 0.35 * values[t - 1, ] + c(0.3, 0, -0.3, 0) * values[t - 1, c(4, 1, 2, 3)]
values <- round(sweep(values + rep(0:1, each = 120), 2, c(1, 1.5, 1, 0.8), "*"), 3)
values[sample(length(values), 12)] <- NA
data <- data.frame(id = rep(c("b", "a"), each = 120), day = rep(1:20, each = 12), beep = 1:12, x = values)
names(data)[4:7] <- vars <- paste0("x", 1:4)
data <- data[sample(240, 230), ]

fit <- function(default, ...) {
  estimateNetwork(data, default, vars = vars, idvar = "id", dayvar = "day", beepvar = "beep", verbose = FALSE, ...)
}
graphical <- function(...) fit("graphicalVAR", nLambda = 8, ...)
structural <- function(...) fit("SVAR_lavaan", ...)
replicates <- function(net, ...) {
  set.seed(2)
  bootnet(net, 3, statistics = "edge", verbose = FALSE, ...)$bootTable[c("name", "graph", "id", "value")]
}
net <- graphical()
list(
  data = data,
  results = net$results[c("beta", "kappa", "path")],
  lagged = as.matrix(cbind(net$data$data_c, net$data$data_l[-1])),
  graphicalVAR = list(
    usual = net$graph,
    bic = graphical(tuning = 0, lambda_min_kappa = 0.1, lambda_min_beta = 0.01)$graph,
    raw = graphical(scale = FALSE, centerWithin = FALSE)$graph,
    penalized = graphical(likelihood = "penalized")$graph,
    free_loops = graphical(penalize.diagonal = FALSE)$graph,
    weighted = graphical(regularize_mat_beta = upper.tri(diag(4)), regularize_mat_kappa = abs(outer(1:4, 1:4, "-")) != 1)$graph,
    fixed = fit("graphicalVAR", lambda_beta = 0.1, lambda_kappa = 0.05)$graph,
    unregularised = fit("graphicalVAR", lambda_beta = 0, lambda_kappa = 0)$graph
  ),
  SVAR_lavaan = list(
    usual = structural()$graph,
    aic = structural(criterion = "aic", minimalModInd = 3, scale = FALSE)$graph,
    listed = structural(
      tempWhitelist = cbind("x1", "x3"), tempBlacklist = cbind("x4", "x1"),
      contWhitelist = cbind("x4", "x3"), contBlacklist = rbind(c("x1", "x2"), c("x2", "x3"))
    )$graph
  ),
  nonparametric = replicates(net),
  case = replicates(net, type = "case", subCases = c(200, 150)),
  node = replicates(net, type = "node")
)
