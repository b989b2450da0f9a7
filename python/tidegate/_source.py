"""One publisher's stream as a subscription sees it, over all the connections that it takes."""

from collections import deque
from collections.abc import Callable

from tidegate._bytes import Attributes
from tidegate._errors import PeerLostError, TidegateError, printable
from tidegate._frames import DISMISSED, LEFT, OVERFLOWED, REPLACED, RESTARTED
from tidegate._in_channel import Arrival, InChannel

_CUT_OFF = {
    OVERFLOWED: ", because it fell behind (overflow=disconnect)",
    REPLACED: ", because another has subscribed with its name",
    DISMISSED: "",
}


class Source:
    """Keeps events and failures in order, and works out gaps. It does no I/O, and the loop's lock guards it."""

    def __init__(self, stream: str, has_work: Callable[["Source"], object]) -> None:
        self.stream = stream
        self.queue: deque[Arrival | TidegateError] = deque()
        self.channel: InChannel | None = None
        self.name = ""
        """What its publisher's program called it."""
        self.expected = False
        """Whether the subscription's end waits for it."""
        self.overtaken = False
        """Whether a namesake has resumed its stream, and counts in its place."""
        self.over = self.drained = False
        self.failure: TidegateError | None = None
        """Why it is over, unless its stream was ended."""
        self.skipped = 0
        """Events that were withdrawn since the last that was taken, with the gaps before them."""
        self.skipped_restart = False
        self.unreadable = 0
        """The same for events that failed, which have been reported."""
        self._has_work = has_work
        self._publisher = self._run = self._last = self._missed = 0
        self._restarted = self._ended = False

    def resumption(self) -> Attributes | None:
        """Returns the fields of a RESUME, if it has had a channel."""
        if not self.channel:
            return None
        unhandled_again = self.channel.stored and self.channel.resends
        after = min(self._last, self.channel.last_finished) if unhandled_again else self._last
        return {"publisher": self._publisher, "sequence": after, "received": self._last}

    def is_at(self, fields: Attributes) -> bool:
        """Returns whether an OPEN is of the publication that it has had last."""
        return bool(self.channel) and (fields.get("publisher", 0), fields.get("run", 0)) == (self._publisher, self._run)

    def opened(self, channel: InChannel, fields: Attributes, awaited: bool, named: bool) -> None:
        publisher, sequence, run = fields.get("publisher", 0), fields.get("sequence", 0), fields.get("run", 0)
        gap = fields.get("missed", 0)
        self.overtaken &= self.is_at(fields)
        if self.channel and publisher == self._publisher:
            self._ended &= run == self._run
            # A stored place may have moved on, past events that a filter rejected or a namesake handled.
            if not (channel.stored and channel.resends and named):
                gap = 0 if self._ended else max(gap, sequence - self._last)
            self._last = max(self._last, sequence)
        else:
            if (awaited or self.channel) and not channel.stored:
                gap = max(gap, sequence)
            if not fields.get("resumes"):
                self._restarted = self.channel is not None and not self._ended
            self._last, self._ended = sequence, False
        self._missed += gap
        self._publisher, self._run, self.name = publisher, run, printable(fields.get("name", ""))
        self.channel, self.expected, self.over, self.drained, self.failure = channel, True, False, False, None

    def add(self, arrival: Arrival) -> None:
        arrival.before = self._last, self._missed, self._restarted
        arrival.missed += self._missed
        arrival.restarted |= self._restarted
        self._last, self._missed, self._restarted = max(self._last, arrival.record.sequence), 0, False
        self.put(arrival)

    def put(self, item: Arrival | TidegateError) -> None:
        self.queue.append(item)
        self._has_work(self)

    def ended(self, who: str, flags: int, missed: int, broken: str) -> TidegateError | None:
        """Takes an END. Returns why not, unless the stream was ended."""
        for flag, cause in _CUT_OFF.items():
            if flags & flag:
                cause = f": {broken}" if broken else cause
                return TidegateError(f"{who} disconnected this subscription from stream {self.stream}{cause}")
        if flags & LEFT:
            return PeerLostError(f"{who} left without ending stream {self.stream}")
        about = f"stream {self.stream} of {who}"
        if self._missed or self._restarted:
            restart = ", after a restart that may have lost events; besides," if self._restarted else ";"
            self.put(
                PeerLostError(f"{about} ended while it was out of reach{restart} {self._missed} events were missed")
            )
        if missed and not self._ended:
            self.put(TidegateError(f"{who} dropped the last {missed} events of stream {self.stream}"))
        if flags & RESTARTED:
            self.put(PeerLostError(f"the source of {about} was restarted after its last event"))
        self._missed, self._restarted, self._ended = 0, False, True
        return None

    def finish(self, failure: TidegateError | None) -> None:
        self.over, self.expected, self.failure = True, True, failure
        if failure:
            self.put(failure)
        self._has_work(self)

    def cut_at_lost_body(self) -> list[Arrival | TidegateError]:
        """Takes out the first event whose body went with the connection, and all that came after it."""
        for index, item in enumerate(self.queue):
            if isinstance(item, Arrival) and item.offer and isinstance(item.offer.failure, PeerLostError):
                self._last, self._missed, self._restarted = item.before
                self.over = self.drained = self._ended = False
                return [self.queue.pop() for _ in range(len(self.queue) - index)]
        return []
