"""Listens, and opens the connections that peers dial."""

import contextlib
import errno
import fcntl
import os
import secrets
import socket
import stat
import threading
from collections.abc import Callable
from pathlib import Path

from tidegate._contacts import ContactFile, Listening, NotYetError
from tidegate._errors import TidegateError, log
from tidegate._handshake import Handshake, Opened
from tidegate._keys import Key
from tidegate._loop import Loop
from tidegate._settings import Settings

_HANDSHAKES_LIMIT = 64
_HANDSHAKE_SECONDS = 10
_SIOCGIFADDR = 0x8915


class Listener:
    """The loop accepts, and each handshake has a thread of its own. The loop's lock guards it."""

    def __init__(
        self,
        loop: Loop,
        settings: Settings,
        keys: list[Key],
        opened: Callable[[Opened], object],
        count: Callable[[], int],
    ) -> None:
        self._loop, self._settings, self._keys, self._opened, self._count = loop, settings, keys, opened, count
        self._handshakes = 0
        self._closed = False
        self._last_warning = ""
        self._file: ContactFile | None = None
        try:
            self._socket = _bind(settings.address)
        except (OSError, ValueError, OverflowError) as e:
            raise TidegateError(f"cannot listen on {settings.address}: {e}") from None
        self._socket.setblocking(False)
        self.contact = Listening(_addresses(self._socket, settings), secrets.token_hex(16), socket.gethostname())
        try:
            self._file = ContactFile(Path(settings.contact_file), self.contact) if settings.contact_file else None
        except BaseException:
            self._release()
            raise
        loop.soon(self._watch)

    def close(self) -> None:
        """In the loop."""
        if not self._closed:
            self._closed = True
            self._loop.on_readable(self._socket, None)
            self._release()

    def _release(self) -> None:
        if self._file:
            self._file.close()
        if self._socket.family == socket.AF_UNIX:
            Path(self._socket.getsockname()).unlink(missing_ok=True)
        self._socket.close()

    def _watch(self) -> None:
        if not self._closed:
            self._loop.on_readable(self._socket, self._accept if self._handshakes < _HANDSHAKES_LIMIT else None)

    def _accept(self) -> None:
        try:
            sock, peer = self._socket.accept()
        except OSError:  # The caller has gone, or there is no descriptor for it just now.
            self._loop.on_readable(self._socket, None)
            self._loop.later(0.1, self._watch)
            return
        limit = self._settings.connection_limit
        refusal = f"the listener has {limit} connections (connection-limit)" if self._count() >= limit else ""
        address = self._settings.address if sock.family == socket.AF_UNIX else _join(*peer[:2])
        handshake = Handshake(sock, address, self._settings, _HANDSHAKE_SECONDS)
        threading.Thread(target=self._greet, args=(handshake, refusal), name="tidegate-accept", daemon=True).start()
        self._handshakes += 1
        self._watch()

    def _greet(self, handshake: Handshake, refusal: str) -> None:
        opened = None
        try:
            opened = handshake.accept(self._keys, self.contact.run, refusal)
        except TidegateError as e:
            if not isinstance(e, NotYetError) and str(e) != self._last_warning:
                self._last_warning = str(e)
                log.warning("refused a connection: %s", e)
        finally:
            self._loop.soon(lambda: self._finish(opened))

    def _finish(self, opened: Opened | None) -> None:
        self._handshakes -= 1
        self._watch()
        if opened and self._closed:
            opened.socket.close()
        elif opened:
            self._opened(opened)


def _bind(address: str) -> socket.socket:
    if address.startswith("unix:"):
        path = os.path.abspath(address.removeprefix("unix:"))
        if os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode):
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(path) == errno.ECONNREFUSED:
                    os.unlink(path)  # Its owner has died.
        return socket.create_server(path, family=socket.AF_UNIX, backlog=1024)
    host, colon, ports = address.rpartition(":")
    if not colon:
        raise ValueError("expected host:port, interface:port or unix:PATH")
    host = "0.0.0.0" if host == "*" else _interfaces().get(host, host.strip("[]") or "127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    first, _, last = ports.partition("-")
    for port in range(int(first), int(last or first)):
        with contextlib.suppress(OSError):
            return socket.create_server((host, port), family=family, backlog=1024)
    return socket.create_server((host, int(last or first)), family=family, backlog=1024)


def _interfaces() -> dict[str, str]:
    """Returns the IPv4 address of each interface that has one."""
    found = {}
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        for _, name in socket.if_nameindex():
            with contextlib.suppress(OSError):
                found[name] = socket.inet_ntoa(fcntl.ioctl(sock, _SIOCGIFADDR, name.encode().ljust(256, b"\0"))[20:24])
    return found


def _addresses(sock: socket.socket, settings: Settings) -> tuple[str, ...]:
    if sock.family == socket.AF_UNIX:
        return settings.advertise or (f"unix:{sock.getsockname()}",)
    host, port = sock.getsockname()[:2]
    if settings.advertise:
        return tuple(it if ":" in it.rpartition("]")[2] else f"{it}:{port}" for it in settings.advertise)
    if host == "0.0.0.0":
        return tuple(_join(it, port) for it in sorted(_interfaces().values(), key=lambda it: it.startswith("127.")))
    return (_join(socket.gethostname() if host == "::" else host, port),)


def _join(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
