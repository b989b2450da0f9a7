"""A publication's connection to a subscriber: it turns frames into what its subscribers are told."""

import fnmatch
import itertools
from typing import TYPE_CHECKING

from tidegate._bytes import Attributes
from tidegate._errors import FormatError, HandlerError, TidegateError, printable
from tidegate._frames import CONTROL_LIMIT, KEEPS, LEFT, Frame, Type, pack_numbers
from tidegate._handshake import Opened
from tidegate._offers import OfferingLink
from tidegate._out_channel import OutChannel
from tidegate._place import Format, Place, Terms

if TYPE_CHECKING:
    from tidegate._subscribers import Dialled, Subscribers

_ADVERT = 1
_PIECE_BYTES = CONTROL_LIMIT - 24
_CAUSES = {"format": FormatError, "handler": HandlerError}


class SubscriberLink(OfferingLink):
    """The loop's lock guards it."""

    def __init__(self, subscribers: "Subscribers", opened: Opened, dialled: "Dialled | None") -> None:
        endpoint = subscribers.endpoint
        super().__init__(endpoint.loop, opened, endpoint.settings.peer_timeout)
        self._owner, self._dialled, self._stream = subscribers, dialled, endpoint.stream
        self._channels: dict[int, OutChannel] = {}
        self._described: set[int] = set()
        self._keep_places: set[int] = set()
        endpoint.links.add(self)
        if dialled:
            self.send_fields(Type.ADVERTISE, id=_ADVERT, stream=self._stream, publisher=dialled.identity)

    def describe(self, format: Format) -> None:
        if format.id not in self._described:
            self._described.add(format.id)
            whole = format.description
            for at in range(0, len(whole), _PIECE_BYTES):
                self.send(Type.FORMAT, pack_numbers(format.id, len(whole)) + whole[at : at + _PIECE_BYTES])

    def open(self, request: int, place: Place, **fields: object) -> OutChannel:
        id = next(id for id in itertools.count() if id not in self._channels)
        self._channels[id] = OutChannel(self, id, request, place)
        terms = {"window": place.terms.window, "sequence": place.after, "resends": place.terms.resends}
        self.send_fields(Type.OPEN, id, id=request, stream=self._stream, **terms, **fields)
        return self._channels[id]

    def _receive(self, frame: Frame) -> None:
        match frame.type:
            case Type.SUBSCRIBE:
                self._subscribe(frame.fields())
            case Type.UNSUBSCRIBE if frame.flags & KEEPS:
                self._keep_places.add(frame.number())
            case Type.LIST:
                if format := self._owner.latest_format:
                    self.describe(format)
                numbering = {"publisher": self._owner.identity, "sequence": self._owner.sequence}
                self.send_fields(
                    Type.STREAM, id=frame.number(), stream=self._stream, format=format.id if format else 0, **numbering
                )
                super()._receive(frame)
            case Type.CLOSE:
                self._closed(self._channels.pop(frame.channel), frame.fields())
            case Type.ACCEPT | Type.ACK | Type.FAILED | Type.RECEIVED:
                if not (channel := self._channels[frame.channel]).detached:
                    self._about_channel(channel, frame)
            case _:
                super()._receive(frame)

    def _subscribe(self, fields: Attributes) -> None:
        id, hint = fields["id"], ""
        if _matches(fields["stream"], self._stream):
            dialled = self._dialled if fields.get("advert") == _ADVERT else None
            try:
                self._owner.join(self, id, Terms(fields.get("options", {}), self._owner.endpoint.settings), dialled)
            except FormatError as e:
                self.send_fields(Type.REFUSE, id=id, stream=self._stream, reason=printable(e))
                self._owner.refused(FormatError(f"cannot serve stream {self._stream} to {self.who}: {e}"), dialled)
        else:
            hint = f"it publishes only {self._stream}"
        self.send_fields(Type.SUBSCRIBED, id=id, reason=hint)

    def _about_channel(self, channel: OutChannel, frame: Frame) -> None:
        match frame.type:
            case Type.ACCEPT:
                self._owner.accepted(channel)
            case Type.ACK:
                channel.acknowledged(*frame.numbers(4))
            case Type.RECEIVED:
                channel.end_received = channel.end_sent
            case Type.FAILED:
                fields = frame.fields()
                about = f"event {fields.get('sequence')} of stream {self._stream} failed at subscriber {self.who}"
                self._owner.failed(channel, _failure(about, fields))

    def _closed(self, channel: OutChannel, fields: Attributes) -> None:
        had_end = channel.end_sent
        channel.end(LEFT)
        if fields.get("reason"):
            self._owner.refused_by(channel, _failure(f"subscriber {self.who} refused stream {self._stream}", fields))
        else:
            self._owner.left(channel, bool(fields.get("keeps")) or channel.request in self._keep_places, had_end)

    def _ended(self, reason: str) -> None:
        super()._ended(reason)
        self._owner.endpoint.links.discard(self)
        for channel in self._channels.values():
            self._owner.lost(channel, reason)
        if self._dialled:
            self._dialled.lost()


def _failure(about: str, fields: Attributes) -> TidegateError:
    return _CAUSES.get(fields.get("cause", ""), TidegateError)(f"{about}: {printable(fields.get('reason'))}")


def _matches(pattern: str, stream: str) -> bool:
    """A `*` stands for any characters but a colon, and no other sign in a name means anything to fnmatch."""
    patterns, names = pattern.split(":"), stream.split(":")
    return len(patterns) == len(names) and all(map(fnmatch.fnmatchcase, names, patterns))
