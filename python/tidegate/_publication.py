"""Publications: what a program submits events to."""

import time
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any

from tidegate._bytes import pack_attributes
from tidegate._contacts import ContactText, Folder, parse_contact
from tidegate._decoder import Decoder
from tidegate._encoder import Encoded, encode
from tidegate._endpoint import Endpoint
from tidegate._errors import ClosedError, DeadlineError, FormatError, ProtocolError
from tidegate._frames import LEFT
from tidegate._place import Event, Format
from tidegate._settings import read_settings
from tidegate._subscribers import Dialled, Subscriber, Subscribers

_ATTRIBUTES_LIMIT = 8 << 10
_FORMATS_LIMIT = 1 << 16
_FORMATS_BYTES = 64 << 20
_GRACE_SECONDS = 2
"""How long closing waits for lossy subscribers, and for any after Ctrl-C."""


class Publication:
    """A stream that this process publishes. Any thread may use it."""

    def __init__(self, stream: str, contacts: Sequence[ContactText], keywords: dict[str, object]) -> None:
        self._settings = read_settings("publication", keywords)
        self._formats: dict[bytes, Format] = {}
        self._formats_bytes = 0
        self._closing = False
        self._awaited = [0, *(count for name, count in self._settings.wait_for if name in ("", stream))][-1]
        self._endpoint = Endpoint(stream, self._settings, self.close)
        self._loop = self._endpoint.loop
        self._subscribers = Subscribers(self._endpoint)
        try:
            if not contacts or keywords.get("address") or keywords.get("contact_file"):
                self._subscribers.listen()
            for contact in contacts:
                self.connect(contact)
        except BaseException:
            self._close(0)
            raise

    @property
    def contact(self) -> str:
        """The contact string of a publication that listens."""
        return self._endpoint.contact

    @property
    def subscribers(self) -> int:
        """How many subscribers there are now."""
        with self._loop.lock:
            return sum(bool(it.channel and it.channel.accepted) for it in self._subscribers.all.values())

    def connect(self, contact: ContactText) -> None:
        """Dials a subscriber that listens, and returns once it gets every later event."""
        parsed = parse_contact(contact)
        if isinstance(parsed, Folder):
            raise ValueError(f"{contact} is a folder, which only a subscription can follow")
        with self._loop.lock:
            self._check_open()
            dialled = self._subscribers.dialled.get(parsed)
            if not dialled or dialled.failure:
                dialled = self._subscribers.dialled[parsed] = Dialled(self._subscribers, parsed)
            seconds = self._settings.connect_timeout
            if not self._loop.wait(lambda: dialled.accepted or dialled.failure, seconds):
                waited = f"within {seconds:g} s (connect_timeout)"
                dialled.stop(DeadlineError(f"could not connect to {parsed} {waited}: {dialled.obstacle}"))
            if dialled.failure and not dialled.accepted:
                raise dialled.failure
            self._subscribers.absence = None

    def await_subscribers(self, count: int = 1, timeout: float | None = None) -> None:
        """Waits until there are so many subscribers. They get every later event."""
        subscribers = self._subscribers
        with self._loop.lock:
            came = self._loop.wait(lambda: self.subscribers >= count or self._closing, timeout)
            self._check_open()
            if not came:
                cause = f"; {subscribers.refusal}" if subscribers.refusal else ""
                has = f"stream {self._endpoint.stream} has {self.subscribers} of {count} subscribers"
                raise DeadlineError(f"{has} after {timeout} s{cause}")
            if count >= self._awaited:
                self._awaited = 0

    def submit(self, event: Mapping[str, Any], attributes: Mapping[str, Any] | None = None) -> int:
        """Sends a copy of an event, and returns its sequence. It waits while a lossless subscriber has no room."""
        encoded = encode(event)
        return self._submit(encoded._replace(blocks=[block.copy() for block in encoded.blocks]), attributes)

    def await_handled(self, sequence: int | None = None, timeout: float | None = None) -> None:
        """Waits until every lossless subscriber has handled the events up to one, or all so far; or raises why not."""
        subscribers = self._subscribers
        with self._loop.lock:
            last = subscribers.sequence if sequence is None else sequence

            def lags(subscriber: Subscriber) -> bool:
                pending, channel = subscriber.place.pending, subscriber.channel
                unsent = pending and pending[0].sequence <= last
                return bool(unsent or (channel and channel.in_hand and channel.last_handled < last))

            for subscriber in filter(lags, subscribers.all.values()):
                if subscriber.channel:
                    subscriber.channel.ask(last)
            late = self._await_lossless(lags, timeout, lambda: subscribers.failures)
            if subscribers.failures:
                raise subscribers.failures.popleft()
            self._endpoint.check_open()
            if late:
                raise DeadlineError(f"{late.who} has not handled event {last} after {timeout} s")

    def end(self) -> None:
        """Tells the subscribers that no event follows. It waits only for those of `wait_for`."""
        self._await_first_subscribers()
        with self._loop.lock:
            self._check_open()
            self._subscribers.end(0)

    def close(self) -> None:
        """Waits until the subscribers have everything, and raises if they do not, or one has failed.

        Unless `end` came first, they then see a publisher that left.
        """
        self._close(self._settings.close_timeout)

    def __enter__(self) -> "Publication":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        """Ends the stream, unless the block raised, and closes."""
        if not error and not self._closing:
            self.end()
        self._close(_GRACE_SECONDS if isinstance(error, KeyboardInterrupt) else self._settings.close_timeout)

    def _await_first_subscribers(self) -> None:
        if self._awaited:
            self.await_subscribers(self._awaited, self._settings.connect_timeout)

    def _submit(self, encoded: Encoded, attributes: Mapping[str, Any] | None) -> int:
        self._await_first_subscribers()
        packed = pack_attributes(attributes) if attributes else b""
        if len(packed) > _ATTRIBUTES_LIMIT:
            raise ValueError(f"an event's attributes may take 8 KiB, and these take {len(packed)} bytes")
        subscribers = self._subscribers
        with self._loop.lock:
            event = Event(self._format(encoded.format), packed, encoded.value, encoded.blocks)
            seconds = self._settings.submit_timeout
            late = self._await_lossless(lambda it: not it.place.has_room(event), seconds, lambda: self._closing)
            self._check_open()
            if subscribers.end_flags is not None:
                raise ClosedError(f"stream {self._endpoint.stream} has ended")
            if late:
                raise DeadlineError(f"{late.who} has had no room for {seconds:g} s (submit_timeout)")
            if absence := subscribers.absence:
                if any(it.dialled and it.place.terms.lossless for it in subscribers.all.values()):
                    subscribers.absence = None
                raise absence.with_traceback(None)
            subscribers.add(event)
            return event.sequence

    def _report_gap(self, count: int) -> None:
        with self._loop.lock:
            self._subscribers.trailing_gap += count

    def _format(self, description: bytes) -> Format:
        if description not in self._formats:
            if len(self._formats) == _FORMATS_LIMIT or self._formats_bytes + len(description) > _FORMATS_BYTES:
                raise FormatError(f"after {len(self._formats)} shapes of event, no more can be sent; use fixed keys")
            try:
                self._formats[description] = Format(len(self._formats) + 1, description, Decoder(description))
            except ProtocolError as e:
                raise FormatError(f"the event cannot be sent: {e}") from None
            self._formats_bytes += len(description)
        return self._formats[description]

    def _check_open(self) -> None:
        if self._closing:
            raise ClosedError(f"the publication of stream {self._endpoint.stream} is closed")

    def _await_lossless(
        self, lags: Callable[[Subscriber], object], seconds: float | None, stop: Callable[[], object]
    ) -> Subscriber | None:
        """Returns one that still lags when the time is up. Time stands still while that one waits for its window."""

        def late() -> Subscriber | None:
            return next((it for it in self._subscribers.all.values() if it.place.terms.lossless and lags(it)), None)

        def is_shut() -> bool:
            return bool((one := late()) and one.channel and one.channel.waits_for_window)

        while (one := late()) and not stop() and (seconds is None or seconds > 0):
            shut, began = is_shut(), time.monotonic()
            self._loop.wait(lambda: not late() or stop() or is_shut() != shut, None if shut else seconds)  # noqa: B023
            if seconds is not None and not shut:
                seconds -= time.monotonic() - began
        return one

    def _close(self, seconds: float) -> None:
        subscribers = self._subscribers

        def lacks_some(subscriber: Subscriber) -> bool:
            return not subscriber.channel.end_received if subscriber.channel else subscriber.owed > 0

        with self._loop.lock:
            if self._closing:
                return
            self._closing = True
        try:
            with self._loop.lock:
                subscribers.end(LEFT)
                self._await_lossless(lacks_some, seconds, lambda: False)
                lossy = [it for it in subscribers.all.values() if not it.place.terms.lossless]
                self._loop.wait(
                    lambda: not any(it.channel and lacks_some(it) for it in lossy), min(seconds, _GRACE_SECONDS)
                )
        finally:
            with self._loop.lock:
                self._endpoint.closed = True
                subscribers.abort(f"within {seconds:g} s (close_timeout)")
            self._endpoint.shut_down()
        if subscribers.failures:
            raise subscribers.failures.popleft()


def publish(stream: str, *contacts: ContactText, **settings: object) -> Publication:
    """Publishes a stream, to the subscribers that listen at these contacts; or with none, to those that dial.

    Settings are Tidegate's attributes, with `_` for each `-` and `.`, as in `contact_file="run/sim.contact"`.
    """
    return Publication(stream, contacts, settings)
