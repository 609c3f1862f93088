# print, summary and plot. Where the package that owns a class is installed, its methods serve instead.

draw <- function(image) {
  grid::grid.newpage()
  grid::grid.raster(png::readPNG(image, native = TRUE))
  invisible(NULL)
}

python_methods <- list(
  print = function(x, ...) {
    cat(call_python("print", list(x = x)), "\n")
    invisible(x)
  },
  summary = function(object, ...) call_python("summary", list(x = object, kind = class(object)[1], ...)),
  plot = function(x, ...) draw(call_python("plot", list(x = x, kind = class(x)[1], ...)))
)

comparison_methods <- list(
  print = function(x, ...) {
    cat(x$info$description, "\n")
    invisible(x)
  },
  summary = function(object, ...) object$info$summary,
  plot = function(x, what = c("strength", "network"), ...) {
    test <- c(strength = "glstrinv", network = "nwinv")[[match.arg(what)]]
    observed <- x[[paste0(test, ".real")]]
    permuted <- x[[paste0(test, ".perm")]]
    title <- paste("p =", signif(x[[paste0(test, ".pval")]], 2))
    hist(permuted, xlim = range(permuted, observed), main = title, xlab = "Difference", ...)
    abline(v = observed, lwd = 2)
  }
)

register <- function(methods, class) {
  for (generic in names(methods)) registerS3method(generic, class, methods[[generic]], envir = baseenv())
}

.onLoad <- function(libname, pkgname) {
  if (!requireNamespace("bootnet", quietly = TRUE)) {
    for (class in c("bootnetResult", "bootnet")) register(python_methods, class)
    for (class in c("netSimulator", "replicationSimulator")) register(python_methods[-1], class)
  }
  if (!requireNamespace("NetworkComparisonTest", quietly = TRUE)) register(comparison_methods, "NCT")
}

# library(bootnet) attaches ggplot2, and scripts count on that to restyle their plots.
.onAttach <- function(libname, pkgname) {
  if (isNamespaceLoaded("bootnet") && !"package:ggplot2" %in% search()) attachNamespace("ggplot2")
}
