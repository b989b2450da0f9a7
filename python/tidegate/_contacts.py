"""Contacts and their files, as docs/internals/wire-handshake.md gives them."""

import contextlib
import fcntl
import json
import os
import re
import secrets
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from tidegate._errors import TidegateError, log, printable

ContactText = str | os.PathLike[str]

_HOST_AND_PORT = re.compile(r"(\[[^\]/\s]+]|[^\[\]/\\\s=+]*):[0-9]+")
_SCHEME = "tidegate:"
_FILE_LIMIT = 64 << 10


class NotYetError(TidegateError):
    """A failure to connect that may pass."""


class Listening(NamedTuple):
    """Where a listener is. An empty run stands for whichever listens there."""

    addresses: tuple[str, ...]
    run: str = ""
    host: str = ""

    def __str__(self) -> str:
        fields = [("run", self.run), ("host", self.host), *(("address", it) for it in self.addresses)]
        return _SCHEME + "1" + "".join(f"+{name}={quote(value, safe=':/')}" for name, value in fields if value)


class Folder(NamedTuple):
    path: Path


Contact = Listening | Path


def parse_contact(contact: ContactText) -> Contact | Folder:
    text = os.fspath(contact)
    if not text.strip():
        raise ValueError("a contact is host:port, unix:PATH, a contact string or a file's path")
    if isinstance(contact, str) and (listening := _parse_line(text.strip())):
        return listening
    path = Path(text).absolute()
    return Folder(path) if text.endswith("/") or path.is_dir() else path


def _parse_line(line: str) -> Listening | None:
    if line.startswith("unix:") or _HOST_AND_PORT.fullmatch(line):
        return Listening((line,))
    if not line.startswith(_SCHEME):
        return None
    version, *fields = line.removeprefix(_SCHEME).split("+")
    pairs = [(name, unquote(value)) for name, _, value in (field.partition("=") for field in fields)]
    addresses = tuple(value for name, value in pairs if name == "address")
    if version != "1" or not addresses:
        raise ValueError(f"the contact string {printable(line)!r} is damaged, or from a newer Tidegate")
    return Listening(addresses, dict(pairs).get("run", ""), dict(pairs).get("host", ""))


def read_contact_file(path: Path) -> Listening:
    try:
        if path.exists() and not path.is_file():
            raise TidegateError(f"{path} is not a contact file: it is not a regular file")
        with path.open("rb") as file:
            data = file.read(_FILE_LIMIT + 1)
    except OSError as e:
        kind = TidegateError if isinstance(e, PermissionError) else NotYetError
        raise kind(f"cannot read the contact file {path}: {e.strerror}") from None
    if len(data) > _FILE_LIMIT:
        raise TidegateError(f"{path} is not a contact file: it is over 64 KiB")
    # Windows PowerShell redirects output as UTF-16.
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig", "replace").strip()
    try:
        if _SCHEME.startswith(text) or text.startswith("\0"):
            raise ValueError
        listening = _from_json(path, text) if text.startswith("{") else _parse_line(text)
    except ValueError:
        raise NotYetError(f"the contact file {path} is empty, half-written or damaged") from None
    if not listening:
        raise TidegateError(f"{path} is not a contact file: it holds no contact in JSON, as a string or as an address")
    return listening


def _from_json(path: Path, text: str) -> Listening | None:
    fields = json.JSONDecoder().raw_decode(text)[0]
    version, addresses = fields.get("tidegate-contact"), fields.get("address")
    if version is not None and str(version) != "1":
        raise TidegateError(f"the contact file {path} has version {printable(version)}, and this Tidegate reads only 1")
    if version is None or not addresses or not isinstance(addresses, str | list):
        return None
    listed = addresses.split("|") if isinstance(addresses, str) else map(str, addresses)
    return Listening(tuple(listed), str(fields.get("run") or ""), str(fields.get("host") or ""))


class ContactFile:
    """A listener's file, and the lock that keeps other listeners off its name. One thread at a time uses it."""

    _claimed: dict[Path, "ContactFile"] = {}  # noqa: RUF012
    """A process loses a lock when it closes any descriptor of the file, so it must not open one that it has locked."""

    def __init__(self, path: Path, listening: Listening) -> None:
        self._path, self._descriptor = path, -1
        fields = {"tidegate-contact": 1, "address": listening.addresses, "run": listening.run, "host": listening.host}
        self._content = json.dumps({name: value for name, value in fields.items() if value}).encode() + b"\n"
        with contextlib.suppress(NotYetError):
            read_contact_file(path)  # It raises for a file that is something else, which must not be replaced.
        self._lock = path.parent.resolve() / f".{path.name}.lock"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._take_lock()
            draft = path.with_name(f".tidegate-{secrets.token_hex(16)}.tmp")
            draft.write_bytes(self._content)
            draft.replace(path)
        except OSError as e:
            self.close()
            raise TidegateError(f"cannot write the contact file {path}: {e.strerror}") from None

    def _take_lock(self) -> None:
        in_use = OSError(0, "it belongs to a listener that is still running, which must end first")
        if self._claimed.setdefault(self._lock, self) is not self:
            raise in_use
        for _ in range(16):
            descriptor = os.open(self._lock, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o666)
            try:
                fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                os.close(descriptor)
                break
            except OSError as e:
                log.warning("%s cannot be locked (%s), so nothing keeps a second listener off", self._lock, e.strerror)
            # An owner removes the file before it lets go, so a lock on one that has since gone means nothing.
            if os.fstat(descriptor).st_nlink:
                self._descriptor = descriptor
                return
            os.close(descriptor)
        raise in_use

    def close(self) -> None:
        with contextlib.suppress(OSError):
            if self._path.read_bytes() == self._content:
                self._path.unlink()
        if self._descriptor >= 0:
            self._lock.unlink(missing_ok=True)
            os.close(self._descriptor)
            self._descriptor = -1
        if self._claimed.get(self._lock) is self:
            del self._claimed[self._lock]
