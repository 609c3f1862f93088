test_that("gaps, ordered factors, tibbles, labelled columns and matrices give one network", {
  data <- answers()
  data$a[1:9] <- NA
  names(data)[2] <- "\u00fcbel \u7720"
  expected <- partial(data)
  expect_equal(pcor_net(data)$graph, expected)
  expect_equal(pcor_net(as.matrix(data))$graph, expected)
  data$a <- factor(data$a, 1:5, c("never", "rarely", "sometimes", "often", "always"), ordered = TRUE)
  data$c <- as.integer(data$c)
  expect_equal(pcor_net(data)$graph, expected)
  skip_if_not_installed("haven")
  data$d <- haven::labelled(data$d, c(low = 1, high = 5))
  expect_equal(pcor_net(tibble::as_tibble(data))$graph, expected)
})

test_that("results are ordinary objects with bootnet's classes and types", {
  result <- bootnet(pcor_net(), 20, verbose = FALSE)
  expect_identical(class(result), "bootnet")
  expect_named(result, c("sampleTable", "bootTable", "sample", "boots", "type", "sampleSize"))
  expect_identical(class(result$boots[[3]]), c("bootnetResult", "list"))
  expect_identical(result$sample$data, answers())
  expect_identical(
    unname(vapply(result$bootTable, typeof, "")),
    c(rep("character", 4), "double", "character", "integer", "integer", "double", "integer", "integer", "character")
  )
  path <- normalizePath(tempfile(), "/", mustWork = FALSE)
  saveRDS(result, path)
  output <- in_new_r(sprintf('cat(sum(pybootnet::bootInclude(readRDS("%s"))$graph))', path))
  expect_identical(output[length(output)], "20")
})

test_that("errors and warnings are R conditions with the plain message", {
  expect_error(pcor_net(cbind(answers(), sex = factor(c("f", "m")))), "^Text or unordered.*'sex'", class = "pybootnet_error")
  expect_error(bootnet(pcor_net(), boots = 5), "'boots' is not an argument.*nBoots")
  expect_warning(pcor_net(cbind(answers(), id = 1:200)), "identifier", class = "pybootnet_warning")
  expect_message(bootThreshold(bootnet(pcor_net(), 20)), "significance level")
})

test_that("names and values match partially", {
  expect_length(bootnet(pcor_net(), nBoot = 7, ty = "nonpar")$boots, 7)
  short <- estimateNetwork(answers(), "EBIC", corMeth = "spear", lambda.min = 0.3, corArgs = list(), verbose = FALSE)
  full <- estimateNetwork(answers(), "EBICglasso", corMethod = "spearman", lambda.min.ratio = 0.3, verbose = FALSE)
  expect_identical(short$graph, full$graph)
  expect_length(bootnet(short, 3)$boots, 3)
})

test_that("an R function serves as the estimator", {
  own <- estimateNetwork(answers(), fun = function(data, scale.by) scale.by * partial(data), scale.by = 2)
  set.seed(1)
  doubled <- bootnet(own, 10, nCores = 2)
  built_in <- pcor_net()
  set.seed(1)
  expect_equal(doubled$bootTable$value, 2 * bootnet(built_in, 10)$bootTable$value)
  expect_error(estimateNetwork(answers(), fun = function(data) stop("my own fault")), "my own fault")
  expect_equal(bootnet_pcor(answers(), unlock = TRUE)$graph, partial(answers()))
})

test_that("a missing Python package gives the call to run", {
  python <- reticulate::py_config()$python
  bare <- tempfile()
  skip_if(system2(python, c("-m venv --without-pip", bare)) != 0 || .Platform$OS.type != "unix")
  output <- in_new_r("pybootnet::genGGM(3)", paste0(c("RETICULATE_PYTHON=", "PYTHONPATH="), c(file.path(bare, "bin/python"), "")))
  expect_match(paste(output, collapse = " "), "install_pybootnet")
})

test_that("an interrupt stops the run, and the next call works", {
  skip_on_os("windows")
  network <- estimateNetwork(answers(5000), "EBICglasso", verbose = FALSE)
  bootnet(network, 2)
  custom <- estimateNetwork(answers(), fun = partial, verbose = FALSE)
  # A fault here shows only if the signal comes at the wrong moment.
  for (interrupted in rep(list(network, custom), 10)) {
    outcome <- tryCatch(
      {
        system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
        bootnet(interrupted, 3e5, verbose = FALSE)
      },
      interrupt = function(condition) "interrupted"
    )
    expect_identical(outcome, "interrupted")
  }
  expect_length(bootnet(network, 2)$boots, 2)
})

test_that("an interrupt reaches a slow R function, and R itself after a call", {
  skip_on_os("windows")
  slow <- function(data) {
    tools::pskill(Sys.getpid(), tools::SIGINT)
    Sys.sleep(5)
    finished <<- TRUE
  }
  finished <- FALSE
  expect_true(tryCatch(estimateNetwork(answers(), fun = slow), interrupt = function(condition) TRUE))
  expect_true(tryCatch(slow(), interrupt = function(condition) TRUE))
  expect_false(finished)
  expect_s3_class(pcor_net(), "bootnetResult")
})
