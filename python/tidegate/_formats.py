"""The type codes of docs/internals/encoding.md, and the limits of events in docs/reference/limits.md."""

import struct
from enum import IntEnum

import numpy as np
import numpy.typing as npt

Bytes = npt.NDArray[np.uint8]

NULLABLE = 0x80
REFERENCE = 0xFF
SECOND = 10**9
TIME = struct.Struct("<qi")
UUID_HALVES = struct.Struct("<QQ")


class Code(IntEnum):
    BOOLEAN = 1
    BYTE = 2
    SHORT = 3
    CHAR = 4
    INT = 5
    LONG = 6
    FLOAT = 7
    DOUBLE = 8
    STRING = 9
    INSTANT = 10
    DURATION = 11
    UUID = 12
    BLOCK = 13
    LIST = 14
    MAP = 15
    RECORD = 16
    ANY = 17
    BIG_INTEGER = 18
    BIG_DECIMAL = 19


LETTERS = dict(enumerate("?bhHiqfd", Code.BOOLEAN))
"""What struct and numpy both call each primitive."""

ANY_CODES = (Code.BOOLEAN, Code.LONG, Code.DOUBLE, Code.STRING, Code.LIST, Code.MAP, Code.BIG_INTEGER, Code.BIG_DECIMAL)
"""The kinds of an `any`, from tag 1 on. Tag 0 is null."""

_UNITS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND, "D": 86400 * SECOND}


def nanoseconds(time: np.datetime64 | np.timedelta64) -> int:
    """Returns a time's exact value, which numpy's own conversion would let overflow."""
    unit, step = np.datetime_data(time.dtype)
    if isinstance(time, np.datetime64) and unit in ("Y", "M", "W"):
        return nanoseconds(time.astype("datetime64[D]"))
    if unit not in _UNITS or np.isnat(time):
        raise ValueError(f"{time!r} is no whole number of nanoseconds")
    return int(time.astype(np.int64)) * step * _UNITS[unit]


def finest(nanos: int) -> tuple[int, str]:
    """Returns a time in the finest of numpy's units that holds it exactly."""
    for unit, scale in _UNITS.items():
        if nanos % scale == 0 and abs(nanos // scale) < 2**63:
            return nanos // scale, unit
    raise OverflowError(f"numpy has no type for a time of {nanos} ns")
