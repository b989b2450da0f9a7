"""What a publication keeps for one subscriber: the events that it has not been sent, or has not handled."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tidegate._bytes import Attributes, unpack_attributes
from tidegate._decoder import Decoder
from tidegate._errors import FormatError
from tidegate._formats import Bytes
from tidegate._settings import Settings, duration, size
from tidegate._where import Where
from tidegate._where_values import UnevaluableError

_CEILING = 64 << 20
_SMALL_BYTES = 64 << 10
_OBJECT_BYTES = 256


@dataclass(frozen=True)
class Format:
    id: int
    description: bytes
    decoder: Decoder


class Event:
    """An event as it was submitted. All its subscribers share it."""

    def __init__(self, format: Format, attributes: bytes, value: bytes, blocks: list[Bytes]) -> None:
        self.format, self.attributes, self.value, self.blocks = format, attributes, value, blocks
        self.sequence = 0
        self.length = len(attributes) + len(value) + sum(map(len, blocks))
        self.queue_bytes = _OBJECT_BYTES + (self.length if self.length <= _SMALL_BYTES else 0)
        """What it counts against `queue`."""
        self.memory_bytes = self.length if self.length > _SMALL_BYTES else 0
        """What it counts against `memory_send`."""

    @cached_property
    def as_read(self) -> tuple[dict[str, Any], Attributes]:
        """Its fields and attributes, as a subscriber gets them."""
        attributes = unpack_attributes(self.attributes) if self.attributes else {}
        return self.format.decoder.decode(self.value, self.blocks), attributes


class Terms:
    """How one subscriber is served: what it asked for, within what the publication allows."""

    def __init__(self, options: Attributes, settings: Settings) -> None:
        self.name: str = options.get("subscriber", "")
        self.identity: int = options.get("identity", 0)
        self.where: str = options.get("where", "")
        self.on_demand = bool(options.get("on-demand"))
        self.overflow: str = options.get("overflow") or settings.overflow or "block"
        self.lossless = self.overflow == "block"
        self.ceiling = settings.queue or _CEILING
        self.queue = min(size(options.get("queue", 4 << 20)), self.ceiling)
        self.memory = settings.memory_send if self.lossless else settings.memory_send // 8
        self.hold = max(settings.redial_seconds, duration(options.get("redial-timeout", 0)))
        asks = options.get("delivery") == "at-least-once"
        self.resends = self.lossless and (asks or settings.delivery == "at-least-once")
        self.window = {"drop-oldest": self.queue // 2, "latest": 0}.get(self.overflow, self.queue)
        if asks and not self.lossless:
            raise FormatError(
                f"the subscriber asks for at-least-once, but the publication has overflow={self.overflow}"
            )
        if options.get("group"):
            raise FormatError("a publisher in Python serves no groups")
        if options.get("start", "retained") not in ("retained", "latest", "earliest"):
            raise FormatError("a publisher in Python keeps no past events, so `start` cannot name one")
        try:
            self.filter = Where(self.where) if self.where else None
        except ValueError as e:
            raise FormatError(str(e)) from None


class Place:
    """It does no I/O, and the loop's lock guards it."""

    def __init__(self, terms: Terms, after: int) -> None:
        self.terms = terms
        self.pending: deque[Event] = deque()
        self.unhandled: deque[Event] = deque()
        """Those that were sent and would be sent again."""
        self.after = after
        """The sequence after which a new channel begins."""
        self.last_sent = after
        self.dropped = self.evaluated = self.unevaluated = 0
        self.first_error = ""
        self.overflowed = False
        self.offered_bytes = 0
        self._pending_bytes = self._unhandled_bytes = self._memory_bytes = 0

    def has_room(self, event: Event) -> bool:
        if not self.terms.lossless:
            return True
        memory = self._memory_bytes + self.offered_bytes
        fits = not memory or not event.memory_bytes or memory + event.memory_bytes <= self.terms.memory
        return fits and self._pending_bytes < self.terms.queue and self._unhandled_bytes < 2 * self.terms.ceiling

    def add(self, event: Event) -> None:
        if self.terms.filter and not self._matches(self.terms.filter, event):
            return
        self.pending.append(event)
        self._pending_bytes += event.queue_bytes
        self._memory_bytes += event.memory_bytes
        while not self.terms.lossless and len(self.pending) > 1 and self._is_over_full():
            if self.terms.overflow == "disconnect":
                self.overflowed = True
                return
            self.drop_oldest()

    def drop_oldest(self) -> None:
        self._memory_bytes -= self._pop().memory_bytes
        self.dropped += 1

    def take(self) -> Event:
        """Returns the next event, which is being sent."""
        event = self._pop()
        if self.terms.resends:
            self.unhandled.append(event)
            self._unhandled_bytes += event.queue_bytes
        else:
            self._memory_bytes -= event.memory_bytes
            self.after = event.sequence
        return event

    def handled(self, sequence: int) -> None:
        while self.unhandled and self.unhandled[0].sequence <= sequence:
            event = self.unhandled.popleft()
            self._unhandled_bytes -= event.queue_bytes
            self._memory_bytes -= event.memory_bytes
            self.after = event.sequence

    def rewind(self) -> None:
        """Its channel has gone."""
        self.pending.extendleft(reversed(self.unhandled))
        self.unhandled.clear()
        self._pending_bytes += self._unhandled_bytes
        self._unhandled_bytes = self.offered_bytes = 0

    def _pop(self) -> Event:
        self._pending_bytes -= self.pending[0].queue_bytes
        return self.pending.popleft()

    def _is_over_full(self) -> bool:
        behind_newest = self._memory_bytes - self.pending[-1].memory_bytes
        return self._pending_bytes > self.terms.window or behind_newest > self.terms.memory

    def _matches(self, where: Where, event: Event) -> bool:
        try:
            matches = where.test(*event.as_read)
        except UnevaluableError as e:
            self.unevaluated += 1
            self.first_error = self.first_error or str(e)
            return False
        self.evaluated += 1
        return matches
