"""Encodes a dict as an event, with the format that its values call for."""

import datetime as dt
import uuid
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from tidegate._bytes import F64, I32, I64, LONG_RANGE, sized
from tidegate._errors import FormatError
from tidegate._formats import ANY_CODES, LETTERS, NULLABLE, SECOND, TIME, UUID_HALVES, Bytes, Code, nanoseconds

_DEPTH_LIMIT = 63
_BLOCKS_LIMIT = 255
_NUMBER_LIMIT = 8192
_VALUE_LIMIT = 1 << 30
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.timezone.utc)

_PRIMITIVES = {np.dtype(letter): code for code, letter in LETTERS.items()}
_WIDENED = {np.dtype(narrow): np.dtype(wide) for narrow, wide in [("u2", "i4"), ("u4", "i8"), ("f2", "f4")]}
_TYPE = {code: bytes([code if code in LETTERS else code | NULLABLE]) for code in Code}
_COUNTED = {Code.STRING, Code.BLOCK, Code.LIST, Code.MAP}
_PRESENT = b"\1"

_Typed = tuple[bytes, bytes]
"""A type, and a value of it."""


class Encoded(NamedTuple):
    format: bytes
    value: bytes
    blocks: list[Bytes]


class _UnfitError(ValueError):
    """A value that cannot be sent. It gathers its path on the way out."""

    path = ""


def encode(event: Mapping[str, Any]) -> Encoded:
    """Returns an event's bytes. Its blocks are still the caller's memory."""
    if not isinstance(event, Mapping) or not all(isinstance(name, str) for name in event):
        raise TypeError(f"an event is a dict whose keys are text, and this {type(event).__name__} is not")
    blocks: list[Bytes] = []
    try:
        format, value = _record(event, blocks, 0)
    except _UnfitError as e:
        raise FormatError(f"field {e.path[1:]!r} cannot be sent: {e}") from None
    if len(value) > _VALUE_LIMIT or len(blocks) > _BLOCKS_LIMIT:
        raise FormatError(
            f"an event may have {_BLOCKS_LIMIT} blocks and 1 GiB beside them, and this has {len(blocks)} and"
            f" {len(value)} bytes"
        )
    return Encoded(format, value, blocks)


def _record(fields: Mapping[str, Any], blocks: list[Bytes], depth: int) -> _Typed:
    types, values = [I32.pack(len(fields))], []
    for name, field in fields.items():
        try:
            type, value = _typed(field, blocks, depth + 1)
        except ValueError as e:
            unfit = _UnfitError(e)
            unfit.path = f".{name}{e.path if isinstance(e, _UnfitError) else ''}"
            raise unfit from None
        types.append(_text(name) + type)
        values.append(value)
    return b"".join(types), b"".join(values)


def _typed(value: Any, blocks: list[Bytes], depth: int) -> _Typed:
    if depth > _DEPTH_LIMIT:
        raise ValueError(f"it is nested more than {_DEPTH_LIMIT} deep")
    match value:
        case None:
            return _TYPE[Code.ANY], b"\0"
        case bool() | float() | int() | str() | Decimal():
            code, data = _scalar(value)
            return _TYPE[code], (_PRESENT + data if code >= Code.BIG_INTEGER else data)
        case np.ndarray():
            return _array(value, blocks, depth)
        case bytes() | bytearray():
            return _TYPE[Code.LIST] + _TYPE[Code.BYTE], sized(bytes(value))
        case list() | tuple() | set() | frozenset():
            type, items = _column(list(value), blocks, depth)
            return _TYPE[Code.LIST] + type, I32.pack(len(items)) + b"".join(items)
        case Mapping() if all(isinstance(name, str) for name in value):
            format, data = _record(value, blocks, depth)
            return _TYPE[Code.RECORD] + format, _PRESENT + data
        case Mapping():
            return _map(value, blocks, depth)
        case uuid.UUID():
            return _TYPE[Code.UUID], _PRESENT + UUID_HALVES.pack(*divmod(value.int, 1 << 64))
        case dt.date() | dt.time() | dt.timedelta() | np.datetime64() | np.timedelta64():
            return _time(value)
        case np.generic() if value.dtype.kind in "bif" and value.dtype in _PRIMITIVES:
            return _TYPE[Code(_PRIMITIVES[value.dtype])], np.asarray(value, value.dtype.newbyteorder("<")).tobytes()
        case np.unsignedinteger():
            return _typed(int(value), blocks, depth)
    raise ValueError(f"an event holds no {value.__class__.__name__}")


def _scalar(value: bool | float | str | Decimal) -> tuple[Code, bytes]:
    match value:
        case bool():
            return Code.BOOLEAN, bytes([value])
        case float():
            return Code.DOUBLE, F64.pack(value)
        case int():
            return (Code.LONG, I64.pack(value)) if int(value) in LONG_RANGE else (Code.BIG_INTEGER, _big(value))
        case str():
            return Code.STRING, _text(value)
    sign, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int) or abs(exponent) >= 2**31:
        raise ValueError(f"the Decimal {value} is not finite, or its exponent is too large")
    return Code.BIG_DECIMAL, _big(int(Decimal((sign, digits, 0)))) + I32.pack(-exponent)


def _text(text: str) -> bytes:
    if not text.isascii():
        # Two surrogates that make a pair must go as the one character that they stand for.
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return sized(text.encode("utf-8", "surrogatepass"))


def _big(number: int) -> bytes:
    length = (~number if number < 0 else number).bit_length() // 8 + 1
    if length > _NUMBER_LIMIT:
        raise ValueError(f"a number may have {_NUMBER_LIMIT} bytes")
    return sized(number.to_bytes(length, "big", signed=True))


def _time(value: dt.date | dt.time | dt.timedelta | np.datetime64 | np.timedelta64) -> _Typed:
    code = Code.DURATION if isinstance(value, dt.timedelta | np.timedelta64) else Code.INSTANT
    if isinstance(value, dt.datetime) and value.utcoffset() is not None:
        value = value - _EPOCH
    if isinstance(value, dt.date | dt.time):
        return _TYPE[Code.STRING], _text(value.isoformat())
    nanos = value // dt.timedelta(microseconds=1) * 1000 if isinstance(value, dt.timedelta) else nanoseconds(value)
    if abs(nanos) > 3 * 10**16 * SECOND:
        raise ValueError(f"{value} is beyond a billion years")
    return _TYPE[code], _PRESENT + TIME.pack(*divmod(nanos, SECOND))


def _array(array: np.ndarray[Any, Any], blocks: list[Bytes], depth: int) -> _Typed:
    native = array.dtype.newbyteorder("=")
    native = _WIDENED.get(native, native)
    if isinstance(array, np.ma.MaskedArray):
        raise ValueError("a masked array would lose its mask; send its filled()")
    if array.ndim == 0:
        return _typed(array[()], blocks, depth + 1)
    if array.ndim > 1:
        raise ValueError(f"it has the shape {array.shape}; send its ravel(), or use tidegate.arrays")
    if native == np.uint8:
        blocks.append(array)
        return _TYPE[Code.BLOCK], I32.pack(len(blocks) - 1)
    if native.kind == "U":
        return _TYPE[Code.LIST] + _TYPE[Code.STRING], I32.pack(len(array)) + b"".join(map(_text, array.tolist()))
    if native not in _PRIMITIVES or array.nbytes > _VALUE_LIMIT:
        raise ValueError(
            f"its cells, of {array.dtype}, have no type or are over 1 GiB; send their view('u1'), as a block"
        )
    cells = np.ascontiguousarray(array, native.newbyteorder("<"))
    return _TYPE[Code.LIST] + _TYPE[Code(_PRIMITIVES[native])], b"".join((I32.pack(len(cells)), cells.data))


def _column(items: Sequence[Any], blocks: list[Bytes], depth: int) -> tuple[bytes, list[bytes]]:
    """Returns the one type of a list's items, and each as that. Items of several types go as `any`."""
    blocks_before = len(blocks)
    typed = [None if item is None else _typed(item, blocks, depth + 1) for item in items]
    types = {it[0] for it in typed if it}
    if len(types) != 1 and len(blocks) > blocks_before:
        raise ValueError("among items of several types, or with different fields, there can be no block")
    if len(types) != 1:
        return _TYPE[Code.ANY], [_any(item) for item in items]
    (type,) = types
    if type[0] in LETTERS and None in typed:
        return bytes([type[0] | NULLABLE]), [_PRESENT + it[1] if it else b"\0" for it in typed]
    null = I32.pack(-1) if type[0] & ~NULLABLE in _COUNTED else b"\0"
    return type, [it[1] if it else null for it in typed]


def _map(entries: Mapping[Any, Any], blocks: list[Bytes], depth: int) -> _Typed:
    key_type, keys = _column(list(entries), blocks, depth)
    if len(key_type) > 1 or key_type == _TYPE[Code.ANY]:
        raise ValueError("the keys of a dict must be plain values, all of one type")
    value_type, values = _column(list(entries.values()), blocks, depth)
    pairs = b"".join(key + value for key, value in zip(keys, values, strict=True))
    return _TYPE[Code.MAP] + key_type + value_type, I32.pack(len(keys)) + pairs


def _any(value: Any) -> bytes:
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biufU":
        value = value.tolist()
    match value:
        case None:
            return b"\0"
        case bool() | float() | int() | str() | Decimal():
            code, data = _scalar(value)
        case list() | tuple():
            code, data = Code.LIST, I32.pack(len(value)) + b"".join(map(_any, value))
        case Mapping() if all(isinstance(name, str) for name in value):
            code, data = Code.MAP, I32.pack(len(value)) + b"".join(_text(k) + _any(v) for k, v in value.items())
        case _:
            raise ValueError(f"among items of several types there can be no {type(value).__name__}")
    return bytes([ANY_CODES.index(code) + 1]) + data
