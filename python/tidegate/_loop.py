"""The thread that does a publication's or a subscription's I/O, and the lock that guards their state."""

import asyncio
import contextlib
import math
import socket
import threading
from collections.abc import Callable

from tidegate._errors import TidegateError, log

Action = Callable[[], object]


class Timer:
    """An action that has yet to run. The loop's lock guards it."""

    def __init__(self, action: Action | None = None) -> None:
        self._action = action

    def cancel(self) -> None:
        self._action = None

    @property
    def is_set(self) -> bool:
        return self._action is not None

    def fire(self) -> None:
        action, self._action = self._action, None
        if action:
            action()


class Loop:
    """Runs each action with `lock` held, and then wakes those whose wait is over.

    A program's threads take the lock for a few steps of bookkeeping. They never touch a socket, so no interrupt can
    tear a frame, and none of the program's code runs under the lock.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._changed = threading.Condition(self.lock)
        self._awaited: list[Callable[[], object]] = []
        self._stopped = False
        self._fault: Exception | None = None
        self._events = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._events.run_forever, name="tidegate-loop", daemon=True)
        self._thread.start()

    def soon(self, action: Action) -> None:
        """From any thread. Once the loop has stopped it does nothing."""
        self._post(lambda: self._run(action))

    def later(self, seconds: float, action: Action) -> Timer:
        """From any thread."""
        timer = Timer(action)
        if seconds < math.inf:
            self._post(lambda: self._events.call_later(seconds, self._run, timer.fire))
        return timer

    def on_readable(self, sock: socket.socket, action: Action | None) -> None:
        """In the loop."""
        if action:
            self._events.add_reader(sock, self._run, action)
        else:
            self._events.remove_reader(sock)

    def on_writable(self, sock: socket.socket, action: Action | None) -> None:
        """In the loop."""
        if action:
            self._events.add_writer(sock, self._run, action)
        else:
            self._events.remove_writer(sock)

    def wait(self, ready: Callable[[], object], seconds: float | None) -> bool:
        """Waits in a program's thread, and returns whether `ready` came true in time."""
        with self.lock:
            limit = None if seconds is None or seconds > threading.TIMEOUT_MAX else seconds
            self._awaited.append(ready)
            try:
                came_true = self._changed.wait_for(lambda: self._fault or ready(), limit)
            finally:
                self._awaited.remove(ready)
            if self._fault:
                raise TidegateError(f"a fault in Tidegate stopped this stream: {self._fault!r}") from self._fault
            return bool(came_true)

    def stop(self, last: Action) -> None:
        """Runs a last action, and ends the thread."""

        def finish() -> None:
            self._stopped = True
            self._events.stop()
            self._changed.notify_all()
            last()

        self.soon(finish)
        with self.lock:  # Waiting lets go of it even if a signal handler has interrupted its holder.
            self._changed.wait_for(lambda: self._stopped)
        self._thread.join()
        self._events.close()

    def _post(self, callback: Action) -> None:
        if threading.current_thread() is self._thread:
            self._events.call_soon(callback)
        else:
            with contextlib.suppress(RuntimeError):
                self._events.call_soon_threadsafe(callback)

    def _run(self, action: Action) -> None:
        if self._stopped:
            return
        with self.lock:
            try:
                action()
                # Waking a thread only to look costs more than a read does.
                if any(ready() for ready in self._awaited):
                    self._changed.notify_all()
            except Exception as e:
                log.exception("a fault in Tidegate")
                self._fault = e
                self._changed.notify_all()
