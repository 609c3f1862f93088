test_that("set.seed gives R's resamples and R's final state, on any number of cores", {
  data <- answers()
  network <- pcor_net(data)
  set.seed(123)
  expected <- replicate(150, partial(data[sample(200, replace = TRUE), ]), simplify = FALSE)
  state <- .Random.seed
  for (cores in 1:2) {
    set.seed(123)
    result <- bootnet(network, 150, nCores = cores)
    expect_equal(lapply(result$boots, `[[`, "graph"), expected)
    expect_identical(.Random.seed, state)
  }
})

test_that("results go back into the functions that read them", {
  result <- bootnet(pcor_net(), 200, alpha = 0.5)
  strength <- split(result$bootTable$value, result$bootTable$id)
  test <- differenceTest(result, "a", 2, "strength", verbose = FALSE)
  expect_equal(c(test$lower, test$upper), unname(quantile(strength$b - strength$a, c(0.025, 0.975), type = 6)))
  expect_identical(bootThreshold(result, verbose = FALSE)$data, answers())
  for (type in c("case", "node")) {
    dropped <- bootnet(pcor_net(), 400, type = type)
    expect_output(stability <- suppressWarnings(corStability(dropped)), "Levels tested")
    expect_named(stability, c("edge", "strength"))
  }
})

test_that("print, summary and plot work, whoever provides them", {
  result <- bootnet(pcor_net(), 50)
  expect_output(print(result), "50")
  expect_output(print(result$sample), "10 / 10")
  expect_equal(suppressWarnings(summary(result, statistics = "edge"))$sample[1], result$sample$graph["a", "b"])
  path <- tempfile()
  grDevices::pdf(path)
  plot(result$sample)
  suppressWarnings(print(plot(result, order = "sample")))
  multiverse(result)
  grDevices::dev.off()
  expect_gt(file.size(path), 10000)
})

test_that("other estimators need nothing from R", {
  ising <- bootnet(binarize(answers(), 3, verbose = FALSE), 5, "IsingFit", verbose = FALSE)
  expect_length(ising$boots[[1]]$intercepts, 5)
  series <- estimateNetwork(answers(), "graphicalVAR", nLambda = 4, verbose = FALSE)
  expect_named(bootInclude(bootnet(series, 3, verbose = FALSE))$graph, c("contemporaneous", "temporal"))
})

test_that("transformations keep the shape of their input", {
  data <- answers()
  expect_equal(rank_transformation(data, "min")$a, rank(data$a, ties.method = "min"))
  expect_identical(dim(quantile_transformation(as.matrix(data))), dim(data))
  expect_equal(binarize(data, mean, verbose = FALSE)$b, 1 * (data$b >= mean(data$b)))
})

test_that("simulators take our generators and R functions alike", {
  set.seed(1)
  truth <- genGGM(5)
  study <- function(generator) {
    set.seed(2)
    netSimulator(truth, nCases = c(100, 200), nReps = 3, default = "EBICglasso", dataGenerator = generator)
  }
  native <- study(ggmGenerator())
  expect_s3_class(native, "netSimulator")
  expect_identical(study(function(n, input) ggmGenerator()(n, input)), native)
  expect_output(print(summary(native)), "200")
})

test_that("NCT has NetworkComparisonTest's fields", {
  data <- answers(300)
  result <- NCT(pcor_net(data[1:150, ]), pcor_net(data[151:300, ]), it = 20, test.edges = TRUE, progressbar = FALSE)
  expect_equal(result$nwinv.real, max(abs(partial(data[1:150, ]) - partial(data[151:300, ]))))
  expect_identical(dim(result$einv.perm), c(5L, 5L, 20L))
  expect_output(print(result), "(?i)global strength", perl = TRUE)
})
