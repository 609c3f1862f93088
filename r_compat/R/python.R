# The one road to Python. Values cross as serialized bytes, which every version of reticulate can carry.

environment_name <- "r-pybootnet"
session <- new.env()

install_pybootnet <- function(source, python = NULL) {
  if (!reticulate::virtualenv_exists(environment_name)) {
    reticulate::virtualenv_create(environment_name, python = python, packages = FALSE)
  }
  if (dir.exists(source)) source <- normalizePath(source)
  status <- system2(reticulate::virtualenv_python(environment_name), c("-m pip install --upgrade", shQuote(source)))
  if (status != 0) stop("pip could not install ", source, ". It needs Python 3.11 or later.", call. = FALSE)
  invisible(environment_name)
}

bridge <- function() {
  if (is.null(session$bridge)) {
    chosen <- reticulate::py_available() || nzchar(Sys.getenv("RETICULATE_PYTHON"))
    if (!chosen && reticulate::virtualenv_exists(environment_name)) {
      reticulate::use_virtualenv(environment_name, required = TRUE)
    }
    session$bridge <- tryCatch(reticulate::import("pybootnet.r_bridge.calls"), error = function(error) {
      stop(
        "The Python package pybootnet could not be loaded. Run\n",
        "  pybootnet::install_pybootnet(\"path/to/the/pybootnet/checkout\")\n",
        "and restart R. The cause: ", conditionMessage(error),
        call. = FALSE
      )
    })
  }
  session$bridge
}

# The arguments that the calling function was given, after R's own matching. Defaults live in Python.
supplied <- function() {
  frame <- parent.frame()
  names <- names(formals(sys.function(sys.parent())))
  given <- Filter(function(name) !eval(as.call(list(missing, as.name(name))), frame), setdiff(names, "..."))
  c(mget(given, frame), if ("..." %in% names) eval(quote(list(...)), frame))
}

random_state <- function() {
  if (!exists(".Random.seed", globalenv())) sample.int(2, 1)
  kind <- RNGkind()
  if (kind[1] != "Mersenne-Twister" || kind[2] != "Inversion") {
    stop("pybootnet repeats R's default generators only. Run RNGkind(\"default\", \"default\").", call. = FALSE)
  }
  words <- as.numeric(get(".Random.seed", globalenv())[-1])
  list(words = replace(words, is.na(words), -2^31), kind = kind[3])
}

set_random_state <- function(words) {
  global <- globalenv()
  if (!is.null(words)) global$.Random.seed[-1] <- words
}

# Runs an R function for Python. Its errors and interrupts must not jump across Python's frames.
answer_python <- function(fun, request) {
  set_random_state(request$state)
  # bootnet gives these two to an estimator that takes them.
  implied <- list(verbose = FALSE, unlock = TRUE)
  implied <- implied[setdiff(intersect(names(implied), names(formals(fun))), names(request$arguments))]
  tryCatch(
    {
      value <- allowInterrupts(do.call(fun, c(request$arguments, implied), quote = TRUE))
      list(value = portable(value, NULL), state = random_state())
    },
    error = function(error) list(error = conditionMessage(error)),
    interrupt = function(interrupt) list(interrupted = TRUE)
  )
}

call_python <- function(name, arguments) {
  functions <- list()
  arguments <- portable(arguments, function(fun) length(functions <<- c(functions, fun)))
  request <- serialize(list(name = name, arguments = arguments, state = random_state()), NULL, version = 2)
  callback <- function(number, request) {
    serialize(answer_python(functions[[number]], unserialize(request)), NULL, version = 2)
  }
  python <- bridge()
  reply <- unserialize(suspendInterrupts(python$call(request, callback)))
  set_random_state(reply$state)
  cat(reply$printed)
  for (text in reply$messages) message(text)
  for (text in reply$warnings) warning(warningCondition(text, class = "pybootnet_warning"))
  if (!is.null(reply$error)) stop(errorCondition(reply$error, class = "pybootnet_error"))
  if (isTRUE(reply$interrupted)) {
    # R may have heard the same interrupt, and would raise it a second time.
    tryCatch(Sys.sleep(0), interrupt = identity)
    signalCondition(structure(list(), class = c("interrupt", "condition")))
    invokeRestart("abort")
  }
  reply$value
}
