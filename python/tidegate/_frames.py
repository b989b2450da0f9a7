"""The layouts of frames and of the records in them, as docs/internals/wire-protocol.md gives them."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from tidegate._bytes import I64, Attributes, Reader, unpack_attributes
from tidegate._errors import ProtocolError

HEADER = struct.Struct("<Q")
RECORD = struct.Struct("<IIq")
_EXTENSION = struct.Struct("<HH")

CONTROL_LIMIT = 32 << 10
HEAD_LIMIT = 12 << 10
OPEN_PULLS_LIMIT = 64
BODY_CHARGE = 4096
"""What a large event costs in credit, beside its head."""

# Flags of frames.
CRITICAL = 0x80
AFTER_GAP, RESTARTED = 1, 4  # EVENTS
LEFT, OVERFLOWED, REPLACED, DISMISSED = 1, 2, 8, 16  # END
SCHEDULED, SHUT = 1, 2  # SCHEDULE
SELECTED = 2  # REQUEST
KEEPS = DECLINED = NO_MEMORY = UNREACHED = 1  # UNSUBSCRIBE, CANCEL, DENY, REPORTED

# Flags of records.
SPILLED, REDELIVERED, _EXTENDED = 1, 2, 4


class Type(IntEnum):
    HEARTBEAT = 1
    GOODBYE = 2
    SCHEDULE = 3
    REQUEST = 4
    RESPONSE = 5
    CANCEL = 6
    DECLINE = 7
    HOLD = 8
    HELD = 9
    SELECT = 11
    DENY = 12
    EVENTS = 16
    SUPERSEDED = 17
    FORMAT = 18
    ADVERTISE = 19
    SUBSCRIBED = 21
    OPEN = 22
    ASK = 23
    END = 24
    DRAINED = 25
    REFUSE = 26
    STREAM = 27
    LISTED = 28
    EVALUATED = 30
    BROKEN = 32
    REPORTED = 41
    SUBSCRIBE = 48
    UNSUBSCRIBE = 49
    ACCEPT = 50
    ACK = 51
    FAILED = 52
    RECEIVED = 53
    CLOSE = 54
    LIST = 55
    NOTED = 56
    RESUME = 58
    REPORT = 60
    GRANT = 128
    DATA = 129


class Frame(NamedTuple):
    type: int
    flags: int
    channel: int
    payload: bytes

    def numbers(self, count: int = 1) -> tuple[int, ...]:
        return struct.unpack_from(f"<{count}q", self.payload)

    def number(self) -> int:
        return self.numbers()[0]

    def fields(self) -> Attributes:
        return unpack_attributes(self.payload)

    def pack(self) -> bytes:
        length = len(self.payload)
        return pack_header(self.type, self.flags, self.channel, length) + self.payload + padding(length)


def padding(length: int) -> bytes:
    return bytes(-length % 8)


def pack_numbers(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}q", *numbers)


def pack_header(type: int, flags: int, channel: int, payload_length: int) -> bytes:
    return HEADER.pack((HEADER.size + payload_length) | type << 24 | flags << 32 | channel << 40)


def unpack_header(data: bytes | memoryview, at: int) -> tuple[int, int, int, int]:
    """Returns the type, the flags, the channel and the payload's length."""
    word: int = HEADER.unpack_from(data, at)[0]
    return word >> 24 & 0xFF, word >> 32 & 0xFF, word >> 40, (word & 0xFFFFFF) - HEADER.size


class Record(NamedTuple):
    """One event. `rest` is its value unless that is spilled, and then its parts unless they are pulled."""

    flags: int
    format: int
    sequence: int
    attributes: bytes
    lengths: Sequence[int]
    rest: bytes

    def pack(self) -> bytes:
        flags, body = self.flags, self.rest
        if self.attributes or self.lengths:
            flags |= _EXTENDED
            counts = _EXTENSION.pack(len(self.attributes), len(self.lengths))
            body = counts + self.attributes + pack_numbers(*self.lengths) + body
        word = (RECORD.size + len(body)) | flags << 24
        return RECORD.pack(word, self.format, self.sequence) + body + padding(len(body))


def unpack_record(data: bytes, at: int) -> tuple[Record, int]:
    """Returns the record at a place, and the room that it takes."""
    word, format, sequence = RECORD.unpack_from(data, at)
    flags, length = word >> 24, word & 0xFFFFFF
    if not RECORD.size <= length <= len(data) - at:
        raise ProtocolError(f"an event claims {length} bytes of {len(data) - at}")
    rest = data[at + RECORD.size : at + length]
    attributes, lengths = b"", []
    if flags & _EXTENDED:
        source = Reader(rest)
        attributes_length, parts = _EXTENSION.unpack(source.take(_EXTENSION.size))
        attributes = bytes(source.take(attributes_length))
        lengths = [source.number(I64) for _ in range(parts)]
        rest = rest[source.at :]
    if min(lengths, default=0) < 0 or (flags & SPILLED and not lengths):
        raise ProtocolError(f"an event has parts of {lengths} bytes")
    return Record(flags, format, sequence, attributes, lengths, rest), length + -length % 8
