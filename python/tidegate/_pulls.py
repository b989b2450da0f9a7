"""The receiving end of large events: offers, selections of them, and grants under a schedule."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tidegate._errors import PeerLostError, ProtocolError, TidegateError, WithdrawnError
from tidegate._formats import Bytes
from tidegate._frames import CRITICAL, NO_MEMORY, OPEN_PULLS_LIMIT, SCHEDULED, SELECTED, SHUT, Frame, Type
from tidegate._handshake import Opened
from tidegate._link import Link
from tidegate._loop import Loop, Timer
from tidegate._schedule import LARGEST_CHUNK, Pace, Schedule
from tidegate._settings import Settings

_GRANTS_LIMIT = 16
_HOLD_SECONDS = 0.001


class Offer:
    """A body at a publisher, until RESPONSE lets go of it. The loop's lock guards it."""

    def __init__(self, link: "PullingLink", id: int, length: int) -> None:
        self.link, self.id, self.length = link, id, length
        self.failure: TidegateError | None = None
        self.pull: Pull | None = None
        self.selections = 0
        self.wanted = True
        self.on_response: Callable[[], object] = lambda: None

    def release(self) -> None:
        self.wanted = False
        self.link.respond_if_idle(self)


@dataclass(slots=True)
class _Grant:
    length: int
    unfilled: memoryview


class Pull:
    """A body's way into arrays, one for each of its parts. The loop's lock guards it."""

    def __init__(self, lengths: Sequence[int], parts: list[Bytes] | None = None) -> None:
        self.lengths, self.length = lengths, sum(lengths)
        self.parts = parts
        """None until it has its memory."""
        self.reserved = self.granted = self.received = 0
        self.grants: deque[_Grant] = deque()
        self.offer: Offer | None = None
        self.failure: TidegateError | None = None

    @property
    def has_arrived(self) -> bool:
        return self.received == self.length and not self.failure

    @property
    def is_over(self) -> bool:
        return self.received == self.length or self.failure is not None

    def ungranted(self) -> memoryview:
        """Returns the rest of the part in which the next grant begins."""
        at = self.granted
        for part in self.parts or ():
            if at < len(part):
                return part.data[at:]
            at -= len(part)
        raise AssertionError("all is granted")

    def abandon(self) -> None:
        """Nothing more is written to its arrays."""
        if not self.is_over:
            self.failure = WithdrawnError("the pull was given up")
            for grant in self.grants:
                grant.unfilled = memoryview(bytearray(len(grant.unfilled)))
            if self.offer:
                self.offer.release()


class PullScheduler:
    """Shares a subscription's memory and schedule among its links, in turn. The loop's lock guards it."""

    def __init__(self, loop: Loop, schedule: Schedule, settings: Settings) -> None:
        self.schedule = schedule
        self.links: deque[PullingLink] = deque()
        self.memory = settings.memory_receive
        self._loop = loop
        self._reserved = 0
        self._timer = Timer()
        self._due = math.inf

    def release(self, pull: Pull) -> None:
        """The program has taken a pull's memory, or never will."""
        if pull.reserved:
            self._reserved -= pull.reserved
            pull.reserved = 0
            self.grant()

    def grant(self) -> None:
        idle = 0
        while idle < len(self.links):
            self.links.rotate(-1)
            idle = 0 if self._grant_one(self.links[-1]) else idle + 1

    def _grant_one(self, link: "PullingLink") -> bool:
        pull = link.next_pull()
        if not pull or not self._reserve(pull):
            return False
        wall, now = time.time(), time.monotonic()
        wanted = min(len(pull.ungranted()), link.largest_chunk)
        length, wait = self.schedule.admit(wanted, link.pace, wall, now)
        link.tell_window(self.schedule.until_window(wall))
        if length:
            link.grant(pull, length, now)
        elif now + wait < self._due or not self._timer.is_set:
            self._timer.cancel()
            self._due = now + wait
            self._timer = self._loop.later(min(wait, 1), self.grant)  # The wall clock may step meanwhile.
        return length > 0

    def _reserve(self, pull: Pull) -> bool:
        if pull.parts is None and self._reserved + pull.length <= self.memory:
            pull.parts = [np.empty(length, np.uint8) for length in pull.lengths]
            pull.reserved = pull.length
            self._reserved += pull.length
        return pull.parts is not None


class PullingLink(Link):
    """A link on which this end pulls."""

    def __init__(self, loop: Loop, opened: Opened, timeout: float, scheduler: PullScheduler) -> None:
        super().__init__(loop, opened, timeout)
        self.scheduler = scheduler
        self.pace = Pace()
        self._offers: dict[int, Offer] = {}
        self._waiting: deque[Pull] = deque()
        self._unasked: deque[tuple[Offer, Sequence[int], Pull]] = deque()
        self._asked: dict[int, tuple[Offer, Pull]] = {}
        self._last_selection = self._unanswered_hold = 0
        self._held = self._ever_held = self._told_shut = False
        scheduler.links.append(self)
        if scheduler.schedule.is_set:
            self.send_numbers(Type.SCHEDULE, 0, flags=SCHEDULED)

    def pull(self, offer: Offer, pull: Pull) -> None:
        if pull.length != offer.length:
            raise ProtocolError(f"it offered {offer.length} bytes in place of {pull.length}")
        offer.pull, pull.offer = pull, offer
        if pull.failure:
            offer.release()
        else:
            self._waiting.append(pull)
            self.scheduler.grant()

    def select(self, offer: Offer, ranges: Sequence[int], target: Bytes) -> Pull:
        """Pulls ranges of a body, given as in SELECT."""
        pull = Pull([len(target)], [target])
        self._unasked.append((offer, ranges, pull))
        self._ask()
        return pull

    def respond_if_idle(self, offer: Offer) -> None:
        busy = offer.wanted or offer.selections or (offer.pull and offer.pull.grants)
        if not busy and offer.id in self._offers:
            del self._offers[offer.id]
            offer.pull = None
            self.send_numbers(Type.RESPONSE, offer.id)
            offer.on_response()

    # For the scheduler.

    @property
    def largest_chunk(self) -> int:
        """A peer that holds pulls waits for those in flight, so its chunks are kept short."""
        return max(16 << 10, int(self.pace.speed * _HOLD_SECONDS)) if self._ever_held else LARGEST_CHUNK

    def next_pull(self) -> Pull | None:
        while self._waiting and (self._waiting[0].failure or self._waiting[0].granted == self._waiting[0].length):
            self._waiting.popleft()
        if not self._waiting:
            self.tell_window(0)
        elif not self._held and self.pace.in_flight < 2 * self.largest_chunk:
            return self._waiting[0] if len(self._waiting[0].grants) < _GRANTS_LIMIT else None
        return None

    def grant(self, pull: Pull, length: int, now: float) -> None:
        assert pull.offer
        pull.grants.append(_Grant(length, pull.ungranted()[:length]))
        self.send_numbers(Type.GRANT, pull.offer.id, pull.granted, length, flags=CRITICAL)
        pull.granted += length
        self.pace.granted(length, now)

    def tell_window(self, opens_in: float) -> None:
        """The publisher's timeouts stand still while its events wait for a window."""
        if self._told_shut != (opens_in > 0):
            self._told_shut = opens_in > 0
            self.send_numbers(Type.SCHEDULE, int(opens_in * 1e9), flags=SCHEDULED | (SHUT if opens_in else 0))

    # From the peer.

    def _announced(self, head: bytes, offer: Offer) -> None:
        raise NotImplementedError

    def _receive(self, frame: Frame) -> None:
        match frame.type:
            case Type.REQUEST:
                self._requested(frame)
            case Type.CANCEL:
                if offer := self._offers.get(frame.number()):
                    self._fail(offer, WithdrawnError(f"{self.who} has taken it back"))
                    self._chunks_ended()
            case Type.DENY:
                cause = "has no memory for the selection" if frame.flags & NO_MEMORY else "has taken it back"
                kind = TidegateError if frame.flags & NO_MEMORY else WithdrawnError
                self._asked[frame.number()][1].failure = kind(f"{self.who} {cause}")
                self._selection_over(frame.number())
            case Type.HOLD:
                self._unanswered_hold = frame.number()
                self._held = self._unanswered_hold != 0
                self._ever_held = True
                self._chunks_ended()
            case _:
                super()._receive(frame)

    def _requested(self, frame: Frame) -> None:
        id, length, head_length = frame.numbers(3)
        if length <= 0 or id in self._offers:
            raise ProtocolError(f"its offer {id}, of {length} bytes, is empty or a repeat")
        offer = self._offers[id] = Offer(self, id, length)
        if frame.flags & SELECTED:
            number = frame.numbers(4)[3]
            offer.on_response = lambda: self._selection_over(number)
            self.pull(offer, self._asked[number][1])
        else:
            self._announced(frame.payload[24 : 24 + head_length], offer)

    def _ask(self) -> None:
        while self._unasked and len(self._asked) < OPEN_PULLS_LIMIT:
            offer, ranges, pull = self._unasked.popleft()
            if pull.failure or not offer.wanted:
                pull.failure = pull.failure or offer.failure or WithdrawnError("its event is closed")
            else:
                self._last_selection += 1
                self._asked[self._last_selection] = offer, pull
                offer.selections += 1
                self.send_numbers(Type.SELECT, offer.id, self._last_selection, *ranges)

    def _selection_over(self, number: int) -> None:
        offer, _ = self._asked.pop(number)
        offer.selections -= 1
        self.respond_if_idle(offer)
        self._ask()

    def _fail(self, offer: Offer, failure: TidegateError) -> None:
        offer.failure = offer.failure or failure
        if pull := offer.pull:
            pull.failure = pull.failure or failure
            self.pace.in_flight -= sum(grant.length for grant in pull.grants)
            pull.grants.clear()
            pull.parts = []
            self.scheduler.release(pull)
        offer.release()

    def _ended(self, reason: str) -> None:
        self.scheduler.links.remove(self)
        lost = PeerLostError(f"lost {self.who}: {reason}")
        for _, pull in self._asked.values():
            pull.failure = pull.failure or lost
        for offer in list(self._offers.values()):
            self._fail(offer, lost)
        self._asked.clear()
        self._ask()

    def _awaits_data(self) -> bool:
        return self.pace.in_flight > 0

    def _data_begins(self, offer: int, offset: int, length: int) -> None:
        pull = self._offers[offer].pull
        if not pull or not pull.grants or offset != pull.received or not 0 < length <= len(pull.grants[0].unfilled):
            raise ProtocolError("it sent data that was not granted")
        self._filling = pull

    def _data_target(self) -> memoryview:
        return self._filling.grants[0].unfilled

    def _data_came(self, length: int) -> None:
        pull = self._filling
        grant = pull.grants[0]
        grant.unfilled = grant.unfilled[length:]
        pull.received += length
        if not grant.unfilled:
            del self._filling
            pull.grants.popleft()
            self.pace.arrived(grant.length, time.monotonic())
            if pull.is_over and pull.offer:
                pull.offer.release()
            self._chunks_ended()

    def _chunks_ended(self) -> None:
        if self._unanswered_hold and not self.pace.in_flight:
            self.send_numbers(Type.HELD, self._unanswered_hold)
            self._unanswered_hold = 0
        self.scheduler.grant()
