both <- function(...) {
  network <- pcor_net()
  lapply(list(ours = bootnet, theirs = getExportedValue("bootnet", "bootnet")), function(run) {
    set.seed(1)
    suppressWarnings(suppressMessages(run(network, 40, verbose = FALSE, ...)))
  })
}
theirs <- function(name, ...) suppressWarnings(getExportedValue("bootnet", name)(..., verbose = FALSE))

test_that("each package's functions work on the other's objects", {
  skip_if_not_installed("bootnet")
  plain <- both(alpha = 0.5)
  expect_equal(plain$ours$bootTable, plain$theirs$bootTable, ignore_attr = "names")
  expect_equal(
    differenceTest(plain$theirs, "a", "b", "strength", verbose = FALSE),
    theirs("differenceTest", plain$ours, "a", "b", "strength"),
    ignore_attr = "names"
  )
  cases <- both(type = "case", statistics = c("edge", "bridgeStrength"), communities = c(1, 1, 2, 2, 2))
  expect_equal(suppressWarnings(corStability(cases$theirs, verbose = FALSE)), theirs("corStability", cases$ours))
  expect_length(bootnet(theirs("estimateNetwork", answers(), "EBICglasso", tuning = 0.25), 3)$boots, 3)
})

test_that("plots are ggplots that can be restyled", {
  skip_if_not_installed("bootnet")
  expect_s3_class(suppressWarnings(plot(bootnet(pcor_net(), 20))) + theme(legend.position = "none"), "ggplot")
  expect_s3_class(getExportedValue("qgraph", "centralityPlot")(pcor_net(), print = FALSE), "ggplot")
})
