"""A subscription's connection to a publisher: it turns frames into what its requests are told."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tidegate._bytes import Attributes
from tidegate._decoder import Decoder
from tidegate._errors import FormatError, ProtocolError, TidegateError, log, printable
from tidegate._frames import (
    AFTER_GAP,
    BODY_CHARGE,
    HEADER,
    KEEPS,
    OPEN_PULLS_LIMIT,
    RESTARTED,
    SPILLED,
    Frame,
    Type,
    unpack_header,
    unpack_record,
)
from tidegate._handshake import Opened
from tidegate._in_channel import Arrival, InChannel
from tidegate._pulls import Offer, Pull, PullingLink

if TYPE_CHECKING:
    from tidegate._requests import Request, Requests

_FORMATS_BYTES = 64 << 20


@dataclass
class _Open:
    channel: InChannel
    request: "Request"
    broken: str = ""
    warned: bool = False


class PublisherLink(PullingLink):
    """The loop's lock guards it."""

    def __init__(self, requests: "Requests", opened: Opened) -> None:
        endpoint = requests.endpoint
        super().__init__(endpoint.loop, opened, endpoint.settings.peer_timeout, requests.scheduler)
        self._owner = requests
        self._requests: dict[int, Request] = {}
        self._standing: set[int] = set()
        self._channels: dict[int, _Open] = {}
        self._decoders: dict[int, Decoder] = {}
        self._format = b""
        self._format_bytes = 0
        endpoint.links.add(self)

    def subscribe(self, request: "Request", advert: int) -> None:
        if resumption := request.source.resumption():
            self.send_fields(Type.RESUME, **resumption)
        id = len(self._requests) + 1
        self._requests[id] = request
        self._standing.add(id)
        self.send_fields(Type.SUBSCRIBE, id=id, stream=request.source.stream, advert=advert, options=request.options())

    def unsubscribe(self, request: "Request", keeps_place: bool) -> None:
        for id in [id for id in self._standing if self._requests[id] is request]:
            self._standing.remove(id)
            self.send_numbers(Type.UNSUBSCRIBE, id, flags=KEEPS if keeps_place else 0)

    def close_channels(self, keeps_place: bool) -> None:
        for each in self._channels.values():
            each.channel.close(keeps_place)

    def _receive(self, frame: Frame) -> None:
        match frame.type:
            case Type.EVENTS:
                self._events(frame, None)
            case Type.FORMAT:
                self._described(frame)
            case Type.ADVERTISE:
                self._owner.advertised(self, frame.fields())
            case Type.OPEN:
                self._open(frame.channel, frame.fields())
            case Type.SUBSCRIBED | Type.REFUSE | Type.SUPERSEDED:
                self._answered(frame)
            case Type.ASK | Type.DRAINED | Type.EVALUATED | Type.BROKEN | Type.END:
                if not (each := self._channels[frame.channel]).channel.closed:
                    self._about_channel(each, frame)
            case _:
                super()._receive(frame)

    def _answered(self, frame: Frame) -> None:
        fields = {"id": frame.number()} if frame.type == Type.SUPERSEDED else frame.fields()
        if fields["id"] not in self._standing:
            return  # It crossed the UNSUBSCRIBE.
        request, reason = self._requests[fields["id"]], printable(fields.get("reason", ""))
        about = f"stream {request.source.stream}"
        if frame.type == Type.SUPERSEDED:
            request.finish(TidegateError(f"another has subscribed to {about} at {self.who} with this one's name"))
        elif frame.type == Type.REFUSE:
            request.finish(FormatError(f"publisher {self.who} cannot serve {about}: {reason}"))
        else:
            if lost := printable(fields.get("lost", "")):
                self.send_numbers(Type.NOTED, fields["id"])
            request.subscribed(reason, lost and f"at publisher {self.who}, {lost}")

    def _open(self, id: int, fields: Attributes) -> None:
        stored, resends = bool(fields.get("run")), bool(fields.get("resends"))
        channel = InChannel(self, id, fields["window"], fields.get("sequence", 0), resends, stored)
        request = self._requests[fields["id"]]
        self._channels[id] = _Open(channel, request)
        if fields["id"] in self._standing:
            self.send(Type.ACCEPT, channel=id)
            request.opened(channel, fields)
        else:
            channel.close(False)

    def _about_channel(self, each: _Open, frame: Frame) -> None:
        match frame.type:
            case Type.ASK:
                each.channel.ask(frame.number())
            case Type.DRAINED:
                each.request.source.drained = True
            case Type.BROKEN:
                each.broken = printable(frame.fields().get("reason", ""))
            case Type.EVALUATED if not each.warned and (fields := frame.fields()).get("unevaluated"):
                each.warned = True
                log.warning(
                    "%s leaves out events on which `where` fails: %s", self.who, printable(fields.get("reason"))
                )
            case Type.END:
                each.channel.end_seen = True
                each.channel.review()
                each.request.ended(each.channel, frame.flags, frame.number(), each.broken)

    def _described(self, frame: Frame) -> None:
        id, length = frame.numbers(2)
        self._format += frame.payload[16:]
        self._format_bytes += len(frame.payload) - 16
        if self._format_bytes > _FORMATS_BYTES or len(self._format) > min(length, 1 << 20):
            raise ProtocolError(f"format {id}, of {length} bytes, is beyond the limits")
        if len(self._format) == length:
            self._decoders[id], self._format = Decoder(self._format), b""

    def _announced(self, head: bytes, offer: Offer) -> None:
        type, flags, channel, _ = unpack_header(head, 0)
        self._events(Frame(type, flags, channel, head[HEADER.size :]), offer)

    def _events(self, frame: Frame, offer: Offer | None) -> None:
        each = self._channels[frame.channel]
        channel, source = each.channel, each.request.source
        if channel.closed:
            if offer:
                offer.release()
            return
        missed, at = (frame.number(), 8) if frame.flags & AFTER_GAP else (0, 0)
        restarted = bool(frame.flags & RESTARTED)
        source.drained = False
        while at < len(frame.payload):
            record, room = unpack_record(frame.payload, at)
            cost = room + BODY_CHARGE if offer else room
            arrival = Arrival(channel, source, record, self._decoders[record.format], cost, missed, restarted, offer)
            channel.came(arrival)
            if offer:
                self._want(arrival, offer)
            source.add(arrival)
            at, missed, restarted, offer = at + room, 0, False, None

    def _want(self, arrival: Arrival, offer: Offer) -> None:
        channel, lengths = arrival.channel, arrival.record.lengths
        if channel.open_offers >= OPEN_PULLS_LIMIT or sum(lengths) != offer.length:
            raise ProtocolError("it offered too many events at once, or one whose parts do not add up")
        channel.open_offers += 1
        offer.on_response = channel.offer_ended
        spilled = arrival.record.flags & SPILLED
        if self._owner.on_demand and len(lengths) > spilled:
            if spilled and lengths[0]:
                arrival.pull = self.select(offer, (0, lengths[0]), np.empty(lengths[0], np.uint8))
            return
        arrival.pull = Pull(lengths)
        if offer.length > self.scheduler.memory:
            arrival.pull.failure = TidegateError(
                f"event {arrival.record.sequence} of {self.who} has {offer.length} bytes, and can never fit in"
                f" memory_receive={self.scheduler.memory}; raise that setting"
            )
        self.pull(offer, arrival.pull)

    def _ended(self, reason: str) -> None:
        super()._ended(reason)
        self._owner.endpoint.links.discard(self)
        for request in set(self._requests.values()):
            request.lost(self, reason)
