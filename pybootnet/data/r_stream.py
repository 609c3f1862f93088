"""R's binary serialisation ("R Internals", section 1.8), read into the tree that rdata uses.

rdata's own parser builds an object for each of the millions of strings in a bootstrap's tables, and stops at raw
vectors and promises, which most workspaces hold. This one shares equal strings, and passes over code.
"""

import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from rdata.parser import RData, RExtraInfo, RObject, RObjectInfo, RObjectType, RVersions

Kind = RObjectType
Expanders = Mapping[bytes, Callable[[RObject], tuple[RObjectInfo, Any]]]

SIGNATURES = (b"X\n", b"RDX2\nX\n", b"RDX3\nX\n")
INTEGER = struct.Struct(">i")
MISSING_INTEGER = -(2**31)
IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
# Codes as plain integers, since rdata does not list them all.
SYMBOL, PAIRLIST, ENVIRONMENT, CALL, STRING, BYTECODE, POINTER, WEAK_REFERENCE, S4 = 1, 2, 4, 6, 9, 21, 22, 23, 25
TEXT, ALTREP, REPEAT_USE, REPEAT_START, NULL, REFERENCE = 16, 238, 243, 244, 254, 255
PAIRS, PRIMITIVES, LISTS, WITH_ATTRIBUTES = (PAIRLIST, 3, 5, CALL, 17), (7, 8), (19, 20), (239, 240)
NAMED_ENVIRONMENTS, SINGLETONS = (247, 248, 249), (241, 242, 250, 251, 252, 253)
NUMBERS = {10: "i4", 13: "i4", 14: "f8", 15: "c16", 24: "u1"}


def is_serialised(content: bytes) -> bool:
    """Whether this is the format that saveRDS, save and serialize write by default."""
    return content.startswith(SIGNATURES)


def parse_serialised(content: bytes, expanders: Expanders) -> RData:
    """The tree of such content. `expanders` write out R's compact vectors, by the name of their class."""
    reader = _Reader(content, content.index(b"X\n") + 2, expanders)
    versions = RVersions(reader.integer(), reader.integer(), reader.integer())
    if versions.format not in (2, 3):
        raise ValueError(f"unknown format version {versions.format}")
    encoding = reader.take(reader.length()).decode() if versions.format == 3 else None
    return RData(versions, RExtraInfo(encoding), reader.item())


def _node(kind: RObjectType, flags: int = 0, value: Any = None) -> RObject:
    marks = bool(flags & IS_OBJECT), bool(flags & HAS_ATTRIBUTES), bool(flags & HAS_TAG)
    return RObject(RObjectInfo(kind, *marks, gp=flags >> 12, reference=0), value, None)


class _Reader:
    def __init__(self, content: bytes, position: int, expanders: Expanders) -> None:
        self.content, self.position, self.expanders = content, position, expanders
        self.references: list[RObject] = []
        self.strings: dict[bytes, RObject] = {}
        self.null = _node(Kind.NILVALUE)

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if self.position > len(self.content):
            raise EOFError("it ends too early")
        return self.content[start : self.position]

    def integer(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def length(self) -> int:
        length = self.integer()
        if not 0 <= length <= len(self.content) - self.position:
            raise EOFError("it ends too early")
        return length

    def item(self, flags: int | None = None) -> RObject:
        flags = self.integer() if flags is None else flags
        code = flags & 0xFF
        if code == NULL:
            return self.null
        if code == REFERENCE:
            return self.references[(flags >> 8 or self.integer()) - 1]
        if code in PAIRS:
            return self._pairs(flags)
        if code == ALTREP:
            return self._compact(flags)
        if code in (ENVIRONMENT, *NAMED_ENVIRONMENTS, *SINGLETONS):
            return self._environment(code)
        node = _node(Kind(code), flags)
        if code in (SYMBOL, POINTER, WEAK_REFERENCE):
            self.references.append(node)
        node.value = self._value(code)
        if flags & HAS_ATTRIBUTES:
            node.attributes = self.item()
        return node

    def _value(self, code: int) -> Any:
        if code in NUMBERS:
            return self._numbers(code)
        if code == TEXT:
            return self._strings(self.length())
        if code in LISTS:
            return [self.item() for _ in range(self.length())]
        if code == SYMBOL:
            return self._strings(1)[0]
        if code in PRIMITIVES or code == STRING:
            size = self.integer()
            return None if size < 0 else self.take(size)
        if code == POINTER:
            return self.item(), self.item()
        if code == BYTECODE:
            self.integer()
            self._skip_bytecode()
        elif code not in (WEAK_REFERENCE, S4):
            raise ValueError(f"unknown kind of object {code}")
        return None

    def _numbers(self, code: int) -> np.ndarray:
        dtype = np.dtype(NUMBERS[code])
        values = np.frombuffer(self.take(self.length() * dtype.itemsize), dtype.newbyteorder(">")).astype(dtype)
        if dtype.kind != "i":
            return values
        missing, values = values == MISSING_INTEGER, values != 0 if code == Kind.LGL.value else values
        return np.ma.array(values, mask=missing) if missing.any() else values

    def _strings(self, count: int) -> list[RObject]:
        """Each string is its flags, its length (-1 for NA) and its bytes. That record is the key to a shared node."""
        content, start, known, size_at = self.content, self.position, self.strings, INTEGER.unpack_from
        nodes = []
        for _ in range(count):
            (size,) = size_at(content, start + 4)
            end = start + 8 + size if size > 0 else start + 8
            record = content[start:end]
            if (node := known.get(record)) is None:
                node = known[record] = _node(Kind.CHAR, size_at(record)[0], None if size < 0 else record[8:])
            nodes.append(node)
            start = end
        self.take(start - self.position)
        return nodes

    def _pairs(self, flags: int) -> RObject:
        """A linked list, read in a loop because it can be longer than Python's stack is deep."""
        cells = []
        while flags & 0xFF in PAIRS:
            cell = _node(Kind(flags & 0xFF), flags)
            cell.attributes = self.item() if flags & HAS_ATTRIBUTES else None
            cell.tag = self.item() if flags & HAS_TAG else None
            cells.append((cell, self.item()))
            flags = self.integer()
        rest = self.item(flags)
        for cell, head in reversed(cells):
            cell.value, rest = (head, rest), cell
        return rest

    def _compact(self, flags: int) -> RObject:
        description, state, attributes = self.item(), self.item(), self.item()
        expand = self.expanders.get(description.value[0].value.value)
        if expand is None:
            return _node(Kind.ALTREP)
        info, value = expand(state)
        node = _node(info.type, flags & IS_OBJECT, value)
        if attributes is not self.null:
            node.attributes, node.info.attributes = attributes, True
        return node

    def _environment(self, code: int) -> RObject:
        """Its contents are read only because later objects refer to the symbols among them."""
        node = _node(Kind.ENV)
        if code not in SINGLETONS:
            self.references.append(node)
            self.integer()
            for _ in range(4 if code == ENVIRONMENT else self.length()):
                self.item()
        return node

    def _skip_bytecode(self) -> None:
        self.item()
        for _ in range(self.length()):
            code = self.integer()
            if code == BYTECODE:
                self._skip_bytecode()
            else:
                self._skip_constant(code)

    def _skip_constant(self, code: int) -> None:
        """Within bytecode, calls have a layout of their own."""
        while code in (PAIRLIST, CALL, REPEAT_START, *WITH_ATTRIBUTES):
            if code == REPEAT_START:
                self.integer()
                code = self.integer()
            for _ in range(2 if code in WITH_ATTRIBUTES else 1):
                self.item()
            self._skip_constant(self.integer())
            code = self.integer()
        if code == REPEAT_USE:
            self.integer()
        else:
            self.item()
