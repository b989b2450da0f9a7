"""Frames on a socket, with heartbeats, as docs/internals/wire-socket.md gives them."""

import ssl
import struct
from collections import deque
from typing import Any

from tidegate._bytes import pack_attributes
from tidegate._errors import ProtocolError, log, printable
from tidegate._frames import CONTROL_LIMIT, CRITICAL, HEADER, UNREACHED, Frame, Type, pack_numbers, unpack_header
from tidegate._handshake import Opened
from tidegate._loop import Loop

_RANGE = struct.Struct("<qq")
_TURN_BYTES = 8 << 20
"""How much a link moves before others have a turn."""
_GLANCE_BYTES = 4096
"""How much is read ahead while DATA is due, which is better read straight into its place."""

_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_MALFORMED = (ProtocolError, LookupError, TypeError, ValueError, struct.error)


class Link:
    """One connection. The loop's lock guards it, and only the loop touches its socket."""

    def __init__(self, loop: Loop, opened: Opened, timeout: float) -> None:
        self.loop = loop
        self.name = opened.name
        self.who = f"{opened.name} ({opened.address})"
        self.piggyback_limit = opened.piggyback_limit
        self.is_open = True
        self._socket = opened.socket
        self._frame_limit = max(CONTROL_LIMIT, opened.piggyback_limit + 4096)
        self._input = memoryview(bytearray(4 * self._frame_limit))
        self._next_head = self._input[: HEADER.size + _RANGE.size]
        self._is_encrypted = isinstance(opened.socket, ssl.SSLSocket)
        self._filled = self._data_left = self._padding = 0
        self._unsent = bytearray()
        self._sending: deque[memoryview] = deque()
        self._flush_due = self._awaits_room = self._parting = False
        self._timeout = timeout
        self._beat_seconds = min(min(timeout, opened.timeout) / 8, 5)
        self._silent_beats = 0
        self._socket.setblocking(False)
        loop.on_readable(self._socket, self._read)
        loop.soon(self._read)  # TLS may hold bytes that came with the handshake's last.
        self._beat_timer = loop.later(self._beat_seconds, self._beat)

    def send(self, type: Type, payload: bytes = b"", flags: int = 0, channel: int = 0) -> None:
        if self.is_open and not self._parting:
            self._unsent += Frame(type, flags, channel, payload).pack()
            self._flush_soon()

    def send_numbers(self, type: Type, *numbers: int, flags: int = 0, channel: int = 0) -> None:
        self.send(type, pack_numbers(*numbers), flags, channel)

    def send_fields(self, type: Type, channel: int = 0, **fields: Any) -> None:
        self.send(type, pack_attributes(fields), 0, channel)

    def say_goodbye(self, reason: str = "") -> None:
        """Asks the peer to close. It does so once it has read everything before, so that no reset cuts that off."""
        self.send_fields(Type.GOODBYE, reason=reason)
        self._parting = True

    def end(self, reason: str) -> None:
        """In the loop."""
        if self.is_open:
            self.is_open = False
            self._beat_timer.cancel()
            self.loop.on_readable(self._socket, None)
            self.loop.on_writable(self._socket, None)
            self._socket.close()
            self._sending.clear()
            self._ended(reason)

    # What each side adds.

    def _receive(self, frame: Frame) -> None:
        match frame.type:
            case Type.GOODBYE:
                reason = printable(frame.fields().get("reason", ""))
                self.end(f"it closed the connection: {reason}" if reason else "it closed")
            case Type.HOLD if frame.number():
                self.send_numbers(Type.HELD, frame.number())
            case Type.LIST:
                self.send_numbers(Type.LISTED, frame.number())
            case Type.SUBSCRIBE:
                self.send_fields(Type.SUBSCRIBED, id=frame.fields()["id"], reason="it publishes nothing")
            case Type.REPORT:
                self.send_numbers(Type.REPORTED, frame.number(), flags=UNREACHED)
            case _ if frame.flags & CRITICAL:
                raise ProtocolError(f"it sent a frame of type {frame.type}, which has no place here")

    def _ended(self, reason: str) -> None:
        raise NotImplementedError

    def _awaits_data(self) -> bool:
        return False

    def _data_begins(self, offer: int, offset: int, length: int) -> None:
        raise ProtocolError("it sent data that was not granted")

    def _data_target(self) -> memoryview:
        raise NotImplementedError

    def _data_came(self, length: int) -> None:
        raise NotImplementedError

    def _next_data(self) -> list[memoryview]:
        """Returns the pieces of a DATA frame, if one is due."""
        return []

    # Reading.

    def _read(self) -> None:
        budget = _TURN_BYTES
        try:
            while self.is_open and budget > 0:
                budget -= self._read_once()
            if self.is_open and self._is_encrypted:
                self.loop.soon(self._read)
        except _WOULD_BLOCK:
            pass
        except OSError as e:
            self.end(str(e))
        except _MALFORMED as e:
            reason = "protocol error: " + printable(e if isinstance(e, ProtocolError) else repr(e))
            log.warning("closing the connection to %s: %s", self.who, reason)
            self.say_goodbye(reason)
            self._flush()
            self.end(reason)

    def _read_once(self) -> int:
        """Returns how much of the turn that took, in which frames weigh far more than data."""
        data = self._data_left
        if not data:
            length = self._socket.recv_into(
                self._input[self._filled :][: _GLANCE_BYTES if self._awaits_data() else None]
            )
        elif self._is_encrypted:
            length = self._socket.recv_into(self._data_target()[:data])
        else:
            length = self._socket.recvmsg_into((self._data_target()[:data], self._next_head))[0]
        if not length:
            raise ConnectionError("its connection closed without a goodbye, as when a process is killed")
        self._silent_beats = 0
        if data := min(data, length):
            self._data_left -= data
            self._data_came(data)
        if length > data:
            self._filled += length - data
            at = self._parse()
            self._input[: self._filled - at] = self._input[at : self._filled]
            self._filled -= at
        return data + 64 * (length - data)

    def _parse(self) -> int:
        at = 0
        while self.is_open and (left := self._filled - at):
            if self._data_left:
                length = min(self._data_left, left)
                self._data_target()[:length] = self._input[at : at + length]
                self._data_left -= length
                self._data_came(length)
            elif self._padding:
                length = min(self._padding, left)
                self._padding -= length
            elif left < HEADER.size or not (length := self._parse_frame(at, left - HEADER.size)):
                break
            at += length
        return at

    def _parse_frame(self, at: int, left: int) -> int:
        """Returns how many bytes it took."""
        type, flags, channel, length = unpack_header(self._input, at)
        needed = _RANGE.size if type == Type.DATA else length
        if not 0 <= needed <= min(length, self._frame_limit):
            raise ProtocolError(f"a frame of type {type} claims {length} bytes")
        if left < needed:
            return 0
        payload = bytes(self._input[at + HEADER.size : at + HEADER.size + needed])
        self._padding = -length % 8
        if type == Type.DATA:
            offer, offset = _RANGE.unpack(payload)
            self._data_begins(offer, offset, length - needed)
            self._data_left = length - needed
        else:
            self._receive(Frame(type, flags, channel, payload))
        if self._unsent and self._awaits_data():
            self._flush()  # A grant must not wait for the end of this turn.
        return HEADER.size + needed

    # Writing.

    def _flush_soon(self) -> None:
        if not self._flush_due and not self._awaits_room:
            self._flush_due = True
            self.loop.soon(self._flush)

    def _flush(self) -> None:
        self._flush_due = False
        budget = _TURN_BYTES
        try:
            while self.is_open and budget > 0 and (self._sending or self._refill()):
                sent = self._socket.send(self._sending[0])
                budget -= sent
                self._sending[0] = self._sending[0][sent:]
                if not self._sending[0]:
                    self._sending.popleft()
        except _WOULD_BLOCK:
            budget = 0
        except OSError:
            # Reading finds the cause, after whatever the peer sent before it went.
            self._sending.clear()
            self._parting = True
        if self.is_open and self._awaits_room != (budget <= 0):
            self._awaits_room = budget <= 0
            self.loop.on_writable(self._socket, self._flush if self._awaits_room else None)

    def _refill(self) -> bool:
        if self._unsent:
            self._sending.append(memoryview(self._unsent))
            self._unsent = bytearray()
        elif not self._parting:
            self._sending.extend(filter(None, self._next_data()))
        return bool(self._sending)

    def _beat(self) -> None:
        # Beats are counted, and not time, so that a pause of this process is not blamed on the peer.
        if self._silent_beats * self._beat_seconds >= self._timeout:
            self.end(f"it was silent for {self._timeout:g} s (peer-timeout)")
        else:
            self._silent_beats += 1
            self.send(Type.HEARTBEAT)
            self._beat_timer = self.loop.later(self._beat_seconds, self._beat)
