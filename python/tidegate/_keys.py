"""Finds the shared key, as docs/reference/security.md says."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path
from typing import NamedTuple

from tidegate._errors import TidegateError, log
from tidegate._settings import Settings

_LIMIT = 64 << 10


class Key(NamedTuple):
    secret: bytes
    source: str

    def __repr__(self) -> str:
        return f"the key in {self.source}"


def load_keys(settings: Settings) -> list[Key]:
    """Returns the key, and the second if there is one."""
    if settings.auth == "none":
        return [Key(b"", "auth=none")]
    try:
        first = _given(settings.key_file, "TIDEGATE_KEY") or _own()
        second = _given(settings.second_key_file, "TIDEGATE_SECOND_KEY")
    except OSError as e:
        raise TidegateError(f"cannot get the key: {e}; name one with key_file or TIDEGATE_KEY") from None
    return [first, second] if second else [first]


def _given(file: str, variable: str) -> Key | None:
    if file:
        return _read(Path(file))
    secret = os.environb.get(variable.encode())
    return None if secret is None else _trimmed(secret, f"the variable {variable}")


def _own() -> Key:
    path = Path.home() / ".tidegate" / "key"
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
            draft.write(secrets.token_hex(32).encode() + b"\n")
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)  # Unlike a rename, it never replaces the key of a process that came first.
    if path.stat().st_mode & 0o077:
        log.warning("other users may read the key file, and so get in; run chmod 600 %s", path)
    return _read(path)


def _read(path: Path) -> Key:
    with path.open("rb") as file:
        return _trimmed(file.read(_LIMIT + 1), f"the file {path}")


def _trimmed(data: bytes, source: str) -> Key:
    secret = data.removeprefix(b"\xef\xbb\xbf").strip()
    if not secret or len(data) > _LIMIT:
        raise TidegateError(f"the key in {source} is empty, or over 64 KiB; put the same secret text at both ends")
    return Key(secret, source)
