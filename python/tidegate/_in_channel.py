"""The receiving end of a channel: what has come, and what its publisher has been told."""

import heapq
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tidegate._decoder import Decoder
from tidegate._errors import ProtocolError
from tidegate._frames import Record, Type
from tidegate._link import Link
from tidegate._loop import Timer
from tidegate._pulls import Offer, Pull

if TYPE_CHECKING:
    from tidegate._source import Source

_ACK_SECONDS = 0.002


@dataclass(slots=True, eq=False)
class Arrival:
    """One event, from its coming until it is finished. The loop's lock guards it."""

    channel: "InChannel"
    source: "Source"
    record: Record
    decoder: Decoder
    cost: int
    missed: int
    restarted: bool
    offer: Offer | None = None
    pull: Pull | None = None
    """Of all its parts; or if its blocks stay at the publisher, of its spilled value."""
    finished: bool = False
    before: tuple[int, int, bool] = (0, 0, False)
    """Its source's position before it came."""


class InChannel:
    """The loop's lock guards it."""

    def __init__(self, link: Link, id: int, window: int, sequence: int, resends: bool, stored: bool) -> None:
        self.link, self.id, self.window, self.resends, self.stored = link, id, window, resends, stored
        self.last_finished = sequence
        self.end_seen = self.closed = False
        self.open_offers = self.withdrawn = 0
        self._unfinished: deque[Arrival] = deque()
        self._came = self._taken = self._finished = self._spent = self._credit = self._credit_told = 0
        self._asked: list[int] = []
        self._confirmed_end = False
        self._told: tuple[int, ...] = (0, sequence, 0, 0, 0)
        self._timer = Timer()

    def came(self, arrival: Arrival) -> None:
        if self.end_seen or self._spent - self._credit_told >= max(1, self.window):
            raise ProtocolError("it sent an event after the end, or with no credit")
        self._came += 1
        self._spent += arrival.cost

    def take(self, arrival: Arrival) -> None:
        self._taken += 1
        self._credit += arrival.cost
        self._unfinished.append(arrival)
        self._acknowledge_soon()

    def comes_again(self, arrival: Arrival) -> bool:
        """A log sends again what its publisher took back, unless that is acknowledged."""
        return self.stored and self.resends and bool(arrival.offer and arrival.offer.failure)

    def finish(self, arrival: Arrival) -> None:
        arrival.finished = not self.comes_again(arrival)
        if arrival.offer:
            arrival.offer.release()
        while self._unfinished and self._unfinished[0].finished:
            self.last_finished = self._unfinished.popleft().record.sequence
            self._finished += 1
        self._acknowledge_soon()
        if self.end_seen:
            self.review()

    def fail(self, arrival: Arrival, cause: str, reason: str) -> None:
        if not self.closed:
            self.link.send_fields(Type.FAILED, self.id, sequence=arrival.record.sequence, cause=cause, reason=reason)
        self.finish(arrival)

    def ask(self, sequence: int) -> None:
        heapq.heappush(self._asked, sequence)
        self._acknowledge_soon()

    def offer_ended(self) -> None:
        self.open_offers -= 1
        self.review()

    def review(self) -> None:
        """Confirms the end once all has been pulled, and closes once all is finished."""
        if self.end_seen and not self.open_offers and not self.closed:
            if not self._confirmed_end:
                self._confirmed_end = True
                self.link.send(Type.RECEIVED, channel=self.id)
            if self._finished == self._came:
                self.close(self.stored)

    def close(self, keeps_place: bool) -> None:
        if not self.closed:
            self._acknowledge()
            self.closed = True
            self.link.send_fields(Type.CLOSE, self.id, keeps=keeps_place)

    def _acknowledge_soon(self) -> None:
        answers = False
        while self._asked and self._asked[0] <= self.last_finished:
            heapq.heappop(self._asked)
            answers = True
        if answers or 4 * (self._credit - self._credit_told) > self.window:
            self._acknowledge()
        elif not self._timer.is_set:
            self._timer = self.link.loop.later(_ACK_SECONDS, self._acknowledge)

    def _acknowledge(self) -> None:
        totals = self._credit, self.last_finished, self._taken, self._finished, self.withdrawn
        if totals != self._told and not self.closed:
            self._told, self._credit_told = totals, self._credit
            self.link.send_numbers(Type.ACK, *totals, channel=self.id)
