"""Reading and checking the arguments of a `glasso_problem`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.covariance.inputs import as_numbers, first_names, is_covariance, labels_of_groups
from pybootnet.errors import InputError, listing, suggestion
from pybootnet.kernels.linalg import symmetrised


def read_matrices(name: str, value: Any) -> tuple[list[np.ndarray], bool]:
    """Each group's checked matrix, and whether the argument is of the kind that holds several."""
    if isinstance(value, Mapping):
        if set(value) not in (set(range(len(value))), set(range(1, len(value) + 1))):
            raise InputError(f"The keys of {name} are {listing(value)}. Number the groups from 0 or from 1.")
        value = [value[key] for key in sorted(value)]
    if not isinstance(value, np.ndarray | pd.DataFrame | list | tuple):
        raise TypeError(f"{name} must be an array, or a list or dict of arrays, not {type(value).__name__}.")
    several = not isinstance(value, pd.DataFrame) and len(value) > 0 and np.ndim(value[0]) > 1
    if not several:
        return [_read_matrix(name, value)], False
    return [_read_matrix(f"{name} of group {k}", block) for k, block in enumerate(value)], True


def shared_names(S: Any) -> list[str] | None:
    """The variables of a labelled S. Groups are compared entry by entry, so their labels must agree."""
    groups = S.values() if isinstance(S, Mapping) else S if isinstance(S, list | tuple) else [S]
    labelled = list(filter(None, labels_of_groups(groups)))
    if any(names != labelled[0] for names in labelled):
        raise InputError("The groups of S differ in their variables or their order. Match them, or give G.")
    return first_names(groups)


def _read_matrix(name: str, value: Any) -> np.ndarray:
    matrix = as_numbers(name, value)
    if matrix.ndim != 2 or not matrix.size or not is_covariance(matrix):
        raise InputError(f"{name} must be a square, symmetric matrix, not raw data; its shape is {matrix.shape}.")
    if (flat := np.flatnonzero(np.diag(matrix) <= 0)).size:
        raise InputError(f"{name} has no positive diagonal entry for variable {listing(flat)}. Leave it out.")
    return symmetrised(matrix)


def read_settings(name: str, given: Any, known: Iterable[str], unusable: Mapping[str, str]) -> dict[str, Any]:
    """A copy of a dict of settings. `unusable` gives the reason for each that this problem cannot honour."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"{name} must be a dict, not {type(given).__name__}.")
    known = list(known)
    for key, value in given.items():
        if key not in known:
            raise InputError(f"{key!r} is not a key of {name}. {suggestion(key, known)}")
        # None, 0 and False ask for nothing.
        if key in unusable and np.any(value):
            raise InputError(f"{key} in {name} applies only to {unusable[key]}. Leave it out.")
    return dict(given)
