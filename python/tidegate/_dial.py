"""Dials a contact until it answers."""

import contextlib
import os
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from tidegate._contacts import Contact, Listening, NotYetError, read_contact_file
from tidegate._errors import TidegateError, printable
from tidegate._handshake import Handshake, MisdirectedError, Opened, WrongKeyError
from tidegate._keys import Key
from tidegate._loop import Loop
from tidegate._settings import Settings

_ADDRESS_SECONDS = 2
_HANDSHAKE_SECONDS = 30


class Dial:
    """Tries on a thread of its own until it is cancelled, and tells the loop the outcome.

    Without `refused` it is a redial, which goes on after a refusal too: another program may have the address a while.
    """

    def __init__(
        self,
        loop: Loop,
        contact: Contact,
        settings: Settings,
        keys: list[Key],
        opened: Callable[[Opened], None],
        refused: Callable[[TidegateError], None] | None,
    ) -> None:
        self.last_failure = "it did not answer"
        self._loop, self._contact, self._settings, self._keys = loop, contact, settings, keys
        self._opened, self._refused = opened, refused
        self._cancelled = threading.Event()
        threading.Thread(target=self._run, name="tidegate-dial", daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self) -> None:
        pause = 0.002
        while not self._cancelled.wait(pause):
            pause = min(2 * pause, 0.1)
            try:
                opened = self._attempt()
            except TidegateError as e:
                self.last_failure = str(e)
                if self._refused and not isinstance(e, NotYetError):
                    self._loop.soon(self._give_up)
                    return
            else:
                self._hand_over(opened)
                return

    def _give_up(self) -> None:
        if self._refused and not self._cancelled.is_set():
            self._refused(TidegateError(f"cannot connect to {self._contact}: {self.last_failure}"))

    def _hand_over(self, opened: Opened) -> None:
        if self._cancelled.is_set():
            opened.socket.close()
        else:
            self._loop.soon(lambda: opened.socket.close() if self._cancelled.is_set() else self._opened(opened))

    def _attempt(self) -> Opened:
        listening = self._contact if isinstance(self._contact, Listening) else self._read(self._contact)
        failures = []
        for address in listening.addresses:
            try:
                return self._open(address, listening.run)
            except (OSError, NotYetError) as e:
                failures.append((f"at {printable(address)}, {e}", e))
        text = "; ".join(text for text, _ in failures)
        if listening.host not in ("", socket.gethostname()):
            text += f"; the listener is on {printable(listening.host)}, and needs an address that this host can reach"
        hopeless = listening is self._contact and all(isinstance(e, MisdirectedError) for _, e in failures)
        raise (TidegateError if hopeless else NotYetError)(text)

    @staticmethod
    def _read(path: Path) -> Listening:
        if not os.path.exists(path):
            # An NFS client remembers that a name was missing, until its folder is opened.
            with contextlib.suppress(OSError):
                os.scandir(path.parent).close()
        return read_contact_file(path)

    def _open(self, address: str, run: str) -> Opened:
        for key in self._keys[:-1]:
            with contextlib.suppress(WrongKeyError):
                return Handshake(_connect(address), address, self._settings, _HANDSHAKE_SECONDS).dial(key, run)
        return Handshake(_connect(address), address, self._settings, _HANDSHAKE_SECONDS).dial(self._keys[-1], run)


def _connect(address: str) -> socket.socket:
    if address.startswith("unix:"):
        with contextlib.ExitStack() as on_failure:
            sock = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            sock.settimeout(_ADDRESS_SECONDS)
            sock.connect(address.removeprefix("unix:"))
            on_failure.pop_all()
            return sock
    host, _, port = address.rpartition(":")
    try:
        if not 0 < int(port) < 2**16:
            raise ValueError
        return socket.create_connection((host.strip("[]") or "localhost", int(port)), _ADDRESS_SECONDS)
    except ValueError:
        raise TidegateError(f"{printable(address)!r} is no address: expected host:port or unix:PATH") from None
