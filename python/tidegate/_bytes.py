"""Numbers, texts and attribute lists in their binary form."""

import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from tidegate._errors import ProtocolError

I32 = struct.Struct("<i")
I64 = struct.Struct("<q")
F64 = struct.Struct("<d")
LONG_RANGE = range(-(2**63), 2**63)

Attributes = dict[str, Any]

_FALSE, _TRUE, _INTEGER, _REAL, _TEXT, _LIST, _NESTED = range(7)
_DEPTH_LIMIT = 32


class Reader:
    """A place in a peer's bytes. One thread uses it."""

    __slots__ = ("at", "data")

    def __init__(self, data: bytes | memoryview) -> None:
        self.data = memoryview(data)
        self.at = 0

    def take(self, length: int) -> memoryview:
        start, self.at = self.at, self.at + length
        if length < 0 or self.at > len(self.data):
            raise ProtocolError(f"a value claims {length} bytes of {len(self.data) - start}")
        return self.data[start : self.at]

    def number(self, layout: struct.Struct) -> Any:
        return layout.unpack(self.take(layout.size))[0]

    def count(self) -> int:
        """Returns a count of things that take a byte or more each, or -1 for null."""
        count: int = self.number(I32)
        if not -1 <= count <= len(self.data) - self.at:
            raise ProtocolError(f"a count of {count} does not fit in its bytes")
        return count

    def text(self) -> str | None:
        length = self.count()
        return None if length < 0 else str(self.take(length), "utf-8", "surrogatepass")

    def name(self) -> str:
        return str(self.take(self.count()), "utf-8", "surrogatepass")

    def finish(self) -> None:
        if self.at != len(self.data):
            raise ProtocolError(f"{len(self.data) - self.at} bytes are left over")


def sized(data: bytes) -> bytes:
    return I32.pack(len(data)) + data


def pack_attributes(attributes: Mapping[str, Any], depth: int = 0) -> bytes:
    if not all(isinstance(name, str) and name for name in attributes):
        raise ValueError("an attribute's name is text, and is not empty")
    pairs = (sized(name.encode()) + _pack_value(name, value, depth + 1) for name, value in attributes.items())
    return I32.pack(len(attributes)) + b"".join(pairs)


def _pack_value(name: str, value: Any, depth: int) -> bytes:
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if depth > _DEPTH_LIMIT:
        raise ValueError(f"attribute {name!r} is nested more than {_DEPTH_LIMIT} deep")
    match value:
        case bool():
            return bytes([value])
        case int() if int(value) in LONG_RANGE:
            return bytes([_INTEGER]) + I64.pack(value)
        case float() if math.isfinite(value):
            return bytes([_REAL]) + F64.pack(value)
        case str():
            return bytes([_TEXT]) + sized(value.encode())
        case list() | tuple():
            return bytes([_LIST]) + I32.pack(len(value)) + b"".join(_pack_value(name, it, depth + 1) for it in value)
        case Mapping():
            return bytes([_NESTED]) + pack_attributes(value, depth)
    raise ValueError(f"attribute {name!r} is no boolean, finite 64-bit number or text, nor a list or dict of those")


def unpack_attributes(data: bytes | memoryview) -> Attributes:
    return _read_attributes(Reader(data), 0)


def _read_attributes(source: Reader, depth: int) -> Attributes:
    return {source.name(): _read_value(source, depth + 1) for _ in range(source.count())}


def _read_value(source: Reader, depth: int) -> Any:
    tag = source.take(1)[0]
    if tag > _NESTED or depth > _DEPTH_LIMIT + 1:
        raise ProtocolError(f"an attribute has the tag {tag}, at depth {depth}")
    if tag in (_FALSE, _TRUE):
        return tag == _TRUE
    if tag in (_INTEGER, _REAL):
        return source.number(I64 if tag == _INTEGER else F64)
    if tag == _LIST:
        return [_read_value(source, depth + 1) for _ in range(source.count())]
    return source.name() if tag == _TEXT else _read_attributes(source, depth)
