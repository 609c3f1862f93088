"""Running R code through rpy2."""

import functools
import json

import numpy as np
import pandas as pd

from tests.support import from_r

# Results cross as JSON, which is also the form in which they are recorded.
ENCODE = """
function(value) {
  encode <- function(x, column = FALSE) {
    if (is.data.frame(x)) return(list(`__frame__` = lapply(x, encode, column = TRUE)))
    if (is.list(x)) return(lapply(x, encode))
    if (is.null(x)) return(NULL)
    if (isS4(x)) x <- as.matrix(x)
    shape <- if (!is.null(dim(x))) dim(x) else if (length(x) == 1 && !column) integer() else length(x)
    list(`__array__` = I(as.vector(x)), numeric = is.numeric(x), dim = I(shape))
  }
  as.character(jsonlite::toJSON(encode(value), auto_unbox = TRUE, digits = NA, null = "null"))
}
"""


@functools.cache
def version(package):
    """The installed version of an R package, or None if it, R or rpy2 is missing."""
    try:
        from rpy2 import robjects
    except (ImportError, OSError, RuntimeError, ValueError):
        return None
    return robjects.r(f'tryCatch(as.character(packageVersion("{package}")), error = function(e) "")')[0] or None


def _to_r(value):
    from rpy2 import robjects

    if isinstance(value, pd.DataFrame):
        columns = {str(name): _to_r(column) for name, column in value.items()}
        return robjects.r("function(x) data.frame(x, check.names = FALSE)")(robjects.ListVector(columns))
    if isinstance(value, dict):
        return robjects.ListVector({name: _to_r(entry) for name, entry in value.items()})
    if isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
        make = robjects.r("function(codes, levels, ordered) factor(levels[codes], levels, ordered = ordered)")
        codes = np.where(value.cat.codes < 0, np.nan, value.cat.codes + 1)
        return make(_to_r(codes), _to_r(list(map(str, value.cat.categories))), bool(value.cat.ordered))
    array = np.asarray(value)
    kinds = {"b": robjects.BoolVector, "U": robjects.StrVector, "O": robjects.StrVector}
    vector = kinds.get(array.dtype.kind, robjects.FloatVector)(array.ravel(order="F").tolist())
    vector = robjects.r("function(x) replace(x, is.na(x), NA)")(vector)
    return robjects.r.array(vector, dim=robjects.IntVector(array.shape)) if array.ndim > 1 else vector


def r_json(code, **variables):
    """Evaluate R code quietly, with these variables, and return its last value as JSON."""
    from rpy2 import robjects

    quiet = f"capture.output(.value <- suppressWarnings(suppressMessages({{\n{code}\n}})))"
    function = robjects.r(f"function({', '.join(variables)}) {{ {quiet}; ({ENCODE})(.value) }}")
    return function(**{name: _to_r(value) for name, value in variables.items()})[0]


def r(code, **variables):
    """Evaluate R code, and return its last value as arrays, DataFrames, dicts and lists."""
    return from_r(json.loads(r_json(code, **variables)))
