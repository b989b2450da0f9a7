"""Processes, waits and a relay that can be cut. Every wait has a deadline."""

import contextlib
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from tidegate._contacts import parse_contact, read_contact_file

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 60


def until(ready, what="a condition"):
    deadline = time.monotonic() + PATIENCE
    while not (result := ready()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.005)
    return result


def rest(stream):
    """Returns a subscription's events up to its end."""
    return list(iter(lambda: stream.next(PATIENCE), None))


def numbers(events):
    return [event["n"] for event in events]


def lines(count, first=0):
    return "".join(f'{{"n":{n}}}\n' for n in range(first, first + count))


class Child:
    def __init__(self, words, environment):
        self._out, self._err = (Path(tempfile.mkstemp(dir=".", prefix=".child")[1]).absolute() for _ in range(2))
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(
                list(map(str, words)),
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                env=os.environ | environment,
                start_new_session=True,
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def write(self, text, close=False):
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()
        if close:
            self.process.stdin.close()
        return self

    def await_out(self, text):
        until(lambda: self.process.poll() is not None or text in self.out, text)
        assert text in self.out, self.err

    def exits(self, status=0):
        assert self.process.wait(PATIENCE) == status, self.err
        return self

    def stop(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE)

    def close(self):
        if self.process.poll() is None and "mpirun" in self.process.args[0]:
            self.process.terminate()  # It passes that on to its ranks.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
        self.kill()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        print(self.process.args[-8:], self.err[-3000:])


class Relay:
    """Passes connections on to a listener, and keeps what it sends."""

    def __init__(self, target):
        self._target = target
        self._server = socket.create_server(("127.0.0.1", 0))
        self.contact = f"127.0.0.1:{self._server.getsockname()[1]}"
        self.heard = bytearray()
        self.cut_after = None
        """The count of heard bytes at which the connection is cut, once."""
        self.is_down = False
        self._sockets = []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        for sock in self._sockets[:]:
            with contextlib.suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._sockets.append(self._server)
        self.cut()
        for sock in self._sockets:
            sock.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._server.accept()[0]
                try:
                    if self.is_down:
                        raise ConnectionError
                    contact = parse_contact(self._target)
                    listening = read_contact_file(contact) if isinstance(contact, Path) else contact
                    far = socket.create_connection(tuple(listening.addresses[0].split(":")))
                except Exception:
                    near.close()
                    continue
                self._sockets += near, far
                for pair in (near, far, False), (far, near, True):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink, keeps):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if keeps:
                    self.heard += data
                    if self.cut_after is not None and len(self.heard) >= self.cut_after:
                        self.cut_after = None
                        self.cut()
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
