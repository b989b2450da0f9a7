"""When a pull may take its next chunk, and how large that is. It takes times, and reads no clock."""

import math
from itertools import pairwise

from tidegate._settings import Settings

LARGEST_CHUNK = 8 << 20
SMALLEST_CHUNK = 4096
_BURST_SECONDS = 0.01


class Pace:
    """One link's bytes in flight, and how fast its last chunks came. The loop's lock guards it."""

    def __init__(self) -> None:
        self.in_flight = 0
        self.window_used = -math.inf
        """The start of the last window in which it got a chunk."""
        # As if a megabyte a second had been seen, which the first few chunks outweigh.
        self._bytes, self._seconds, self._since = 1e3, 1e-3, 0.0

    @property
    def speed(self) -> float:
        return self._bytes / self._seconds

    def granted(self, length: int, now: float) -> None:
        if not self.in_flight:
            self._since = now
        self.in_flight += length

    def arrived(self, length: int, now: float) -> None:
        self.in_flight -= length
        self._bytes = 0.75 * self._bytes + length
        self._seconds = 0.75 * self._seconds + max(now - self._since, 1e-6)
        self._since = now


class Schedule:
    """A subscription's windows and rate. The loop's lock guards it."""

    def __init__(self, settings: Settings) -> None:
        self._period, self._windows = settings.pull_period, settings.pull_windows
        self._base, self._rate = settings.pull_base, settings.pull_rate
        self._rate_free_at = -math.inf
        edges = [edge for window in self._windows for edge in window] + [self._period * (1 + 1e-12)]
        if bool(self._windows) != (0 < self._period < math.inf):
            raise ValueError("pull_period and pull_windows go together, as in pull_period=1, pull_windows='0s..200ms'")
        if any(a > b for a, b in pairwise(edges)) or any(start == end for start, end in self._windows):
            raise ValueError("pull_windows may not be empty, overlap, or pass the end of pull_period")

    @property
    def is_set(self) -> bool:
        return bool(self._windows or self._rate)

    def until_window(self, wall: float) -> float:
        """Returns how long it is until a window opens, or 0 inside one."""
        return max(0.0, self._window(wall)[0] - wall) if self._windows else 0.0

    def admit(self, wanted: int, pace: Pace, wall: float, now: float) -> tuple[int, float]:
        """Returns the size of a chunk that starts now; or 0, and after how long it is worth asking again."""
        length = min(wanted, LARGEST_CHUNK)
        start = 0.0
        if self._windows:
            start, end = self._window(wall)
            if wall < start:
                return 0, start - wall
            # Half of what would still fit, so that a wrong speed is put right before the window shuts.
            fits = int(pace.speed * (end - wall) - pace.in_flight) // 2
            if fits < min(length, SMALLEST_CHUNK) and (pace.in_flight or pace.window_used == start):
                return 0, end - wall
            length = min(length, max(fits, SMALLEST_CHUNK))
        if self._rate:
            if now < self._rate_free_at:
                return 0, self._rate_free_at - now
            length = min(length, math.ceil(self._rate * _BURST_SECONDS))
            self._rate_free_at = max(self._rate_free_at, now - _BURST_SECONDS / 2) + length / self._rate
        pace.window_used = start
        return length, 0.0

    def _window(self, wall: float) -> tuple[float, float]:
        """Returns the window that is open, or else the next."""
        first = (wall - self._base) // self._period
        bases = [self._base + period * self._period for period in (first, first + 1, first + 2)]
        return next((base + start, base + end) for base in bases for start, end in self._windows if base + end > wall)
