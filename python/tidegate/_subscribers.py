"""A publication's subscribers: the rules by which they take places, leave them, and are waited for."""

from collections import deque
from dataclasses import dataclass, field

from tidegate._contacts import Contact
from tidegate._dial import Dial
from tidegate._endpoint import Endpoint, new_identity
from tidegate._errors import DeadlineError, FormatError, PeerLostError, TidegateError, log
from tidegate._frames import LEFT, OVERFLOWED, REPLACED
from tidegate._handshake import Opened
from tidegate._loop import Timer
from tidegate._out_channel import OutChannel
from tidegate._place import Event, Format, Place, Terms
from tidegate._subscriber_link import SubscriberLink

_REMEMBERED = 4096


class Dialled:
    """The wish to serve whoever subscribes at one contact. The loop's lock guards it."""

    def __init__(self, owner: "Subscribers", contact: Contact) -> None:
        self.contact, self.identity = contact, new_identity()
        self.accepted = False
        self.failure: TidegateError | None = None
        self._owner = owner
        self._link: SubscriberLink | None = None
        self._dial: Dial | None = owner.endpoint.dial(contact, self._connected, self.stop)

    @property
    def obstacle(self) -> str:
        return self._dial.last_failure if self._dial else f"nobody there subscribes to {self._owner.endpoint.stream}"

    def lost(self) -> None:
        self._link = None
        if not self.failure:
            self._dial = self._owner.endpoint.dial(self.contact, self._connected, None if self.accepted else self.stop)

    def stop(self, failure: TidegateError) -> None:
        self.failure = failure
        if self._dial:
            self._dial.cancel()
        if self._link:
            self._link.say_goodbye()

    def _connected(self, opened: Opened) -> None:
        self._dial, self._link = None, SubscriberLink(self._owner, opened, self)


@dataclass(eq=False)
class Subscriber:
    """A place, and whoever has it or is awaited for it."""

    place: Place
    dialled: Dialled | None
    who: str = ""
    channel: OutChannel | None = None
    vacancy: str = ""
    expiry: Timer = field(default_factory=Timer)

    @property
    def owed(self) -> int:
        """How many of its events are not known to be handled."""
        return len(self.place.pending) + (self.channel.in_hand if self.channel else 0)


class Subscribers:
    """The loop's lock guards it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.all: dict[Place, Subscriber] = {}
        self.dialled: dict[Contact, Dialled] = {}
        self.sequence = 0
        self.latest_format: Format | None = None
        self.end_flags: int | None = None
        """Those of END, once no event follows."""
        self.trailing_gap = 0
        """How many events were lost at the source after the last."""
        self.failures: deque[TidegateError] = deque()
        """Those that no wait has raised."""
        self.refusal: TidegateError | None = None
        self.absence: TidegateError | None = None
        """Why a lossless subscriber that was dialled has gone."""
        self.identity = new_identity()
        self._given_up: dict[str, int] = {}
        """After which sequence each named place was given up."""

    def listen(self) -> None:
        self.endpoint.listen(lambda opened: SubscriberLink(self, opened, None))

    def add(self, event: Event) -> None:
        self.sequence += 1
        event.sequence, self.latest_format = self.sequence, event.format
        for subscriber in list(self.all.values()):
            subscriber.place.add(event)
            if subscriber.place.overflowed:
                log.warning("%s was disconnected, as it fell behind (overflow=disconnect)", subscriber.who)
                self._remove(subscriber, LEFT | OVERFLOWED, None)
            elif subscriber.channel:
                subscriber.channel.pump()

    def end(self, flags: int) -> None:
        if self.end_flags is None:
            self.end_flags = flags
            for subscriber in self.all.values():
                if subscriber.channel:
                    subscriber.channel.end_after_events(flags, self.trailing_gap)

    def abort(self, when: str) -> None:
        """Gives up on all that closing has not delivered."""
        for subscriber in list(self.all.values()):
            place, channel = subscriber.place, subscriber.channel
            if place.terms.lossless and subscriber.owed and not (channel and channel.end_received):
                about = f"{subscriber.owed} events of stream {self.endpoint.stream}"
                cause = subscriber.vacancy and f": {subscriber.vacancy}"
                self._report(DeadlineError(f"{about} could not be delivered to {subscriber.who} {when}{cause}"))
            whole = not (place.terms.lossless and (place.pending or place.unhandled))
            while place.pending and whole:
                place.drop_oldest()
            if channel:
                channel.withdraw_offers()
            self._remove(subscriber, (self.end_flags or 0) if whole else LEFT, None)
        for dialled in self.dialled.values():
            dialled.stop(TidegateError("the publication is closed"))

    # From links.

    def join(self, link: SubscriberLink, request: int, terms: Terms, dialled: Dialled | None) -> None:
        if self.endpoint.closed:
            return
        subscriber, missed = self._own_place(terms, dialled, link) or self._vacant_place(terms, dialled), 0
        if subscriber:
            terms.resends |= subscriber.place.terms.resends
            subscriber.place.terms = terms
        else:
            subscriber = Subscriber(Place(terms, self.sequence), dialled)
            self.all[subscriber.place] = subscriber
            missed = self.sequence - self._given_up.pop(terms.name, self.sequence)
        subscriber.who, subscriber.dialled = f"subscriber {link.who}", dialled or subscriber.dialled
        identity = dialled.identity if dialled else self.identity
        own = {"publisher": identity, "name": self.endpoint.settings.name, "submitted": self.sequence}
        subscriber.channel = link.open(request, subscriber.place, missed=missed, **own)
        subscriber.channel.pump()
        if self.end_flags is not None:
            subscriber.channel.end_after_events(self.end_flags, self.trailing_gap)

    def accepted(self, channel: OutChannel) -> None:
        subscriber = self.all[channel.place]
        channel.accepted, subscriber.vacancy = True, ""
        subscriber.expiry.cancel()
        if subscriber.dialled:
            subscriber.dialled.accepted = True

    def refused(self, failure: TidegateError, dialled: Dialled | None) -> None:
        if dialled and not dialled.accepted:
            dialled.stop(failure)
        else:
            log.warning("%s", failure)
            self.refusal = failure

    def refused_by(self, channel: OutChannel, failure: TidegateError) -> None:
        if subscriber := self._detach(channel):
            self.refused(failure, subscriber.dialled)
            if not subscriber.expiry.is_set:
                self._remove(subscriber, LEFT, failure)

    def failed(self, channel: OutChannel, failure: TidegateError) -> None:
        if channel.place.terms.lossless:
            self._report(failure)

    def left(self, channel: OutChannel, keeps_place: bool, had_end: bool) -> None:
        if not (subscriber := self._detach(channel)):
            return
        terms, why = channel.place.terms, f"{subscriber.who} left stream {self.endpoint.stream}"
        owed = len(channel.place.pending) + (0 if terms.resends else channel.in_hand)
        if subscriber.expiry.is_set or (keeps_place and terms.resends and (owed or not had_end)):
            self._hold(subscriber, why)
            return
        if subscriber.dialled and terms.lossless and owed:
            self._report(PeerLostError(f"{why}, with {owed} events not handled"))
        self._remove(subscriber, LEFT, PeerLostError(why))

    def lost(self, channel: OutChannel, reason: str) -> None:
        if not (subscriber := self._detach(channel)):
            return
        terms, why = channel.place.terms, f"lost {subscriber.who} of stream {self.endpoint.stream}: {reason}"
        waits = (terms.resends or subscriber.dialled) and not channel.end_received
        given_up = 0 if terms.resends else channel.in_hand + (0 if waits else len(channel.place.pending))
        if terms.lossless and (given_up or not (waits or channel.end_sent)):
            later = "" if waits or channel.end_sent else ", and it gets no later ones"
            self._report(PeerLostError(f"{why}; {given_up} events were not handled{later}"))
        if waits:
            self._hold(subscriber, why)
        else:
            self._remove(subscriber, LEFT, PeerLostError(why))

    def _own_place(self, terms: Terms, dialled: Dialled | None, link: SubscriberLink) -> Subscriber | None:
        def is_own(other: Subscriber) -> bool:
            former = other.place.terms
            same = (former.identity, other.dialled, former.name) == (terms.identity, dialled, "")
            return former.name == terms.name if terms.name else same

        subscriber = next(filter(is_own, self.all.values()), None)
        if not subscriber:
            return None
        former = subscriber.place.terms
        continues = (former.where, former.lossless) == (terms.where, terms.lossless)
        if not continues and former.resends and subscriber.owed:
            raise FormatError(f"events wait for {terms.name}, with overflow=block and where={former.where!r}")
        if (old := subscriber.channel) and former.identity == terms.identity and old.link is not link:
            old.link.end("it came back on a new connection")
        elif old:
            old.end(LEFT | REPLACED)
            self.lost(old, f"{link.who} subscribed with the same name")
        if not continues and subscriber.place in self.all:
            self._remove(subscriber, LEFT, None)
        return self.all.get(subscriber.place)

    def _vacant_place(self, terms: Terms, dialled: Dialled | None) -> Subscriber | None:
        for other in self.all.values():
            former = other.place.terms
            fits = (former.where, former.lossless, other.dialled) == (terms.where, terms.lossless, dialled)
            if fits and not (other.channel or former.name or terms.name) and (dialled or terms.resends):
                return other
        return None

    def _detach(self, channel: OutChannel) -> Subscriber | None:
        if channel.detached:
            return None
        subscriber = self.all[channel.place]
        channel.detached, subscriber.channel = True, None
        channel.place.rewind()
        return subscriber

    def _hold(self, subscriber: Subscriber, why: str) -> None:
        if not subscriber.expiry.is_set:
            subscriber.vacancy = why
            subscriber.expiry = self.endpoint.loop.later(subscriber.place.terms.hold, lambda: self._expire(subscriber))

    def _expire(self, subscriber: Subscriber) -> None:
        terms, owed = subscriber.place.terms, subscriber.owed
        cause = f": {subscriber.dialled.obstacle}" if subscriber.dialled else ""
        waited = f"nobody took its place within {terms.hold:g} s (redial_timeout)"
        failure = PeerLostError(f"{subscriber.vacancy}; {waited}, and {owed} events are lost{cause}")
        if terms.lossless and (owed or self.end_flags is None):
            self._report(failure)
        if terms.name and terms.resends:
            self._given_up[terms.name] = subscriber.place.after
            if len(self._given_up) > _REMEMBERED:
                del self._given_up[next(iter(self._given_up))]
        self._remove(subscriber, LEFT, failure)

    def _remove(self, subscriber: Subscriber, flags: int, why: TidegateError | None) -> None:
        if channel := subscriber.channel:
            channel.end(flags)
            self._detach(channel)
        subscriber.expiry.cancel()
        del self.all[subscriber.place]
        dialled = subscriber.dialled
        if why and dialled and all(other.dialled is not dialled for other in self.all.values()):
            dialled.stop(dialled.failure or why)
            if dialled.accepted and subscriber.place.terms.lossless:
                self.absence = why

    def _report(self, failure: TidegateError) -> None:
        log.warning("%s", failure)
        if len(self.failures) < _REMEMBERED:
            self.failures.append(failure)
