"""Subscriptions: what a program takes events from."""

import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import TracebackType
from typing import Any, NamedTuple

import numpy as np

from tidegate._bytes import unpack_attributes
from tidegate._contacts import ContactText, Folder, parse_contact
from tidegate._endpoint import Endpoint
from tidegate._errors import DeadlineError, FormatError, ProtocolError, TidegateError, WithdrawnError, log, printable
from tidegate._frames import REDELIVERED, SPILLED
from tidegate._in_channel import Arrival
from tidegate._pulls import Offer, PullScheduler
from tidegate._requests import Request, Requests
from tidegate._schedule import Schedule
from tidegate._settings import read_settings
from tidegate._source import Source
from tidegate._where import Where

_FOLDER_SECONDS = 2
_UNREADABLE = (ProtocolError, struct.error, ValueError, OverflowError, RecursionError)


@dataclass(frozen=True)
class EventInfo:
    """What is known of an event, beside its fields."""

    publisher: str
    sequence: int
    attributes: dict[str, Any]
    missed: int
    """How many of this publisher's events were lost just before it."""
    restarted: bool
    """Whether its publisher was restarted before it, so that an unknown number was lost."""
    redelivered: bool


class NoEventError(DeadlineError):
    """The timeout of `next` has passed."""


class RemoteBlock(NamedTuple):
    """A block that has stayed at its publisher."""

    offer: Offer
    offset: int
    length: int


class Receipt:
    """The duty to finish an event. Any thread may, and only the first call counts."""

    def __init__(self, arrival: Arrival) -> None:
        self._arrival = arrival

    def done(self) -> None:
        """Counts the event as handled."""
        with self._arrival.channel.link.loop.lock:
            if not self._arrival.finished:
                self._arrival.channel.finish(self._arrival)

    def fail(self, cause: object) -> None:
        """Tells the publisher that the event has failed for good. It does not come again."""
        reason = printable(cause)
        with self._arrival.channel.link.loop.lock:
            if not self._arrival.finished:
                self._arrival.channel.fail(self._arrival, "handler", reason)


class Subscription:
    """The events of a stream, as dicts. One thread at a time takes them, and any may close it."""

    _on_demand = False

    def __init__(
        self, stream: str, contacts: Sequence[ContactText], where: str, publishers: int, keywords: dict[str, object]
    ) -> None:
        settings = read_settings("subscription", keywords)
        schedule = Schedule(settings)
        parsed = list(dict.fromkeys(map(parse_contact, contacts)))
        if where:
            Where(where)
        self._publishers = publishers
        self._asked_for_gaps = settings.overflow in ("drop-oldest", "latest")
        self._busy: dict[Source, None] = {}
        """The sources that may have something to take, in the order of their turns."""
        self._unread: Arrival | None = None
        """It is taken, and an interrupt may have kept it from being decoded."""
        self._in_hand: Arrival | None = None
        self._last: Arrival | None = None
        self._endpoint = Endpoint(stream, settings, self.close)
        self._loop = self._endpoint.loop
        self._scheduler = PullScheduler(self._loop, schedule, settings)
        self._requests = Requests(self._endpoint, self._scheduler, where, self._on_demand, self._busy.setdefault)
        try:
            if not parsed or keywords.get("address") or keywords.get("contact_file"):
                self._requests.listen()
            with self._loop.lock:
                named = [Request(self._requests, it) for it in parsed if not isinstance(it, Folder)]
                for request in named:
                    request.dial()
            for folder in (it for it in parsed if isinstance(it, Folder)):
                self._requests.follow(folder.path)
            self._await_answers(named, len(named) == len(parsed))
        except BaseException:
            self.close()
            raise

    @property
    def contact(self) -> str:
        """The contact string of a subscription that listens."""
        return self._endpoint.contact

    @property
    def info(self) -> EventInfo:
        """What is known of the event that was taken last."""
        if not (last := self._last):
            raise TidegateError("no event has been taken")
        record = last.record
        attributes = unpack_attributes(record.attributes) if record.attributes else {}
        redelivered = bool(record.flags & REDELIVERED)
        return EventInfo(last.channel.link.name, record.sequence, attributes, last.missed, last.restarted, redelivered)

    @property
    def is_delivered(self) -> bool:
        """Whether the stream's last event has been taken. An at-least-once stream ends only after its receipts."""
        with self._loop.lock:
            return self._holds_for_all(lambda source: (source.over or source.drained) and not source.queue)

    def next(self, timeout: float | None = None) -> dict[str, Any] | None:
        """Counts the last event as handled, and returns the next, or None at the stream's end.

        It raises DeadlineError if none comes in time, and each other failure in its place among the events. It may be
        called again after either.
        """
        with self._loop.lock:
            self.acknowledge()
            arrival = self._unread or self._take()
            if not arrival and self._loop.wait(self._has_news, timeout):
                arrival = self._take()
            if not arrival:
                self._require_end(timeout)
                return None
        return self._read(arrival)

    def acknowledge(self) -> None:
        """Counts the last event as handled, without taking another."""
        with self._loop.lock:
            self._endpoint.check_open()
            if arrival := self._in_hand:
                self._in_hand = None
                arrival.channel.finish(arrival)

    def defer(self) -> Receipt:
        """Returns a receipt for the last event, which is then handled only when that is done."""
        with self._loop.lock:
            arrival, self._in_hand = self._in_hand, None
        if not arrival:
            raise TidegateError("there is no event in hand to defer")
        return Receipt(arrival)

    def close(self) -> None:
        """Leaves. An event that is in hand stays unhandled, and an at-least-once subscriber's place is kept."""
        self._leave(keeps_place=True)

    def unsubscribe(self) -> None:
        """Leaves, and gives up its place."""
        self._leave(keeps_place=False)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.next, None)

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def _leave(self, keeps_place: bool) -> None:
        with self._loop.lock:
            if self._endpoint.closed:
                return
            self._endpoint.closed = True
            self._requests.close(keeps_place)
        self._endpoint.shut_down()

    def _await_answers(self, named: list[Request], only_named: bool) -> None:
        self._loop.wait(lambda: all(request.answered for request in named), None)
        if named and only_named and all(it.source.failure and not it.source.channel for it in named):
            raise named[0].source.failure or AssertionError
        self._loop.wait(lambda: all(it.answered for it in self._requests.all if it.contact), _FOLDER_SECONDS)

    def _has_news(self) -> bool:
        return self._endpoint.closed or any(map(self._is_ready, list(self._busy))) or self._is_over()

    def _is_over(self) -> bool:
        return not self._busy and self._holds_for_all(lambda source: source.over)

    def _holds_for_all(self, condition: Callable[[Source], bool]) -> bool:
        """Returns whether enough publishers have come, and the condition holds for each."""
        sources = [request.source for request in self._requests.all if request.source.expected]
        return sum(not it.overtaken for it in sources) >= self._publishers and all(map(condition, sources))

    def _is_ready(self, source: Source) -> bool:
        """Passes over the events that were withdrawn, and returns whether the source then has something to take."""
        while source.queue and isinstance(first := source.queue[0], Arrival) and first.offer:
            if not isinstance(first.offer.failure or (first.pull and first.pull.failure), WithdrawnError):
                return not first.pull or first.pull.is_over
            source.queue.popleft()
            source.skipped += first.missed + (not first.channel.comes_again(first))
            source.skipped_restart |= first.restarted
            first.channel.take(first)
            first.channel.withdrawn += 1
            first.channel.finish(first)
        if source.skipped and source.over and not (source.queue and isinstance(source.queue[0], Arrival)):
            about = f"the last {source.skipped} events of stream {source.stream}"
            source.queue.appendleft(TidegateError(f"a publisher took back {about}"))
            source.skipped = 0
        if not source.queue:
            del self._busy[source]
        return bool(source.queue)

    def _take(self) -> Arrival | None:
        self._endpoint.check_open()
        source = next(filter(self._is_ready, list(self._busy)), None)
        if not source:
            return None
        self._busy[source] = self._busy.pop(source)
        item = source.queue.popleft()
        if isinstance(item, TidegateError):
            raise item
        item.missed += source.skipped + source.unreadable
        item.restarted |= source.skipped_restart
        source.skipped, source.unreadable, source.skipped_restart = 0, 0, False
        self._unread = item
        item.channel.take(item)
        if item.pull:
            self._scheduler.release(item.pull)
        return item

    def _require_end(self, timeout: float | None) -> None:
        if not self._is_over():
            causes = "".join(f"; {it.loss or it.hint}" for it in self._requests.all if it.loss or it.hint)
            raise NoEventError(f"no event of stream {self._endpoint.stream} came within {timeout} s{causes[:2000]}")
        failures = [request.source.failure for request in self._requests.all if request.source.expected]
        if all(failures) and failures:
            raise failures[-1] or AssertionError

    def _read(self, arrival: Arrival) -> dict[str, Any]:
        about = f"event {arrival.record.sequence} of stream {self._endpoint.stream} from {arrival.channel.link.who}"
        if arrival.restarted or (arrival.missed and not self._asked_for_gaps):
            restart = "a restart, and " if arrival.restarted else ""
            log.warning("%s comes after %s%d missed events", about, restart, arrival.missed)
        failure = arrival.pull and arrival.pull.failure
        try:
            if not failure:
                event = arrival.decoder.decode(*_parts(arrival))
                if arrival.pull:
                    arrival.pull.parts = []
                self._in_hand, self._last, self._unread = arrival, arrival, None
                return event
        except _UNREADABLE as e:
            failure = FormatError(f"cannot read {about}: {e}")
        with self._loop.lock:
            self._unread = None
            arrival.source.unreadable = 1 + arrival.missed
            arrival.source.skipped_restart = arrival.restarted
            arrival.channel.fail(arrival, "format" if isinstance(failure, FormatError) else "other", printable(failure))
        raise failure


def _parts(arrival: Arrival) -> tuple[bytes | memoryview, Sequence[object]]:
    """Returns an event's value and its blocks."""
    record, offer, pull = arrival.record, arrival.offer, arrival.pull
    if not record.lengths:
        return record.rest, ()
    value = record.rest
    parts: list[Any] = list(pull.parts or ()) if pull else []
    starts = itertools.accumulate(record.lengths, initial=0 if offer else len(value) - sum(record.lengths))
    for start, length in list(zip(starts, record.lengths, strict=False))[len(parts) :]:
        if offer:
            parts.append(RemoteBlock(offer, start, length))
        else:
            parts.append(np.frombuffer(record.rest, np.uint8, length, start).copy())
            value = value[:start]
    return (parts[0].data, parts[1:]) if record.flags & SPILLED else (value, parts)


def subscribe(
    stream: str, *contacts: ContactText, where: str = "", publishers: int = 1, **settings: object
) -> Subscription:
    """Subscribes to a stream, and returns once the publishers at these contacts have answered.

    A contact is an address, a contact string, a contact file, or a folder of those. With none, it listens for
    publishers that dial. The stream ends once all publishers so far have ended it, and at least `publishers` have.
    Settings are Tidegate's attributes, with `_` for each `-` and `.`, as in `pull_period="1s"`.
    """
    return Subscription(stream, contacts, where, publishers, settings)
