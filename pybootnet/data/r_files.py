"""R's .rds and .RData files. Nothing in them is run."""

import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RData, RObject, RObjectType

from pybootnet.data.dataset import default_labels
from pybootnet.data.expansion import BYTES_PER_CELL, OPENERS, check_size, expanded_bytes, reading
from pybootnet.data.r_stream import is_serialised, parse_serialised
from pybootnet.data.tables import Format, Table, choose_table
from pybootnet.errors import InputError

WORKSPACE_SIGNATURE = b"RD"
NUMERIC = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL)
# What rdata's objects for one string take.
BYTES_PER_STRING = 400


def parse_r_file(path: str | Path) -> RData:
    """The parsed, unconverted tree of an .rds or .RData file. A damaged or oversized file is an InputError."""
    path = Path(path)
    with reading(path, "an R file"):
        content = expanded_bytes(path)
        if content.startswith(tuple(OPENERS)):
            raise InputError(f"{path.name} is compressed twice. Unpack it once.")
        if is_serialised(content):
            return parse_serialised(content, _bounded(path))
        extension = ".rda" if content.startswith(WORKSPACE_SIGNATURE) else ".rds"
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="rdata")
            return rdata.parser.parse_data(content, altrep_constructor_dict=_bounded(path), extension=extension)


def _bounded(path: Path) -> dict[bytes, Any]:
    """R stores 1:n in three numbers, so such vectors count towards the limit before they are written out."""
    constructors, spent = dict(rdata.parser.DEFAULT_ALTREP_MAP), 0.0

    def expand(construct: Any, size_of: Any, state: RObject) -> Any:
        nonlocal spent
        spent += abs(size_of(state))
        check_size(path, spent)
        return construct(state)

    sizes = dict.fromkeys((b"compact_intseq", b"compact_realseq"), lambda state: state.value[0] * BYTES_PER_CELL)
    sizes[b"deferred_string"] = lambda state: len(state.value[0].value) * BYTES_PER_STRING
    return constructors | {name: partial(expand, constructors[name], size_of) for name, size_of in sizes.items()}


def resolved(node: RObject) -> RObject:
    """The object itself, where the tree holds a reference to it."""
    return node.referenced_object or node


def tagged(pairlist: RObject | None) -> dict[str, RObject]:
    """The entries of a pairlist by name: the objects of a workspace, or an object's `.attributes`."""
    entries = {}
    while pairlist is not None and pairlist.info.type is RObjectType.LIST:
        if pairlist.tag is not None:
            entries[resolved(pairlist.tag).value.value.decode(errors="replace")] = resolved(pairlist.value[0])
        pairlist = pairlist.value[1]
    return entries


def converted(node: RObject, encoding: str | None = None) -> Any:
    """One part of a tree as Python objects. A class that is not known here gives the values under it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")
        return rdata.conversion.convert(node, CONSTRUCTORS, default_encoding=encoding or "utf-8")


def _without_user_missing(values: Any, attributes: Mapping[str, Any]) -> Any:
    """haven keeps SPSS's missing codes beside the values."""
    values = _plain(values)
    low, high = attributes.get("na_range", (None, None))
    in_range = False if low is None else (low <= values) & (values <= high)
    return pd.Series(values).mask(np.isin(values, attributes.get("na_values", [])) | in_range).to_numpy()


CONSTRUCTORS: Any = {
    **rdata.conversion.DEFAULT_CLASS_MAP,
    "haven_labelled_spss": _without_user_missing,
    "Date": lambda days, _: pd.to_datetime(_plain(days), unit="D"),
    "POSIXct": lambda seconds, _: pd.to_datetime(_plain(seconds), unit="s"),
}


def _plain(values: Any) -> Any:
    """Numbers as floats with NaN for NA; anything else as it is."""
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(float), np.nan)
    values = values.to_numpy() if hasattr(values, "dims") else values
    return with_quiet_nans(values) if isinstance(values, np.ndarray) and values.dtype.kind == "f" else values


def with_quiet_nans(values: np.ndarray) -> np.ndarray:
    """R's NA is a signalling NaN, with which NumPy's arithmetic warns."""
    return np.where(np.isnan(values), np.nan, values)


def is_table(node: RObject) -> bool:
    """Whether an object is a data frame or a numeric matrix."""
    attributes = tagged(node.attributes)
    if node.info.type in NUMERIC:
        return "dim" in attributes and len(attributes["dim"].value) == 2
    return (
        node.info.type is RObjectType.VEC and "class" in attributes and "data.frame" in converted(attributes["class"])
    )


def as_table(node: RObject, encoding: str | None = None) -> pd.DataFrame:
    """A data frame or numeric matrix as a DataFrame, without its row names."""
    attributes = tagged(node.attributes)
    if node.info.type in NUMERIC:
        values = _plain(node.value).reshape(attributes["dim"].value, order="F")
        names = converted(attributes["dimnames"].value[1], encoding) if "dimnames" in attributes else None
        return pd.DataFrame(values, columns=default_labels(values.shape[1]) if names is None else names.tolist())
    names = converted(attributes["names"], encoding).tolist()
    columns = [_column(name, column, encoding) for name, column in zip(names, node.value, strict=True)]
    return pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis=1)


def _column(name: str, node: RObject, encoding: str | None) -> Any:
    values = _plain(converted(node, encoding))
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        return values.ravel()  # As scale() leaves it.
    if getattr(values, "ndim", None) != 1:
        raise InputError(f"The column {name!r} holds a list or a matrix. Remove it in R.")
    return values


def read_r_table(path: Path, given: Format) -> Table:
    tree = parse_r_file(path)
    objects = tagged(tree.object) or {path.stem: tree.object}
    tables = {name: node for name, node in objects.items() if is_table(node)}
    node = tables[choose_table(tables, given.table, path.name)]
    return Table(as_table(node, given.encoding or tree.extra.encoding))
