# The arguments keep bootnet's order, so that positional and partial matching work as they do there.

estimateNetwork <- function(data, default, fun, labels, verbose, .dots, weighted, signed, directed, datatype,
                            checkNumeric, ..., memorysaver) {
  arguments <- supplied()
  options <- c(arguments$.dots, list(...))
  arguments <- c(arguments[setdiff(names(arguments), ".dots")], arguments$.dots)
  with_inputs(call_python("estimateNetwork", arguments), data, arguments[["fun"]], options)
}

bootnet <- function(data, nBoots, default, type, nCores, statistics, model, fun, verbose, labels, alpha, caseMin,
                    caseMax, caseN, subNodes, subCases, computeCentrality, propBoot, replacement, graph, sampleSize,
                    intercepts, weighted, signed, directed, includeDiagonal, communities, useCommunities, bridgeArgs,
                    library, memorysaver, ..., responses, maxErrors, checkpoint) {
  arguments <- supplied()
  result <- call_python("bootnet", arguments)
  result$bootTable <- rapply(result$bootTable, as.character, "factor", how = "replace")
  if (inherits(arguments[["data"]], "bootnetResult")) {
    result$sample <- like(result$sample, data)
  } else if (!missing(data)) {
    options <- c(list(...), arguments[names(arguments) == "sampleSize"])
    result$sample <- with_inputs(result$sample, data, arguments[["fun"]], options)
  }
  result
}

corStability <- function(x, cor, statistics, verbose, graph) invisible(call_python("corStability", supplied()))

differenceTest <- function(bootobject, x, y, measure, alpha, x2, y2, verbose, graph) {
  call_python("differenceTest", supplied())
}

bootInclude <- function(bootobject, verbose) like(call_python("bootInclude", supplied()), bootobject$sample)

bootThreshold <- function(bootobject, alpha, verbose, thresholdIntercepts) {
  like(call_python("bootThreshold", supplied()), bootobject$sample)
}

multiverse <- function(x, labels) draw(call_python("multiverse", supplied()))

NCT <- function(data1, data2, gamma, it, binary.data, paired, weighted, AND, abs, test.edges, edges, progressbar,
                make.positive.definite, p.adjust.methods, test.centrality, centrality, nodes, communities,
                useCommunities, estimator, estimatorArgs, verbose, nCores) {
  arguments <- supplied()
  result <- call_python("NCT", arguments)
  # NetworkComparisonTest's methods read these settings from the result.
  usual <- list(
    binary.data = FALSE, paired = FALSE, abs = TRUE, test.edges = FALSE, test.centrality = FALSE,
    p.adjust.methods = "none"
  )
  result$info$call <- utils::modifyList(usual, arguments[intersect(names(arguments), names(usual))])
  result
}

# Adds what Python was given and need not send back.
with_inputs <- function(network, data, fun, options) {
  network$data <- if (is.matrix(data)) as.data.frame(data) else data
  network$estimator <- if (is.null(fun)) estimator_function(network$default) else fun
  network$arguments <- options
  network$.input <- list(default = network$default, estimator = network$estimator, arguments = options)
  network
}

like <- function(network, original) {
  kept <- c("results", "estimator", "arguments", "data", "datatype", ".input", "edgeColors")
  network[kept] <- unclass(original)[kept]
  network
}

estimator_function <- function(default) {
  estimator <- function(data, ..., unlock) NULL
  body(estimator) <- bquote(unclass(pybootnet::estimateNetwork(data, .(default), ...))[c("graph", "intercepts", "results")])
  environment(estimator) <- topenv()
  estimator
}

for (default in c(
  "EBICglasso", "ggmModSelect", "pcor", "cor", "IsingFit", "IsingSampler", "adalasso", "huge", "mgm", "relimp", "TMFG",
  "LoGo", "graphicalVAR", "SVAR_lavaan", "piecewiseIsing", "ncvRegularize", "nodeRegresIC"
)) {
  assign(paste0("bootnet_", default), estimator_function(default))
}
rm(default)
