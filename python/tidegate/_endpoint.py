"""What a publication and a subscription both have: a loop, keys, links and perhaps a listener."""

import atexit
import os
import secrets
from collections.abc import Callable

from tidegate._contacts import Contact
from tidegate._dial import Dial
from tidegate._errors import ClosedError, TidegateError
from tidegate._handshake import Opened
from tidegate._keys import load_keys
from tidegate._link import Link
from tidegate._listener import Listener
from tidegate._loop import Action, Loop
from tidegate._settings import Settings, check_name

_PARTING_SECONDS = 2


def new_identity() -> int:
    """Returns a number, never 0, that no other process will pick."""
    return 1 + secrets.randbelow(2**63 - 1)


class Endpoint:
    """One stream's end in this process. The loop's lock guards it."""

    def __init__(self, stream: str, settings: Settings, at_exit: Action) -> None:
        self.stream = check_name(stream)
        self.settings = settings
        self.links: set[Link] = set()
        self.closed = False
        self._keys = load_keys(settings)
        self._listener: Listener | None = None
        self.loop = Loop()
        owner = os.getpid()  # A forked child has no loop to close with.
        self._at_exit = atexit.register(lambda: os.getpid() == owner and at_exit())

    @property
    def contact(self) -> str:
        if not self._listener:
            raise TidegateError(f"this end of stream {self.stream} dials, and so has no contact")
        return str(self._listener.contact)

    def check_open(self) -> None:
        if self.closed:
            raise ClosedError(f"this end of stream {self.stream} is closed")

    def listen(self, opened: Callable[[Opened], object]) -> None:
        self._listener = Listener(self.loop, self.settings, self._keys, opened, lambda: len(self.links))

    def dial(
        self, contact: Contact, opened: Callable[[Opened], None], refused: Callable[[TidegateError], None] | None
    ) -> Dial:
        return Dial(self.loop, contact, self.settings, self._keys, opened, refused)

    def shut_down(self) -> None:
        """Says goodbye to every peer, and ends the loop. Call it once, without the lock."""

        def part() -> None:
            if self._listener:
                self._listener.close()
            for link in self.links:
                link.say_goodbye()

        def end() -> None:
            for link in list(self.links):
                link.end("this end was closed")

        atexit.unregister(self._at_exit)
        try:
            self.loop.soon(part)
            self.loop.wait(lambda: not self.links, _PARTING_SECONDS)
        finally:
            self.loop.stop(end)
