"""Turns a format into a function that reads its events."""

import struct
import uuid
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from tidegate._bytes import F64, I32, I64, Reader
from tidegate._errors import ProtocolError
from tidegate._formats import ANY_CODES, LETTERS, NULLABLE, REFERENCE, SECOND, TIME, UUID_HALVES, Code, finest

_DEPTH_LIMIT = 64
_TYPES_LIMIT = 16_384
_NAMES_LIMIT = 262_144


class _Event(Reader):
    __slots__ = ("blocks",)
    blocks: Sequence[object]


_Read = Callable[[_Event], Any]


class Decoder:
    """Reads the events of one format. Any thread may use it."""

    def __init__(self, format: bytes) -> None:
        self._source = Reader(format)
        self._records: list[_Read] = []
        self._types = self._names = 0
        self._root = self._record(0)
        self._source.finish()

    def decode(self, value: bytes | memoryview, blocks: Sequence[object]) -> dict[str, Any]:
        event = _Event(value)
        event.blocks = blocks
        fields: dict[str, Any] = self._root(event)
        event.finish()
        return fields

    def _record(self, depth: int) -> _Read:
        count = self._source.number(I32)
        fields: list[tuple[str, _Read]] = []
        variants: list[tuple[str, _Read]] = []

        def plain(event: _Event) -> Any:
            return {name: read(event) for name, read in fields}

        def sealed(event: _Event) -> Any:
            name, read = _pick(variants, event.number(I32), "variant")
            return {name: read(event)}

        own = sealed if count < 0 else plain
        self._records.append(own)
        for _ in range(abs(count)):
            name = self._source.name()
            self._names += len(name)
            (variants if count < 0 else fields).append((name, self._type(depth + 1, variant=count < 0)))
        return own

    def _type(self, depth: int, variant: bool = False) -> _Read:
        self._types += 1
        if depth > _DEPTH_LIMIT or self._types > _TYPES_LIMIT or self._names > _NAMES_LIMIT:
            raise ProtocolError(
                f"a format may have {_DEPTH_LIMIT} levels, {_TYPES_LIMIT} fields, and {_NAMES_LIMIT} letters in names"
            )
        byte = self._source.take(1)[0]
        code = byte & ~NULLABLE
        if byte == REFERENCE or code == Code.RECORD:
            record: _Read = (
                _pick(self._records, self._source.number(I32), "record") if byte == REFERENCE else self._record(depth)
            )
            return record if variant else _boxed(record)
        if code in LETTERS:
            return _boxed(_primitive(code)) if byte & NULLABLE else _primitive(code)
        if code == Code.LIST:
            element = self._source.data[self._source.at]
            read = self._type(depth + 1)
            return _array(LETTERS[element]) if element in LETTERS else _list(read)
        if code == Code.MAP:
            return _map(self._type(depth + 1), self._type(depth + 1))
        if code not in _SIMPLE:
            raise ProtocolError(f"a format has the unknown type code {byte}; the peer may be newer")
        return _SIMPLE[code]


def _pick(items: Sequence[Any], index: int, what: str) -> Any:
    if not 0 <= index < len(items):
        raise ProtocolError(f"there is no {what} {index}")
    return items[index]


def _primitive(code: int) -> _Read:
    layout = struct.Struct("<" + LETTERS[code])
    unpack, size = layout.unpack_from, layout.size

    def read(event: _Event) -> Any:
        event.at += size
        return unpack(event.data, event.at - size)[0]

    return (lambda event: chr(read(event))) if code == Code.CHAR else read


def _boxed(read: _Read) -> _Read:
    return lambda event: read(event) if event.take(1)[0] else None


def _array(letter: str) -> _Read:
    dtype = np.dtype(np.dtype("<" + letter).str)  # By its size, which gives int64 in place of longlong.

    def read(event: _Event) -> Any:
        count = event.count()
        if count < 0:
            return None
        # A value that was pulled is this event's own memory, so an array in it is copied only to align it.
        return np.require(np.frombuffer(event.take(count * dtype.itemsize), dtype), requirements=["A", "W"])

    return read


def _list(element: _Read) -> _Read:
    return lambda event: None if (count := event.count()) < 0 else [element(event) for _ in range(count)]


def _map(key: _Read, value: _Read) -> _Read:
    def read(event: _Event) -> Any:
        count = event.count()
        return None if count < 0 else {_hashable(key(event)): value(event) for _ in range(count)}

    return read


def _hashable(key: Any) -> Any:
    return tuple((name, _hashable(value)) for name, value in key.items()) if isinstance(key, dict) else key


def _time(kind: Callable[..., Any]) -> _Read:
    def read(event: _Event) -> Any:
        seconds, nanos = TIME.unpack(event.take(TIME.size))
        return kind(*finest(seconds * SECOND + nanos))

    return _boxed(read)


def _uuid(event: _Event) -> uuid.UUID:
    high, low = UUID_HALVES.unpack(event.take(UUID_HALVES.size))
    return uuid.UUID(int=high << 64 | low)


def _block(event: _Event) -> Any:
    index = event.number(I32)
    return None if index == -1 else _pick(event.blocks, index, "block")


def _big_integer(event: _Event) -> int:
    return int.from_bytes(event.take(event.count()), "big", signed=True)


def _big_decimal(event: _Event) -> Decimal:
    sign, digits, _ = Decimal(_big_integer(event)).as_tuple()
    return Decimal((sign, digits, -event.number(I32)))


def _any(event: _Event) -> Any:
    tag = event.take(1)[0]
    return None if tag == 0 else _IN_ANY[_pick(ANY_CODES, tag - 1, "tag")](event)


_IN_ANY: dict[Code, _Read] = {
    Code.BOOLEAN: _primitive(Code.BOOLEAN),
    Code.LONG: lambda event: event.number(I64),
    Code.DOUBLE: lambda event: event.number(F64),
    Code.STRING: Reader.name,
    Code.LIST: _list(_any),
    Code.MAP: _map(Reader.name, _any),
    Code.BIG_INTEGER: _big_integer,
    Code.BIG_DECIMAL: _big_decimal,
}

_SIMPLE: dict[int, _Read] = {
    Code.STRING: Reader.text,
    Code.INSTANT: _time(np.datetime64),
    Code.DURATION: _time(np.timedelta64),
    Code.UUID: _boxed(_uuid),
    Code.BLOCK: _block,
    Code.ANY: _any,
    Code.BIG_INTEGER: _boxed(_big_integer),
    Code.BIG_DECIMAL: _boxed(_big_decimal),
}
