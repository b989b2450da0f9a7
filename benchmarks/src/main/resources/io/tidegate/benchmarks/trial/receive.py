"""Receives arrays from a Java sender. Arguments: tidegate or socket, and their size."""

import socket
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt

import tidegate

size = int(sys.argv[2])


def check(payload: npt.NDArray[np.uint8]) -> None:
    words = payload.view(np.int64)
    if len(payload) != size or words[0] != 0 or words[-1] != size - 8:
        raise ValueError("a payload is damaged")


def tell(address: object) -> None:
    Path("address.draft").write_text(str(address))
    Path("address.draft").rename("address")


def subscribe() -> None:
    with tidegate.subscribe("frames") as events:
        tell(events.contact)
        for event in events:
            check(event["payload"])


def read_socket() -> None:
    """One array is used again and again, and one call fills it. A first byte of 0 asks for an answer."""
    payload = np.empty(size, np.uint8)
    with socket.create_server(("127.0.0.1", 0)) as server:
        tell(server.getsockname()[1])
        sock = server.accept()[0]
    while kind := sock.recv(1):
        if kind == b"\0":
            sock.send(kind)
        else:
            check(payload[: sock.recv_into(payload.data, size, socket.MSG_WAITALL)])


subscribe() if sys.argv[1] == "tidegate" else read_socket()
