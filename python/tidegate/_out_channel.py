"""The sending end of a channel: it sends a place's events as credit allows."""

from typing import TYPE_CHECKING

import numpy as np

from tidegate._errors import ProtocolError
from tidegate._frames import (
    AFTER_GAP,
    BODY_CHARGE,
    HEAD_LIMIT,
    OPEN_PULLS_LIMIT,
    REDELIVERED,
    SPILLED,
    Frame,
    Record,
    Type,
    pack_numbers,
)
from tidegate._offers import Body
from tidegate._place import Event, Place

if TYPE_CHECKING:
    from tidegate._subscriber_link import SubscriberLink

_LOSSY_OFFERS = 2
_RECORD_OVERHEAD = 64


class OutChannel:
    """The loop's lock guards it."""

    def __init__(self, link: "SubscriberLink", id: int, request: int, place: Place) -> None:
        self.link, self.id, self.request, self.place = link, id, request, place
        self.accepted = self.end_sent = self.end_received = self.detached = False
        self.last_handled = place.after
        self._closing_flags: int | None = None
        self._trailing_gap = 0
        self._offers: set[int] = set()
        self._spent = self._credit = self._sent = self._finished = 0
        self._drained_sent = False
        self._counts_told = place.evaluated, place.unevaluated

    @property
    def in_hand(self) -> int:
        """How many events were sent, and are not known to be handled."""
        return self._sent - self._finished

    @property
    def waits_for_window(self) -> bool:
        return bool(self._offers) and self.link.peer_is_shut

    def acknowledged(self, credit: int, sequence: int, taken: int, finished: int) -> None:
        if credit > self._spent or not finished <= taken <= self._sent or sequence > self.place.last_sent:
            raise ProtocolError("it acknowledged more than was sent")
        self._credit, self._finished, self.last_handled = credit, finished, sequence
        self.place.handled(sequence)
        self.pump()

    def end_after_events(self, flags: int, gap: int) -> None:
        if self._closing_flags is None:
            self._closing_flags, self._trailing_gap = flags, gap
            self.pump()

    def pump(self) -> None:
        place = self.place
        if self.end_sent:
            return
        while place.pending and self._spent - self._credit < max(1, place.terms.window):
            inline = self._goes_inline(place.pending[0])
            if not inline and len(self._offers) >= (OPEN_PULLS_LIMIT if place.terms.lossless else _LOSSY_OFFERS):
                break
            self._send(place.take(), inline)
        if place.unevaluated >= 2 * self._counts_told[1]:
            self._tell_counts(place.unevaluated > self._counts_told[1])
        if self._closing_flags is None or place.pending:
            return
        if not place.unhandled:
            self.end(self._closing_flags)
        elif not self._drained_sent:
            # The end waits for the last ACK, so that no break can lose that.
            self._drained_sent = True
            if not self._closing_flags:
                self.link.send_numbers(Type.DRAINED, self._trailing_gap, channel=self.id)
            self.ask(place.last_sent)

    def ask(self, sequence: int) -> None:
        """Asks for an ACK as soon as an event is handled."""
        self.link.send_numbers(Type.ASK, sequence, channel=self.id)

    def end(self, flags: int) -> None:
        if not self.end_sent:
            self._tell_counts(self.place.terms.filter is not None)
            self.end_sent = True
            self.link.send_numbers(Type.END, self.place.dropped + self._trailing_gap, flags=flags, channel=self.id)

    def withdraw_offers(self) -> None:
        for id in self._offers:
            self.link.withdraw(id)

    def _tell_counts(self, due: bool) -> None:
        if due:
            place, (evaluated, unevaluated) = self.place, self._counts_told
            news = {"evaluated": place.evaluated - evaluated, "unevaluated": place.unevaluated - unevaluated}
            self.link.send_fields(Type.EVALUATED, self.id, reason=place.first_error, **news)
            self._counts_told = place.evaluated, place.unevaluated

    def _goes_inline(self, event: Event) -> bool:
        if not event.value and not any(map(len, event.blocks)):
            return True
        announces_blocks = self.link.peer_is_scheduled or self.place.terms.on_demand
        return event.length <= self.link.piggyback_limit and not (announces_blocks and any(map(len, event.blocks)))

    def _send(self, event: Event, inline: bool) -> None:
        place, parts, value = self.place, event.blocks, event.value
        flags = REDELIVERED if event.sequence <= place.last_sent else 0
        head_length = len(event.attributes) + len(value) + 8 * len(parts) + _RECORD_OVERHEAD
        if inline:
            value = b"".join((value, *(part.data for part in parts)))
        elif head_length > HEAD_LIMIT or not any(map(len, parts)):
            flags, parts, value = flags | SPILLED, [np.frombuffer(value, np.uint8), *parts], b""
        record = Record(flags, event.format.id, event.sequence, event.attributes, list(map(len, parts)), value).pack()
        gap = pack_numbers(place.dropped) if place.dropped else b""
        frame = Frame(Type.EVENTS, AFTER_GAP if gap else 0, self.id, gap + record)
        place.dropped, place.last_sent = 0, max(place.last_sent, event.sequence)
        self._sent += 1
        self._spent += len(record) if inline else len(record) + BODY_CHARGE
        self.link.describe(event.format)
        if inline:
            self.link.send(Type.EVENTS, frame.payload, frame.flags, self.id)
            return
        pinned = 0 if place.terms.resends else event.memory_bytes

        def responded() -> None:
            self._offers.remove(offer)
            if not self.detached:
                place.offered_bytes -= pinned
                self.pump()

        place.offered_bytes += pinned
        offer: int = self.link.offer(frame.pack(), Body(parts, responded))
        self._offers.add(offer)
