binarize <- function(x, split, na.rm, removeNArows, verbose) call_python("binarize", supplied())

rank_transformation <- function(x, ties.method) shaped_like(x, call_python("rank_transformation", supplied()))

quantile_transformation <- function(x) shaped_like(x, call_python("quantile_transformation", supplied()))

shaped_like <- function(x, values) {
  x[] <- if (is.matrix(x)) as.matrix(values) else values
  x
}

null <- function(...) NULL

genGGM <- function(Nvar, p, nei, parRange, constant, propPositive, clusters, graph) call_python("genGGM", supplied())

ggmGenerator <- function(ordinal, nLevels, skewFactor, type, missing) generator("ggmGenerator", supplied())

IsingGenerator <- function(...) generator("IsingGenerator", supplied())

# An R function that the simulators recognise, and run in Python without coming back.
generator <- function(name, arguments) {
  recipe <- structure(list(name = name, arguments = arguments), class = "pybootnet_generator")
  simulate <- function(n, input) call_python("generate", list(generator = simulate, n = n, input = input))
  attr(simulate, "generator") <- recipe
  simulate
}

netSimulator <- function(input, nCases, nReps, nCores, default, dataGenerator, ..., moreArgs, moreOutput) {
  call_python("netSimulator", supplied())
}

replicationSimulator <- function(input, nCases, nReps, nCores, default, dataGenerator, ..., moreArgs) {
  call_python("replicationSimulator", supplied())
}
