# Simulated answers to five items.
answers <- function(n = 200) {
  set.seed(4)
  scores <- matrix(rnorm(n * 5), n) + rnorm(n)
  stats::setNames(as.data.frame(apply(scores, 2, findInterval, c(-1.5, -0.5, 0.5, 1.5)) + 1), letters[1:5])
}

partial <- function(data) {
  weights <- -cov2cor(solve(cor(data, use = "pairwise")))
  diag(weights) <- 0
  weights
}

pcor_net <- function(data = answers()) estimateNetwork(data, default = "pcor")

in_new_r <- function(code, env = character()) {
  script <- tempfile(fileext = ".R")
  writeLines(code, script)
  suppressWarnings(system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, stderr = TRUE, env = env))
}
