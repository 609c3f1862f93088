"""Python values in the form that R's unserialize() reads (R Internals, "Serialization Formats").

Bytes cross every version of reticulate, and this works on whole columns, where the writer of rdata
makes an object of every string.
"""

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

SYMBOL, PAIR, CHARS, LOGICAL, INTEGER, DOUBLE, TEXT, LIST, RAW, NULL = 1, 2, 9, 10, 13, 14, 16, 19, 24, 254
IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG, IS_UTF8 = 1 << 8, 1 << 9, 1 << 10, 1 << 15
NA_INTEGER, NA_DOUBLE = -(2**31), 0x7FF00000000007A2
HEADER = b"X\n" + struct.pack(">3i", 2, 0x030500, 0x020300)


class Encoded(bytes):
    """An R value, ready to be part of another."""


def serialize(value: Any) -> bytearray:
    return bytearray(HEADER + encode(value))


def encode(value: Any, attributes: Mapping[str, Any] | None = None) -> Encoded:
    """Dicts become named lists, lists of text or numbers vectors, and DataFrames data frames."""
    if isinstance(value, Encoded):
        return value
    if value is None:
        return Encoded(_integers(NULL))
    kind, length, body, own = _parts(value)
    own = {name: entry for name, entry in (own | dict(attributes or {})).items() if entry is not None}
    flags = kind | HAS_ATTRIBUTES * bool(own) | IS_OBJECT * ("class" in own)
    pairs = [_integers(PAIR | HAS_TAG, SYMBOL) + _chars(name) + encode(entry) for name, entry in own.items()]
    return Encoded(b"".join([_integers(flags, length), body, *pairs, _integers(NULL) * bool(own)]))


def matrix(frame: pd.DataFrame) -> Encoded:
    """A labelled table of numbers as a matrix with dimnames."""
    rows = None if isinstance(frame.index, pd.RangeIndex) else list(map(str, frame.index))
    return encode(frame.to_numpy(), {"dimnames": (rows, list(map(str, frame.columns)))})


def _integers(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def _chars(text: str | None) -> bytes:
    content = b"" if text is None else text.encode()
    return _integers(CHARS | IS_UTF8, -1 if text is None else len(content)) + content


def _parts(value: Any) -> tuple[int, int, bytes, dict[str, Any]]:
    """The type, length, content and attributes."""
    if isinstance(value, bytes):
        return RAW, len(value), value, {}
    if isinstance(value, pd.DataFrame):
        columns = tuple(column.array for _, column in value.items())
        own = {"names": list(map(str, value.columns)), "class": "data.frame", "row.names": [NA_INTEGER, -len(value)]}
        return (*_parts(columns)[:3], own)
    if isinstance(value, pd.Series):
        return (*_parts(value.to_numpy())[:3], {"names": list(map(str, value.index))})
    if isinstance(value, Mapping):
        return (*_parts(tuple(value.values()))[:3], {"names": list(map(str, value)) or None})
    if isinstance(value, pd.Categorical):
        own = {"levels": list(map(str, value.categories)), "class": ["ordered"] * bool(value.ordered) + ["factor"]}
        return (*_vector(np.where(value.codes < 0, NA_INTEGER, value.codes.astype(int) + 1)), own)
    if isinstance(value, tuple) or (isinstance(value, list) and not (value and all(map(np.isscalar, value)))):
        return LIST, len(value), b"".join(map(encode, value)), {}
    array = np.asarray(value)
    return (*_vector(array.ravel(order="F")), {"dim": list(array.shape) if array.ndim > 1 else None})


def _vector(array: np.ndarray) -> tuple[int, int, bytes]:
    if array.dtype.kind in "biu":
        return LOGICAL if array.dtype.kind == "b" else INTEGER, len(array), array.astype(">i4").tobytes()
    if array.dtype.kind == "f":
        numbers = array.astype(">f8")
        numbers.view(">u8")[np.isnan(array)] = NA_DOUBLE
        return DOUBLE, len(array), numbers.tobytes()
    codes, distinct = pd.factorize(array.astype(object))
    if pd.api.types.infer_dtype(distinct) == "boolean":
        return LOGICAL, len(array), np.array([*distinct, NA_INTEGER], ">i4")[codes].tobytes()
    pieces = np.array([*(_chars(str(text)) for text in distinct), _chars(None)], object)
    return TEXT, len(array), b"".join(pieces[codes])
