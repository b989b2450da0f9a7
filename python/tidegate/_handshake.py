"""Opens a connection on a socket, as docs/internals/wire-handshake.md gives it. It blocks the thread that runs it."""

import hmac
import ipaddress
import secrets
import socket
import struct
import time
from typing import Any, NamedTuple

from tidegate import _tls
from tidegate._bytes import I32, I64, Attributes, pack_attributes, sized, unpack_attributes
from tidegate._contacts import NotYetError
from tidegate._errors import TidegateError, printable
from tidegate._keys import Key
from tidegate._settings import Settings

GREETING = struct.Struct("<8sHH???x16s32s")
_MAGIC = b"TIDEGATE"
_VERSION = 2
_MAC_BYTES = 32
_MESSAGE_LIMIT = 64 << 10
_PIGGYBACK_LIMIT = 64 << 10


class WrongKeyError(TidegateError):
    """The two ends have different keys."""


class MisdirectedError(NotYetError):
    """Another run answered, or another program."""


class Opened(NamedTuple):
    """A socket on which frames may flow."""

    socket: socket.socket
    name: str
    address: str
    timeout: float
    piggyback_limit: int


def derive(key: bytes, label: str, transcript: bytes) -> bytes:
    return hmac.digest(key, b"tidegate " + label.encode() + transcript, "sha256")


def seal(key: bytes, number: int, body: bytes) -> bytes:
    return hmac.digest(key, I64.pack(number) + body, "sha256")


class Handshake:
    """One end's steps. It closes the socket if they fail."""

    def __init__(self, sock: socket.socket, address: str, settings: Settings, seconds: float) -> None:
        self._socket, self._address, self._settings = sock, address, settings
        self._deadline = time.monotonic() + seconds
        self._sent = self._received = 0

    def dial(self, key: Key, run: str) -> Opened:
        return self._open(("dialler", "listener"), [key], secrets.token_hex(16), run, "")

    def accept(self, keys: list[Key], run: str, refusal: str) -> Opened:
        return self._open(("listener", "dialler"), keys, run, "", refusal)

    def _open(self, roles: tuple[str, str], keys: list[Key], run: str, expected_run: str, refusal: str) -> Opened:
        self._role, self._other = roles
        try:
            if self._socket.family != socket.AF_UNIX:
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._prove(keys, self._greet(run, expected_run))
            return self._negotiate(refusal)
        except BaseException as e:
            self._socket.close()
            if isinstance(e, OSError):
                raise NotYetError(f"the handshake broke off: {e}") from None
            if isinstance(e, LookupError | TypeError | ValueError):
                raise TidegateError(f"the {self._other} sent a malformed handshake message: {printable(e)}") from None
            raise

    def _greet(self, run: str, expected_run: str) -> bytes:
        """Returns what the proofs cover."""
        dials, keyed = self._role == "dialler", self._settings.auth == "key"
        encrypts = self._settings.encrypt == "always" or (self._settings.encrypt == "auto" and self._leaves_host())
        own = GREETING.pack(
            _MAGIC, _VERSION, _VERSION, dials, keyed, encrypts, bytes.fromhex(run), secrets.token_bytes()
        )
        self._write(own)
        if (magic := self._read(len(_MAGIC))) != _MAGIC:
            raise MisdirectedError(f"it sent {magic!r}: it is not Tidegate, or has tls.* settings, which Python lacks")
        theirs = magic + self._read(GREETING.size - len(magic))
        _, oldest, newest, other_dials, other_keyed, other_encrypts, other_run, _ = GREETING.unpack(theirs)
        if other_dials == dials:
            raise NotYetError("nothing listens there: the greeting came back as an echo")
        if expected_run not in ("", other_run.hex()):
            raise MisdirectedError(f"the contact is stale: it names run {expected_run}, but {other_run.hex()} answered")
        if not oldest <= _VERSION <= newest:
            raise TidegateError(f"this end speaks protocol version {_VERSION}, and the other {oldest} to {newest}")
        if keyed != other_keyed:
            raise TidegateError("only one end has auth=none; set it at both ends or at neither")
        binding = self._encrypt() if encrypts or other_encrypts else b""
        return (own + theirs if dials else theirs + own) + binding

    def _leaves_host(self) -> bool:
        if self._socket.family == socket.AF_UNIX:
            return False
        peer = self._socket.getpeername()[0]
        return peer != self._socket.getsockname()[0] and not ipaddress.ip_address(peer).is_loopback

    def _encrypt(self) -> bytes:
        self._arm()
        if self._role == "dialler":
            self._socket = _tls.dialler_context().wrap_socket(self._socket)
            return self._socket.getpeercert(binary_form=True) or b""
        context, certificate = _tls.listener_context()
        self._socket = context.wrap_socket(self._socket, server_side=True)
        return certificate

    def _prove(self, keys: list[Key], transcript: bytes) -> None:
        # The dialler goes first, so that a stranger cannot collect a listener's proof and guess at the key offline.
        if self._role == "dialler":
            self._write(derive(keys[0].secret, "dialler proof", transcript))
        proof = self._read(_MAC_BYTES)
        fits = (it for it in keys if hmac.compare_digest(proof, derive(it.secret, f"{self._other} proof", transcript)))
        key = next(fits, None)
        if self._role == "listener":
            self._write(derive(key.secret, "listener proof", transcript) if key else bytes(_MAC_BYTES))
        if not key:
            raise WrongKeyError(
                f"the {self._other} has a different key; this end's is from {keys[0].source}. Give both ends the same:"
                " copy ~/.tidegate/key, or set key_file or TIDEGATE_KEY"
            )
        self._own_key = derive(key.secret, f"{self._role} messages", transcript)
        self._other_key = derive(key.secret, f"{self._other} messages", transcript)

    def _negotiate(self, refusal: str) -> Opened:
        if refusal:
            self._send("refuse", reason=refusal)
            self._receive("hello")
            raise TidegateError(refusal)
        own: dict[str, Any] = {"peer-timeout-ns": max(1, int(min(self._settings.peer_timeout, 2**33) * 1e9))}
        if self._settings.piggyback_limit is not None:
            own["piggyback-limit"] = self._settings.piggyback_limit
        installed = [{"name": "socket", "providers": [""], "wishes": {}}]
        self._send("hello", name=self._settings.own_name, asked=["socket"], installed=installed, **own)
        hello = self._receive("hello")
        if hello["asked"] and "socket" not in hello["asked"]:
            reason = f"the {self._other} requires transport={'|'.join(hello['asked'])}, and Python has only socket"
            if self._role == "dialler":
                self._send("give-up", rejected=[])
                self._receive("given-up")
            else:
                self._receive("give-up")
            raise TidegateError(printable(reason))
        if self._role == "dialler":
            self._send("propose", transport="socket", provider="", offer={})
            self._receive("answer")
            self._send("confirm", rejected=[])
        else:
            self._receive("propose")
            self._send("answer", offer={})
            self._receive("confirm")
        limit = min((it["piggyback-limit"] for it in (own, hello) if "piggyback-limit" in it), default=_PIGGYBACK_LIMIT)
        return Opened(self._socket, printable(hello["name"]), self._address, hello["peer-timeout-ns"] / 1e9, limit)

    def _send(self, type: str, **fields: Any) -> None:
        body = pack_attributes({"type": type, **fields})
        self._write(sized(body) + seal(self._own_key, self._sent, body))
        self._sent += 1

    def _receive(self, type: str) -> Attributes:
        length = I32.unpack(self._read(I32.size))[0]
        if not 0 <= length <= _MESSAGE_LIMIT:
            raise ValueError(f"it claims {length} bytes")
        body = self._read(length)
        if not hmac.compare_digest(self._read(_MAC_BYTES), seal(self._other_key, self._received, body)):
            raise TidegateError("a handshake message failed its check: something between the two ends altered it")
        self._received += 1
        message = unpack_attributes(body)
        if message["type"] == "give-up":
            self._send("given-up")
        if message["type"] != type:
            cause = message.get("reason") or message.get("rejected") or message["type"]
            raise TidegateError(f"the {self._other} refused: {printable(cause)}")
        return message

    def _arm(self) -> None:
        self._socket.settimeout(max(1e-3, self._deadline - time.monotonic()))

    def _write(self, data: bytes) -> None:
        self._arm()
        self._socket.sendall(data)

    def _read(self, length: int) -> bytes:
        data = b""
        while len(data) < length:
            self._arm()
            if not (piece := self._socket.recv(length - len(data))):
                raise ConnectionError(f"the {self._other} closed the connection")
            data += piece
        return data
