library(testthat)
library(pybootnet)

test_check("pybootnet")
