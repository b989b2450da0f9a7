"""What the operators and functions of the `where` language do with values."""

import datetime as dt
import decimal
import math
import operator as python
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from tidegate._bytes import LONG_RANGE
from tidegate._formats import SECOND, nanoseconds

_DATE_OR_TIME = re.compile(
    r"(?:(\d{4})-(\d\d)-(\d\d)(?:\Z|[T ](?=.)))?"
    r"(?:([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))?(?:(Z|[+-]\d\d:\d\d)(?:\[.+])?)?)?",
    re.ASCII,
)
_TERM = r"(\d+(?:\.\d*)?|\.\d+)(ns|us|ms|s|m|h)"
_NANOS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}
_DECIMALS = decimal.Context(100, decimal.ROUND_HALF_UP, decimal.MIN_EMIN, decimal.MAX_EMAX, traps=[])
_ORDERS = {"<": python.lt, "<=": python.le, ">": python.gt, ">=": python.ge}
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}


class UnevaluableError(Exception):
    """An expression has no value for this event."""


class Fraction(float):
    """A literal with a point. It is a double to all but a big number, which sees every digit."""

    def __init__(self, digits: Decimal) -> None:
        self.digits = digits


@dataclass(frozen=True, order=True)
class _Instant:
    nanos: int


@dataclass(frozen=True, order=True)
class _Duration:
    nanos: int


def _plain(value: Any) -> Any:
    match value:
        case np.datetime64():
            return _Instant(nanoseconds(value))
        case np.timedelta64():
            return _Duration(nanoseconds(value))
        case np.generic():
            return value.item()
    return str(value) if isinstance(value, uuid.UUID) else value


def _kind(value: Any) -> str:
    match value:
        case bool():
            return "boolean"
        case int() | float() | Decimal():
            return "number"
        case np.ndarray():
            return "block" if value.dtype == np.uint8 else "list"
    return "null" if value is None else type(value).__name__.strip("_").lower()


def _misfit(what: str, *operands: Any) -> UnevaluableError:
    return UnevaluableError(f"{what} cannot take {' and '.join(map(_kind, operands))}")


def boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise _misfit("a condition", value)
    return value


# Members.

_ABSENT = object()


def _find(holder: Any, key: Any) -> Any:
    if isinstance(holder, dict):
        if isinstance(key, str) and isinstance(next(iter(holder), ""), str):
            return _plain(holder.get(key, _ABSENT))  # It was sent as a record, whose names match exactly.
        return next((_plain(value) for own, value in holder.items() if _equal(_plain(own), key)), _ABSENT)
    if _kind(holder) != "list" or _kind(key) != "number":
        raise _misfit("an index", holder, key)
    return _plain(holder[int(key)]) if 0 <= key < len(holder) and key == int(key) else _ABSENT


def member(holder: Any, key: Any) -> Any:
    if (value := _find(holder, key)) is _ABSENT:
        raise UnevaluableError(f"there is no field {key!r}")
    return value


def has(holder: Any, key: Any) -> bool:
    value = _find(holder, key)
    return value is not None and value is not _ABSENT


def _is_in(item: Any, holder: Any) -> bool:
    if isinstance(holder, dict):
        return _find(holder, item) is not _ABSENT
    if _kind(holder) != "list":
        raise _misfit("in", item, holder)
    return any(_equal(item, _plain(other)) for other in holder)


# Comparison.


def _date_or_time(text: str) -> tuple[bool, int, int | None] | None:
    """Returns whether a text has a date, its local time in nanoseconds, and its offset; if it spells a date or time."""
    if not text or not (found := _DATE_OR_TIME.fullmatch(text)):
        return None
    year, month, day, hour, minute, second, zone = found.groups()
    try:
        days = (dt.date(int(year), int(month), int(day)) - dt.date(1970, 1, 1)).days if year else 0
    except ValueError:
        return None
    nanos = ((days * 24 + int(hour or 0)) * 60 + int(minute or 0)) * 60 * SECOND + int(Decimal(second or 0) * SECOND)
    minutes = 0 if zone in (None, "Z") else int(zone[:3]) * 60 + int(zone[0] + zone[4:])
    return bool(year), nanos, minutes * 60 * SECOND if zone else None


def _written(number: Any) -> Decimal:
    """Beside a decimal, a double stands for its shortest digits."""
    return number.digits if isinstance(number, Fraction) else Decimal(repr(number) if type(number) is float else number)


def _is_big(number: Any) -> bool:
    return isinstance(number, Decimal) or (isinstance(number, int) and number not in LONG_RANGE)


def _comparable(a: Any, b: Any) -> tuple[Any, Any] | None:
    """Returns two values that Python orders as the language does these, if it does."""
    kind = _kind(a)
    if kind != _kind(b) or kind not in ("number", "str", "boolean", "instant", "duration"):
        return None
    if kind == "number" and (a != a or b != b):
        return math.nan, math.nan
    if kind == "number" and (_is_big(a) or _is_big(b)):
        exact = not isinstance(a, Decimal) and not isinstance(b, Decimal)
        a, b = (it if exact and not isinstance(it, Fraction) else _written(it) for it in (a, b))
    elif kind == "str" and (left := _date_or_time(a)) and (right := _date_or_time(b)):
        if left[0] != right[0]:
            return None
        return (left[1], right[1]) if left[2] is None or right[2] is None else (left[1] - left[2], right[1] - right[2])
    return a, b


def _equal(a: Any, b: Any) -> bool:
    kind = _kind(a)
    if kind != _kind(b) or kind == "null":
        return kind == _kind(b)
    if kind == "list":
        return len(a) == len(b) and all(_equal(_plain(x), _plain(y)) for x, y in zip(a, b, strict=True))
    if kind in ("dict", "block"):
        raise _misfit("==", a, b)
    pair = _comparable(a, b)
    return pair is not None and bool(pair[0] == pair[1])


def _order(symbol: str, a: Any, b: Any) -> bool:
    if not (pair := _comparable(a, b)):
        raise _misfit(symbol, a, b)
    return bool(_ORDERS[symbol](*pair))


# Arithmetic.


def negate(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return value.copy_negate() if isinstance(value, Decimal) else -value
    return _arithmetic("-", 0, value)


def _arithmetic(symbol: str, a: Any, b: Any) -> Any:
    if _kind(a) != "number" or _kind(b) != "number":
        return _time_arithmetic(symbol, a, b)
    if isinstance(a, int) and isinstance(b, int):
        if _is_big(a) or _is_big(b) or (symbol in "/%" and not b):
            raise UnevaluableError("an integer overflows, or is divided by zero")
        quotient = abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1) if b else 0
        result = {"+": a + b, "-": a - b, "*": a * b, "/": quotient, "%": a - quotient * b}[symbol]
        if _is_big(result):
            raise UnevaluableError("an integer overflows")
        return result
    if symbol == "%":
        raise UnevaluableError("% takes only integers")
    if isinstance(a, Decimal) or isinstance(b, Decimal):
        exact = getattr(_DECIMALS, _ARITHMETIC[symbol])(_written(a), _written(b))
        return exact if exact.is_finite() else float(exact)
    with np.errstate(all="ignore"):
        return float(getattr(np, _ARITHMETIC[symbol])(float(Decimal(a)), float(Decimal(b))))


def _time_arithmetic(symbol: str, a: Any, b: Any) -> Any:
    match a, symbol, b:
        case (_Instant(), "+" | "-", _Duration()) | (_Duration(), "+", _Instant()):
            kind: type = _Instant
        case (_Duration(), "+" | "-", _Duration()) | (_Instant(), "-", _Instant()):
            kind = _Duration
        case _:
            raise _misfit(symbol, a, b)
    return kind(a.nanos + b.nanos if symbol == "+" else a.nanos - b.nanos)


def operator(symbol: str) -> Callable[[Any, Any], Any]:
    if symbol in ("==", "!="):
        return lambda a, b: _equal(a, b) == (symbol == "==")
    if symbol == "in":
        return _is_in
    return lambda a, b: (_order if symbol in _ORDERS else _arithmetic)(symbol, a, b)


# Functions.


def _size(value: Any) -> int:
    if _kind(value) not in ("str", "list", "dict", "block"):
        raise _misfit("size", value)
    return len(value)


def _timestamp(value: Any) -> _Instant:
    if isinstance(value, _Instant):
        return value
    time = _date_or_time(value) if isinstance(value, str) and re.match(r".{10}T\d\d:\d\d:", value) else None
    if not time or time[2] is None:
        raise UnevaluableError('expected a timestamp such as "2030-01-31T12:00:00Z"')
    return _Instant(time[1] - time[2])


def _duration(value: Any) -> _Duration:
    if isinstance(value, _Duration):
        return value
    if not isinstance(value, str) or len(value) > 64 or not re.fullmatch(f"[+-]?(?:0|(?:{_TERM})+)", value, re.ASCII):
        raise UnevaluableError('expected a duration such as "1h30m"')
    nanos = int(sum(Decimal(amount) * _NANOS[unit] for amount, unit in re.findall(_TERM, value)))
    return _Duration(-nanos if value.startswith("-") else nanos)


def _search(find: Callable[[str, str], bool]) -> Callable[[Any, Any], bool]:
    def search(text: Any, part: Any) -> bool:
        if not isinstance(text, str) or not isinstance(part, str):
            raise _misfit("a search in text", text, part)
        return find(text, part)

    return search


_Calls = dict[str, tuple[Callable[..., Any], int]]
"""Each with the number of its operands."""

FUNCTIONS: _Calls = {"size": (_size, 1), "timestamp": (_timestamp, 1), "duration": (_duration, 1)}
METHODS: _Calls = {
    "size": (_size, 1),
    "startsWith": (_search(str.startswith), 2),
    "endsWith": (_search(str.endswith), 2),
    "contains": (_search(str.__contains__), 2),
}
