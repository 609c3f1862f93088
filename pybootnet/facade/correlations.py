"""cor_auto."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from pybootnet.correlation.correlator import Correlator
from pybootnet.correlation.definiteness import repair_cautions
from pybootnet.correlation.options import CorrelationOptions
from pybootnet.correlation.roles import column_positions
from pybootnet.data.checks import check_dataset, suspicions
from pybootnet.data.dataset import as_dataset
from pybootnet.errors import InputError, caution, check_flag, tell
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.resampling.batch import Batch


def cor_auto(
    data: Any,
    select: Iterable[str | int] | None = None,
    *,
    detectOrdinal: bool = True,
    ordinalLevelMax: int = 7,
    npn_SKEPTIC: bool = False,
    forcePD: bool = False,
    missing: str = "pairwise",
    verbose: bool = True,
) -> pd.DataFrame:
    """Polychoric, polyserial and Pearson correlations by each column's kind, as R's `qgraph::cor_auto` gives.

    These are lavaan's two-step estimates (Olsson 1979). Unlike in R, a gap does not count as a level, and a column
    of text or without values is refused, not dropped.

    Parameters
    ----------
    data : DataFrame or array of shape (people, variables)
        NaN is a missing answer. Ordered categoricals are always ordinal.
    select : list, optional
        The columns to use, by name or by number from 1.
    detectOrdinal : bool
        Treat columns of whole numbers as ordinal if they have few levels.
    ordinalLevelMax : int
        The most levels of such a column.
    npn_SKEPTIC : bool
        For continuous data, return 2 sin(pi / 6 * Spearman's correlation) (Liu et al. 2012).
    forcePD : bool
        Replace a matrix that is not positive definite by the nearest one that is (Higham 2002), with a warning.
    missing : {"pairwise", "listwise", "fiml"}
        "fiml" is for continuous data.
    verbose : bool
        Print which columns are ordinal.

    Returns
    -------
    DataFrame of shape (variables, variables)

    Examples
    --------
    >>> import pybootnet as pb
    >>> answers = {"sad": [0, 0, 0, 1, 1, 1], "tired": [0, 0, 1, 0, 1, 1]}
    >>> pb.cor_auto(answers, verbose=False).round(2)
           sad  tired
    sad    1.0    0.5
    tired  0.5    1.0
    """
    given = {
        "detectOrdinal": detectOrdinal,
        "ordinalLevelMax": ordinalLevelMax,
        "npn_SKEPTIC": npn_SKEPTIC,
        "forcePD": forcePD,
        "missing": missing,
        "verbose": verbose,
    }
    table = as_dataset(data)
    if select is not None:
        table = table.select(column_positions("select", select, table))
    check_dataset(table)
    with announce_compilation(check_flag("verbose", verbose)):
        correlator = Correlator(table, CorrelationOptions(cor_method="cor_auto", cor_args=given), needs_inverse=False)
        result = correlator(Batch.original(table.values))
    if result.failures:
        raise InputError(result.failures[0])
    method, matrix = correlator.method, result.matrices[0]
    tell(verbose, *method.remarks)
    for message in suspicions(table) + method.cautions + method.remarks_on(matrix) + repair_cautions(result.repair):
        caution(message)
    return pd.DataFrame(matrix, table.labels, table.labels)
