# What Python needs of a value. Functions stay in R, under the number that `register` gives them.
portable <- function(x, register) {
  if (is.function(x)) {
    if (is.null(register)) return(NULL)
    generator <- attr(x, "generator")
    if (is.null(generator)) structure(list(number = register(x)), class = "pybootnet_function") else generator
  } else if (inherits(x, "bootnet")) {
    portable_bootstrap(x, register)
  } else if (inherits(x, "bootnetResult")) {
    x$results <- x$.input <- NULL
    if (!identical(x$default, "none")) x$estimator <- NULL
    structure(portable(unclass(x), register), class = "bootnetResult")
  } else if (is.data.frame(x)) {
    names(x) <- enc2utf8(names(x))
    x
  } else if (is.list(x)) {
    structure(lapply(unclass(x), portable, register), class = if (inherits(x, "tsData")) "tsData")
  } else if (inherits(x, "Matrix")) {
    as.matrix(x)
  } else if (is.character(x)) {
    enc2utf8(x)
  } else if (is.atomic(x)) {
    x
  }
}

# Flat vectors cross quickly, where a thousand lists and millions of strings would not.
portable_bootstrap <- function(x, register) {
  each <- function(get) unlist(lapply(x$boots, get), use.names = FALSE)
  labels <- as.character(x$sample$labels)
  fields <- list(
    sample = portable(x$sample, register),
    type = x$type,
    sampleTable = as.data.frame(x$sampleTable)[c("graph", "type", "node1", "node2", "value")],
    values = x$bootTable$value,
    weights = as.numeric(each(function(one) one$graph)),
    intercepts = each(function(one) one$intercepts),
    nodes = if (x$type == "node") each(function(one) match(one$labels, labels)),
    nNode = each(function(one) one$nNode),
    nPerson = each(function(one) one$nPerson),
    settings = attr(x, "pybootnet")$settings
  )
  structure(fields, class = "bootnet")
}
