"""Parsed R objects as plain Python values. Nothing in them is run."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import RObject, RObjectType

from pybootnet.archive import Unsaved
from pybootnet.data.r_files import CONSTRUCTORS, NUMERIC, converted, resolved, tagged, with_quiet_nans


class RList(dict[str, Any]):
    """A named list. An entry whose name is blank or repeated goes by its position, counted from 1."""

    def __init__(self, entries: Iterable[tuple[str | None, Any]] = (), r_class: tuple[str, ...] = ()) -> None:
        super().__init__()
        for position, (name, value) in enumerate(entries, 1):
            self[name if name and name not in self else str(position)] = value
        self.r_class = r_class


def plain(node: RObject, encoding: str | None = None) -> Any:
    """An R object as Python values. `encoding` is that of strings that do not state their own.

    Data frames and matrices with column names give DataFrames, named vectors and factors Series, other vectors
    scalars, arrays or lists of text, and lists a list or an `RList`. Code and environments give `Unsaved`.
    """
    node = resolved(node)
    kind = node.info.type
    if kind in (RObjectType.NIL, RObjectType.NILVALUE):
        return None
    if kind is RObjectType.VEC:
        return _list(node, encoding)
    if kind in (*NUMERIC, RObjectType.STR):
        return _vector(node, encoding)
    return Unsaved("R function" if kind is RObjectType.CLO else f"R object ({kind.name})")


def r_class(node: RObject) -> tuple[str, ...]:
    """The class attribute of an object."""
    return tuple(_texts(tagged(node.attributes).get("class"), None) or ())


def members(node: RObject, encoding: str | None = None) -> RList:
    """The entries of a list, still unconverted."""
    names = _texts(tagged(node.attributes).get("names"), encoding) or [None] * len(node.value)
    return RList(zip(names, map(resolved, node.value), strict=True), r_class(node))


def _texts(node: RObject | None, encoding: str | None) -> list[Any] | None:
    """A character vector with None for NA, or None for any other object. Each distinct string is decoded once."""
    if node is None or node.info.type is not RObjectType.STR:
        return None
    distinct = {one.value: one for one in node.value}
    decoded = {raw: raw and str(converted(one, encoding)) for raw, one in distinct.items()} | {b"": ""}
    return [decoded[one.value] for one in node.value]


def _values(node: RObject, encoding: str | None) -> Any:
    """The entries of an atomic vector, in one dimension. Integers and logicals with NA become floats."""
    if node.info.type is RObjectType.STR:
        return np.array(_texts(node, encoding), object)
    classes = r_class(node)
    if "factor" in classes:
        levels = _texts(tagged(node.attributes)["levels"], encoding) or []
        codes = np.ma.filled(node.value, 0) - 1
        known = [level for level in dict.fromkeys(levels) if level is not None]
        return pd.Categorical(np.array([*levels, None], object)[codes], known, "ordered" in classes)
    if any(name in CONSTRUCTORS for name in set(classes) - {"ts"}):
        return np.asarray(converted(node, encoding))
    if node.info.type is RObjectType.REAL:
        return with_quiet_nans(node.value)
    return np.ma.filled(node.value.astype(float), np.nan) if np.ma.is_masked(node.value) else np.asarray(node.value)


def _vector(node: RObject, encoding: str | None) -> Any:
    values, attributes = _values(node, encoding), tagged(node.attributes)
    names = _texts(attributes.get("names"), encoding)
    if "dim" in attributes:
        shape = tuple(attributes["dim"].value)
        margins = [_texts(one, encoding) for one in attributes["dimnames"].value] if "dimnames" in attributes else []
        if len(shape) > 1:
            array = np.asarray(values).reshape(shape, order="F")
            return pd.DataFrame(array, *margins) if len(margins) == 2 and margins[1] else array
        names = margins[0] if margins else None
    if names or isinstance(values, pd.Categorical):
        return pd.Series(values, names)
    if len(values) == 1:
        return values.tolist()[0]
    return values.tolist() if node.info.type is RObjectType.STR else values


def _list(node: RObject, encoding: str | None) -> Any:
    attributes, classes = tagged(node.attributes), r_class(node)
    names = _texts(attributes.get("names"), encoding)
    if "data.frame" in classes:
        columns = {j: _column(resolved(column), encoding) for j, column in enumerate(node.value)}
        frame = pd.DataFrame(columns).set_axis(names or [], axis=1)
        rows = _texts(attributes.get("row.names"), encoding)
        return frame.set_axis(rows) if rows and columns else frame
    entries = [plain(entry, encoding) for entry in node.value]
    return entries if names is None else RList(zip(names, entries, strict=True), classes)


def _column(node: RObject, encoding: str | None) -> Any:
    """A list, matrix or table within a data frame gives one object for each row."""
    if node.info.type in (*NUMERIC, RObjectType.STR):
        values, shape = _values(node, encoding), tagged(node.attributes).get("dim")
        if shape is None or len(values) == shape.value[0]:
            return values
    nested = plain(node, encoding)
    if isinstance(nested, Unsaved):
        return nested
    rows = nested.values() if isinstance(nested, RList) else nested if isinstance(nested, list) else np.asarray(nested)
    return pd.Series(list(rows), dtype=object)
