# The Gaussian estimators beyond EBICglasso, on simulated data.
library(bootnet)
set.seed(4)
loadings <- cbind(c(.8, .7, .6, .5, .3, 0, 0, -.2, 0), c(0, .2, 0, .3, .5, .7, -.8, .6, .1))
scores <- matrix(rnorm(200 * 2), 200) %*% t(loadings) + 0.7 * matrix(rnorm(200 * 9), 200)
data <- as.data.frame(round(scores %*% diag(seq(1, 3, length.out = 9)) + 5, 5))
gaps <- data
gaps[matrix(runif(200 * 9) < rep(c(.3, .02, .1), each = 200), 200)] <- NA
tables <- list(data = data, gaps = gaps)

case <- function(..., table = "data") {
  set.seed(7)
  network <- estimateNetwork(tables[[table]], ..., verbose = FALSE)
  list(table = table, arguments = list(...), graph = as.matrix(network$graph))
}

# bootnet reaches this estimator only through mantar 0.3, so mantar is given the same settings directly.
nonconvex <- function(..., table = "data", missing = "pairwise") {
  fit <- mantar::regularization_net(
    tables[[table]], ..., count_diagonal = FALSE,
    missing_handling = if (missing == "fiml") "two-step-em" else missing
  )
  list(table = table, arguments = list(default = "ncvRegularize", missing = missing, ...), graph = fit$pcor)
}

# bootnet stops on npn = FALSE, so huge is called directly.
path <- huge::huge(as.matrix(data), method = "glasso", nlambda = 100, lambda.min.ratio = 0.01, verbose = FALSE)
untransformed <- list(
  table = "data", arguments = list(default = "huge", npn = FALSE),
  graph = qgraph::wi2net(huge::huge.select(path, "ebic", verbose = FALSE)$opt.icov)
)

importance <- function(type) {
  shares <- slot(relaimpo::calc.relimp(V1 ~ ., data, type = type), type)
  list(type = type, shares = as.vector(shares))
}

list(
  tables = tables,
  networks = c(
    list(
      case(default = "ggmModSelect"),
      case(default = "ggmModSelect", start = "empty", tuning = 0.25),
      case(default = "ggmModSelect", start = "full", considerPerStep = "all"),
      case(default = "ggmModSelect", criterion = "aic.ll", table = "gaps"),
      case(default = "ggmModSelect", criterion = "bic2", stepwise = FALSE),
      case(default = "huge"),
      case(default = "huge", tuning = 0, nlambda = 30, table = "gaps"),
      untransformed,
      case(default = "huge", criterion = "ric"),
      case(default = "huge", criterion = "stars", nlambda = 25),
      case(default = "TMFG", table = "gaps"),
      case(default = "TMFG", graphType = "pcor"),
      case(default = "TMFG", corMethod = "cov"),
      case(default = "LoGo", table = "gaps"),
      case(default = "LoGo", corMethod = "cov"),
      case(default = "nodeRegresIC"),
      case(default = "nodeRegresIC", corMethod = "cor", criterion = "aic", table = "gaps"),
      case(default = "nodeRegresIC", corMethod = "cor", regressionSampleSize = "total", table = "gaps"),
      case(default = "relimp", table = "gaps", transform = "rank"),
      case(default = "relimp", normalized = FALSE, threshold = 0.05),
      case(default = "relimp", structureDefault = "EBICglasso", tuning = 0.1, table = "gaps")
    ),
    lapply(c("atan", "selo", "exp", "log", "sica", "scad", "mcp", "glasso"), function(name) nonconvex(penalty = name)),
    list(
      nonconvex(table = "gaps"),
      nonconvex(table = "gaps", penalty = "glasso", missing = "fiml"),
      nonconvex(table = "gaps", penalty = "scad", likelihood = "mat_based", ic_type = "aic"),
      nonconvex(vary = "both", n_lambda = 8, n_gamma = 4),
      nonconvex(vary = "gamma", penalty = "exp"),
      nonconvex(penalty = "mcp", pen_diag = TRUE, gamma = 15)
    )
  ),
  importance = lapply(c("lmg", "last", "first", "betasq", "pratt", "genizi", "car"), importance),
  search = qgraph::ggmModSelect(cov(data), 200, gamma = 0.5, stepwise = FALSE, verbose = FALSE)
)
