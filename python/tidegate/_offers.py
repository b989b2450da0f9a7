"""The sending end of large events: offers, the selections asked of them, and the data that is granted."""

import bisect
import itertools
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tidegate._errors import ProtocolError
from tidegate._formats import Bytes
from tidegate._frames import (
    CRITICAL,
    DECLINED,
    OPEN_PULLS_LIMIT,
    SCHEDULED,
    SELECTED,
    SHUT,
    Frame,
    Type,
    pack_header,
    pack_numbers,
    padding,
)
from tidegate._handshake import Opened
from tidegate._link import Link
from tidegate._loop import Action, Loop

_DATA_BYTES = 512 << 10


class Body:
    """Arrays that are offered, one after another. The loop's lock guards it."""

    def __init__(self, parts: Sequence[Bytes], on_response: Action) -> None:
        self.parts = [part for part in parts if part.size]
        self.starts = list(itertools.accumulate((part.size for part in self.parts), initial=0))
        self.on_response = on_response
        self.selections: set[int] = set()
        self.withdrawn = False

    def piece(self, offset: int, most: int) -> memoryview:
        index = bisect.bisect(self.starts, offset) - 1
        # A selection is packed only here, so that one which waits for a window takes no memory.
        part = self.parts[index] = np.ascontiguousarray(self.parts[index]).reshape(-1)
        return part.data[offset - self.starts[index] :][:most]

    def view(self, offset: int, run: int, *repeats: int) -> Bytes:
        """Returns ranges of it, given as in SELECT."""
        counts, strides = (run, *repeats[::2]), (1, *repeats[1::2])
        end = offset + 1
        for count, stride in zip(counts, strides, strict=True):
            if count < 1 or (count > 1 and stride < end - offset):
                raise ProtocolError("it selected ranges that are empty or overlap")
            end += (count - 1) * stride
        if offset < 0 or end > self.starts[-1]:
            raise ProtocolError(f"it selected bytes {offset} to {end} of {self.starts[-1]}")
        index = bisect.bisect(self.starts, offset) - 1
        whole = self.parts[index] if end <= self.starts[index + 1] else np.concatenate(self.parts[index:])
        return as_strided(whole[offset - self.starts[index] :], counts[::-1], strides[::-1])


class OfferingLink(Link):
    """A link from which the peer pulls."""

    def __init__(self, loop: Loop, opened: Opened, timeout: float) -> None:
        super().__init__(loop, opened, timeout)
        self.peer_is_scheduled = self.peer_is_shut = False
        self._bodies: dict[int, Body] = {}
        self._granted: deque[tuple[int, int, int]] = deque()
        self._last_id = self._selections = 0

    def offer(self, head: bytes, body: Body, flags: int = 0) -> int:
        self._last_id += 1
        self._bodies[self._last_id] = body
        self.send(Type.REQUEST, pack_numbers(self._last_id, body.starts[-1], len(head)) + head, flags)
        return self._last_id

    def withdraw(self, id: int, flags: int = 0) -> None:
        body = self._bodies[id]
        if not body.withdrawn:
            body.withdrawn, body.parts = True, []
            self.send_numbers(Type.CANCEL, id, flags=flags)
            for selection in body.selections:
                self.withdraw(selection)

    def _receive(self, frame: Frame) -> None:
        match frame.type:
            case Type.GRANT:
                id, offset, length = frame.numbers(3)
                if not 0 <= offset < offset + length <= self._bodies[id].starts[-1]:
                    raise ProtocolError(f"it granted {length} bytes from {offset}, which offer {id} lacks")
                self._granted.append((id, offset, length))
                self._flush_soon()
            case Type.RESPONSE:
                self._bodies.pop(frame.number()).on_response()
            case Type.DECLINE:
                self.withdraw(frame.number(), DECLINED)
            case Type.SELECT:
                self._select(*frame.numbers(len(frame.payload) // 8))
            case Type.SCHEDULE:
                self.peer_is_scheduled, self.peer_is_shut = bool(frame.flags & SCHEDULED), bool(frame.flags & SHUT)
            case _:
                super()._receive(frame)

    def _select(self, id: int, number: int, *ranges: int) -> None:
        whole, own_id = self._bodies[id], self._last_id + 1

        def over() -> None:
            whole.selections.remove(own_id)
            self._selections -= 1

        if self._selections >= OPEN_PULLS_LIMIT:
            raise ProtocolError(f"it has more than {OPEN_PULLS_LIMIT} selections open")
        if whole.withdrawn:
            self.send_numbers(Type.DENY, number)
        else:
            whole.selections.add(self.offer(pack_numbers(number), Body([whole.view(*ranges)], over), SELECTED))
            self._selections += 1

    def _next_data(self) -> list[memoryview]:
        while self._granted:
            id, offset, length = self._granted.popleft()
            if (body := self._bodies.get(id)) and not body.withdrawn:
                data = body.piece(offset, min(length, _DATA_BYTES))
                if len(data) < length:
                    self._granted.appendleft((id, offset + len(data), length - len(data)))
                head = pack_header(Type.DATA, CRITICAL, 0, 16 + len(data)) + pack_numbers(id, offset)
                return [memoryview(head), data, memoryview(padding(len(data)))]
        return []

    def _ended(self, reason: str) -> None:
        self._bodies.clear()
        self.peer_is_shut = False
