"""Settings, from keywords and from TIDEGATE_ATTRS. They mean what docs/reference/attributes.md says."""

import dataclasses
import datetime as dt
import difflib
import math
import os
import re
import socket
from collections.abc import Callable, Mapping
from typing import Any

_NAME = re.compile(r"[A-Za-z0-9._/:-]{1,255}")
_ENTRY = re.compile(r'\s*([\w.-]+)\s*=\s*((?:"(?:[^"\\]|\\.)*"|[^",])+)(?:,\s*|$)')
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?|\.\d+)\s*([A-Za-z]*)")
_SIZES = {"": 1, "B": 1, "kB": 1e3, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}
_SIZES |= {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
_DURATIONS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}

# The variable serves the job's Java processes too. These tune only those, and change nothing that is promised.
_TUNES_JAVA = re.compile(r"fabric\..*|idle|jmx|trace|read-in-place|retries|rails|pull\.(concurrency|order|chunk)")


def check_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is no name: that has 1 to 255 letters, digits and the signs . - _ / :")
    return name


def _amount(value: Any, units: Mapping[str, float], example: str) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and value >= 0:
        return value
    found = _AMOUNT.fullmatch(str(value).strip())
    if not found or (found[2] not in units and (found[2] or float(found[1]))):
        raise ValueError(f"expected {example}")
    return float(found[1]) * units.get(found[2], 0)


def size(value: Any) -> int:
    amount = _amount(value, _SIZES, "a size, such as 4096 or '64MiB'")
    if not 1 <= amount < 2**63:
        raise ValueError("expected a byte or more")
    return round(amount)


def duration(value: Any) -> float:
    if isinstance(value, dt.timedelta):
        value = value.total_seconds()
    seconds = math.inf if value == "forever" else _amount(value, _DURATIONS, "seconds, or text such as '300ms'")
    return seconds if seconds < 2**33 else math.inf


def _positive_duration(value: Any) -> float:
    if not (seconds := duration(value)):
        raise ValueError("expected more than 0")
    return seconds


def _items(value: Any) -> tuple[str, ...]:
    return tuple(str(item).strip() for item in (value.split("|") if isinstance(value, str) else value))


def _windows(value: Any) -> tuple[tuple[float, float], ...]:
    spans = [item.split("..") for item in _items(value)]
    if not spans or any(len(span) != 2 or ":" in span[0] for span in spans):
        raise ValueError("expected spans of a period, such as '0ms..200ms|500ms..600ms'; times of day need Java")
    return tuple(sorted((duration(start), duration(end)) for start, end in spans))


def _counts(value: Any) -> tuple[tuple[str, int], ...]:
    return tuple((stream, int(count)) for stream, _, count in (item.rpartition(":") for item in _items(str(value))))


def _instant(value: Any) -> float:
    time = value if isinstance(value, dt.datetime) else dt.datetime.fromisoformat(value.replace("Z", "+00:00"))
    if time.utcoffset() is None:
        raise ValueError("expected an instant with an offset, such as '2030-01-31T12:00:00Z'")
    return time.timestamp()


def _start(value: Any) -> str:
    return value.astimezone(dt.timezone.utc).isoformat() if isinstance(value, dt.datetime) else str(value)


def _one_of(*words: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in words:
            raise ValueError("expected " + " or ".join(words))
        return str(value)

    return parse


def _transport(value: Any) -> str:
    if "socket" not in _items(value):
        raise ValueError("Python has only the socket transport")
    return "socket"


def _setting(default: Any, parse: Callable[[Any], Any], only: str = "") -> Any:
    return dataclasses.field(default=default, metadata={"parse": parse, "only": only})


@dataclasses.dataclass(frozen=True)
class Settings:
    """Durations are in seconds."""

    name: str = _setting("", check_name)
    address: str = _setting("127.0.0.1:0", str)
    advertise: tuple[str, ...] = _setting((), _items)
    contact_file: str = _setting("", os.path.abspath)
    key_file: str = _setting("", os.fspath)
    second_key_file: str = _setting("", os.fspath)
    auth: str = _setting("key", _one_of("key", "none"))
    encrypt: str = _setting("auto", _one_of("auto", "always", "never"))
    transport: str = _setting("socket", _transport)
    piggyback_limit: int | None = _setting(None, lambda value: min(size(value), 1 << 20))
    connection_limit: int = _setting(10_000, int)
    connect_timeout: float = _setting(30.0, duration)
    peer_timeout: float = _setting(10.0, _positive_duration)
    redial_timeout: float | None = _setting(None, duration)
    queue: int | None = _setting(None, size)
    overflow: str = _setting("", _one_of("block", "drop-oldest", "latest", "disconnect"))
    delivery: str = _setting("", _one_of("at-most-once", "at-least-once"))

    wait_for: tuple[tuple[str, int], ...] = _setting((), _counts, "publication")
    submit_timeout: float = _setting(math.inf, duration, "publication")
    close_timeout: float = _setting(30.0, duration, "publication")
    memory_send: int = _setting(1 << 30, size, "publication")

    subscriber: str = _setting("", check_name, "subscription")
    start: str = _setting("retained", _start, "subscription")
    memory_receive: int = _setting(1 << 30, size, "subscription")
    pull_period: float = _setting(0.0, _positive_duration, "subscription")
    pull_windows: tuple[tuple[float, float], ...] = _setting((), _windows, "subscription")
    pull_base: float = _setting(0.0, _instant, "subscription")
    pull_rate: int = _setting(0, size, "subscription")

    @property
    def own_name(self) -> str:
        return self.name or f"{os.getpid()}@{socket.gethostname()}"

    @property
    def redial_seconds(self) -> float:
        return self.connect_timeout if self.redial_timeout is None else self.redial_timeout


def read_settings(role: str, keywords: Mapping[str, object]) -> Settings:
    """Returns the settings of a "publication" or a "subscription". Keywords override the variable."""
    fields = {field.name: field.metadata for field in dataclasses.fields(Settings)}
    own = [name for name, about in fields.items() if about["only"] in ("", role)]
    given: dict[str, tuple[str, object]] = {}
    for written, text in _variable():
        name = re.sub(r"[.-]", "_", written)
        if name in own:
            given[name] = f"{written} in TIDEGATE_ATTRS", text
        elif name not in fields and not _TUNES_JAVA.fullmatch(written):
            raise ValueError(f"TIDEGATE_ATTRS sets {written}, which Python does not have")
    for name, value in keywords.items():
        if name not in own:
            nearest = "".join(f"; the nearest is {it}" for it in difflib.get_close_matches(name, own, 1))
            raise TypeError(f"a {role} in Python has no setting {name}{nearest}")
        if value is not None:
            given[name] = name, value
    values = {}
    for name, (label, value) in given.items():
        try:
            values[name] = fields[name]["parse"](value)
        except (ValueError, TypeError, AttributeError) as e:
            raise ValueError(f"{label} cannot be {value!r}: {e}") from None
    settings = Settings(**values)
    if settings.delivery == "at-least-once" and settings.overflow not in ("", "block"):
        raise ValueError("delivery=at-least-once loses nothing, so it cannot go with an overflow other than block")
    return settings


def _variable() -> list[tuple[str, str]]:
    text, at, entries = os.environ.get("TIDEGATE_ATTRS", "").strip(), 0, []
    while at < len(text):
        entry = _ENTRY.match(text, at)
        if not entry:
            raise ValueError(f"TIDEGATE_ATTRS has no name=value at column {at + 1}")
        entries.append((entry[1], re.sub(r'"((?:[^"\\]|\\.)*)"', _unquoted, entry[2].strip())))
        at = entry.end()
    return entries


def _unquoted(quoted: re.Match[str]) -> str:
    return re.sub(r'\\(["\\])', r"\1", quoted[1])
