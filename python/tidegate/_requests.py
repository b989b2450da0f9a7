"""A subscription's standing requests: to publishers that it names, finds in a folder, or is dialled by."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from tidegate._bytes import Attributes
from tidegate._contacts import Contact
from tidegate._dial import Dial
from tidegate._endpoint import Endpoint, new_identity
from tidegate._errors import DeadlineError, PeerLostError, TidegateError, log
from tidegate._handshake import Opened
from tidegate._in_channel import Arrival, InChannel
from tidegate._loop import Timer
from tidegate._publisher_link import PublisherLink
from tidegate._pulls import PullScheduler
from tidegate._source import Source

_HINT_SECONDS = 3
_LOOK_SECONDS = 0.2


class Request:
    """The wish for one publisher's stream, which outlasts its connections. The loop's lock guards it."""

    def __init__(self, owner: "Requests", contact: Contact | None, found: bool = False, awaited: bool = False) -> None:
        self.source = Source(owner.endpoint.stream, owner.has_work)
        self.contact = contact
        """None if its publisher dials."""
        self.answered = False
        self.hint = ""
        """What the publisher has, while it lacks this stream."""
        self.loss = ""
        """What was lost, while its return is awaited."""
        self._owner, self._endpoint, self._found, self._awaited = owner, owner.endpoint, found, awaited
        self._identity = new_identity() if contact else owner.identity
        self._link: PublisherLink | None = None
        self._dial: Dial | None = None
        self._expiry = Timer()
        self._refused = False
        if contact and not found:
            self.source.expected = True
            self._expiry = self._endpoint.loop.later(self._endpoint.settings.connect_timeout, self._give_up)
        owner.all.append(self)

    @property
    def is_lost(self) -> bool:
        return bool(self.loss) or isinstance(self.source.failure, PeerLostError)

    def options(self) -> Attributes:
        options = self._owner.options | {"identity": self._identity, "awaited": self._awaited}
        if self.source.channel and self._endpoint.settings.start.isdigit():
            options["start"] = "retained"  # A sequence means nothing to a publisher after the first.
        return options

    def dial(self) -> None:
        if self.contact and not (self._link or self._dial or self._refused or self._endpoint.closed):
            self._dial = self._endpoint.dial(self.contact, self._connected, None if self.answered else self._refuse)

    def file_has_gone(self) -> None:
        self._refused = False
        if not self.loss:
            self._stop_dialling()

    def send(self, link: PublisherLink, advert: int) -> None:
        former, self._link = self._link, link
        if former and former is not link:
            former.end("it came back on a new connection")
            self._forget_lost_bodies()
        link.subscribe(self, advert)

    def close(self, keeps_place: bool) -> None:
        self._expiry.cancel()
        self._stop_dialling()
        if self._link:
            self._link.unsubscribe(self, keeps_place and not self.source.over)

    def finish(self, failure: TidegateError | None) -> None:
        self.answered, self.loss = True, ""
        self._expiry.cancel()
        self._stop_dialling()
        self.source.finish(failure)
        if self._link and not self._found:
            self._link.unsubscribe(self, False)

    # From its link.

    def subscribed(self, hint: str, lost: str) -> None:
        self.answered, self.hint = True, hint
        if not self.source.channel:
            self.loss = ""
            self._expiry.cancel()
        if lost:
            (self.finish if hint else self.source.put)(PeerLostError(lost))
        elif hint and not self._found:
            self._endpoint.loop.later(_HINT_SECONDS, self._warn_of_absence)

    def opened(self, channel: InChannel, fields: Attributes) -> None:
        self.hint = self.loss = ""
        self._expiry.cancel()
        is_new = not self.source.is_at(fields)
        self.source.opened(channel, fields, self._awaited, bool(self._endpoint.settings.subscriber))
        if is_new and self.source.name:
            former = self._owner.newest.get(self.source.name)
            self._owner.newest[self.source.name] = self.source
            if former and former is not self.source and former.name == self.source.name and fields.get("resumes"):
                former.overtaken = True

    def ended(self, channel: InChannel, flags: int, missed: int, broken: str) -> None:
        if channel is not self.source.channel:
            return
        failure = self.source.ended(f"publisher {channel.link.who}", flags, missed, broken)
        if isinstance(failure, PeerLostError) and (channel.stored or (self.source.name and not self.contact)):
            self._await_return(str(failure))
        else:
            self.finish(failure)

    def lost(self, link: PublisherLink, reason: str) -> None:
        if link is not self._link or self._endpoint.closed:
            return
        self._link = None
        self._forget_lost_bodies()
        channel = self.source.channel
        loss = f"lost publisher {link.who} of stream {self.source.stream}: {reason}"
        if self.source.over or not self.source.expected:
            return
        if self.contact:
            self._awaited |= self.answered
            self._await_return(loss)
            self.dial()
        elif channel and (channel.resends or channel.stored or self.source.name):
            self._await_return(loss)
        else:
            self.finish(PeerLostError(loss))

    def _forget_lost_bodies(self) -> None:
        for item in self.source.cut_at_lost_body():
            if isinstance(item, Arrival) and item.pull:
                self._owner.scheduler.release(item.pull)

    def _connected(self, opened: Opened) -> None:
        self._dial = None
        self.send(PublisherLink(self._owner, opened), 0)

    def _refuse(self, failure: TidegateError) -> None:
        self._refused = True
        self.finish(failure)

    def _stop_dialling(self) -> None:
        if self._dial:
            self._dial.cancel()
            self._dial = None

    def _await_return(self, loss: str) -> None:
        if not self._expiry.is_set:
            self.loss, seconds = loss, self._endpoint.settings.redial_seconds
            self._expiry = self._endpoint.loop.later(seconds, self._give_up)
            if seconds:
                log.warning("%s; waiting %g s for it to come back", loss, seconds)

    def _give_up(self) -> None:
        settings = self._endpoint.settings
        cause = self._dial.last_failure if self._dial else self.hint or "it did not answer"
        if not self.loss:
            waited = f"{settings.connect_timeout:g} s (connect_timeout)"
            self.finish(DeadlineError(f"could not connect to {self.contact} within {waited}: {cause}"))
        elif settings.redial_seconds:
            waited = f"{settings.redial_seconds:g} s (redial_timeout)"
            self.finish(PeerLostError(f"{self.loss}; it was not back within {waited}: {cause}"))
        else:
            self.finish(PeerLostError(self.loss))

    def _warn_of_absence(self) -> None:
        if self.hint and not self.source.over:
            log.warning(
                "still waiting for stream %s at %s; when asked, %s", self.source.stream, self.contact, self.hint
            )


class Requests:
    """All of a subscription's requests. The loop's lock guards it."""

    def __init__(
        self,
        endpoint: Endpoint,
        scheduler: PullScheduler,
        where: str,
        on_demand: bool,
        has_work: Callable[[Source], object],
    ) -> None:
        self.endpoint, self.scheduler, self.on_demand, self.has_work = endpoint, scheduler, on_demand, has_work
        self.all: list[Request] = []
        self.identity = new_identity()
        self.newest: dict[str, Source] = {}
        """The last to come under each name, which a publisher that resumes overtakes."""
        self._dialled_in: dict[int, Request] = {}
        self._found: dict[Path, Request] = {}
        self._stopped = threading.Event()
        settings = endpoint.settings
        resumes = settings.subscriber and settings.overflow in ("", "block")
        self.options: Attributes = {
            "queue": settings.queue or 4 << 20,
            "delivery": settings.delivery or ("at-least-once" if resumes else "at-most-once"),
            "subscriber": settings.subscriber,
            "where": where,
            "start": settings.start,
            "on-demand": on_demand,
        }
        if settings.overflow:
            self.options["overflow"] = settings.overflow
        if (seconds := settings.redial_timeout) is not None:
            self.options["redial-timeout"] = f"{round(seconds * 1e9)}ns" if seconds < 2**33 else "forever"

    def listen(self) -> None:
        self.endpoint.listen(lambda opened: PublisherLink(self, opened))

    def follow(self, folder: Path) -> None:
        """Subscribes at the contact files that are in a folder, and at those that come. Call it without the lock."""

        def look(awaited: bool) -> None:
            try:
                files = {folder / name for name in os.listdir(folder) if name.endswith(".contact")}
            except OSError:
                files = set()
            with self.endpoint.loop.lock:
                self._found_files(folder, files, awaited)

        def go_on() -> None:
            while not self._stopped.wait(_LOOK_SECONDS):
                look(True)

        look(False)
        threading.Thread(target=go_on, name="tidegate-folder", daemon=True).start()

    def advertised(self, link: PublisherLink, fields: Attributes) -> None:
        if fields["stream"] != self.endpoint.stream or self.endpoint.closed:
            return
        publisher = fields.get("publisher", 0)
        if publisher not in self._dialled_in:
            lost = (key for key, it in self._dialled_in.items() if it.is_lost and it.source.name == link.name)
            predecessor = next(lost, None)
            self._dialled_in[publisher] = (
                Request(self, None) if predecessor is None else self._dialled_in.pop(predecessor)
            )
        self._dialled_in[publisher].send(link, fields["id"])

    def close(self, keeps_place: bool) -> None:
        self._stopped.set()
        for request in self.all:
            request.close(keeps_place)
        for link in self.scheduler.links:
            assert isinstance(link, PublisherLink)
            link.close_channels(keeps_place)

    def _found_files(self, folder: Path, files: set[Path], awaited: bool) -> None:
        for file in sorted(files):
            if file not in self._found:
                self._found[file] = Request(self, file, found=True, awaited=awaited)
            self._found[file].dial()
        for file, request in self._found.items():
            if file.parent == folder and file not in files:
                request.file_has_gone()
