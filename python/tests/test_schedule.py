"""The schedule, on a simulated clock and link."""

from collections import deque

import pytest

from tidegate._schedule import LARGEST_CHUNK, Pace, Schedule
from tidegate._settings import read_settings


def simulate(speed, seconds, **settings):
    """Returns the start, the end and the length of each chunk of an endless pull."""
    schedule, pace = Schedule(read_settings("subscription", settings)), Pace()
    now, free_at, flying, chunks = 1000.0, 0.0, deque(), []
    while now < 1000 + seconds:
        length, wait = schedule.admit(2**40, pace, now, now) if pace.in_flight < 2 * LARGEST_CHUNK else (0, 1)
        if length:
            free_at = max(free_at, now + 1e-4) + length / speed
            pace.granted(length, now)
            flying.append((free_at, length))
            chunks.append((now - 1000, free_at - 1000, length))
        elif flying and flying[0][0] <= now + wait:
            now, length = flying.popleft()
            pace.arrived(length, now)
        else:
            now += wait + 1e-9
    return chunks


@pytest.mark.parametrize("speed", [1e6, 35e6, 3e9])
def test_chunks_start_and_end_inside_the_windows_and_fill_them(speed):
    chunks = simulate(speed, 10, pull_period=1, pull_windows="700ms..900ms|100ms..200ms")
    for start, end, _ in chunks:
        assert any(
            low <= start % 1 + 1e-9 and end - start // 1 <= high + 1e-3 for low, high in [(0.1, 0.2), (0.7, 0.9)]
        )
    assert sum(length for _, _, length in chunks) > 0.9 * 3 * speed


def test_every_window_admits_a_chunk_however_slow_the_link():
    assert len(simulate(10_000, 10, pull_period=1, pull_windows="0ms..1ms")) == 10


def test_the_rate_is_kept():
    chunks = simulate(1e9, 10, pull_rate="10MB")
    assert sum(length for _, _, length in chunks) == pytest.approx(100e6, rel=0.01)


@pytest.mark.parametrize("windows", ["1s..3s", "1s..1s", "0s..1s|500ms..2s", "22:00..06:00", "1s", None])
def test_impossible_windows_are_refused(windows):
    with pytest.raises(ValueError, match="pull_windows"):
        Schedule(read_settings("subscription", {"pull_period": 2, "pull_windows": windows}))
