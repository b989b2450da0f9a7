"""Joins two new tun devices, left and right, by a line that delays each packet, until its input ends.

Usage: delay_line.py DELAY_MS JITTER_MS. It stands in for netem, which not every kernel has.
Jitter is even and drawn for each packet, so packets overtake each other.
"""

import contextlib
import fcntl
import heapq
import itertools
import os
import random
import select
import struct
import sys
import time

TUNSETIFF = 0x400454CA
TUN_WITHOUT_HEADER = 0x1001


def open_tun(name: str) -> int:
    device = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), TUN_WITHOUT_HEADER))
    return device


def main(delay: float, jitter: float) -> None:
    left, right = open_tun("left"), open_tun("right")
    print("ready", flush=True)
    on_the_way: list[tuple[float, int, int, bytes]] = []
    order = itertools.count()
    while True:
        wait = max(0.0, on_the_way[0][0] - time.monotonic()) if on_the_way else None
        readable = select.select([0, left, right], [], [], wait)[0]
        if 0 in readable:
            return
        for device in readable:
            with contextlib.suppress(BlockingIOError):
                for _ in range(64):
                    due = time.monotonic() + delay + random.uniform(0, jitter)
                    heapq.heappush(on_the_way, (due, next(order), left + right - device, os.read(device, 1 << 16)))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            _, _, device, packet = heapq.heappop(on_the_way)
            with contextlib.suppress(OSError):  # The device is down, and the packet is lost as on a wire.
                os.write(device, packet)


if __name__ == "__main__":
    main(float(sys.argv[1]) / 1000, float(sys.argv[2]) / 1000)
