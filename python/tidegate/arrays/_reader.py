"""Reads whole steps from all their writers."""

import math
import time
from collections.abc import Iterator, Mapping
from types import TracebackType

from tidegate._contacts import ContactText
from tidegate._errors import DeadlineError, FormatError, ProtocolError, TidegateError, printable
from tidegate._subscription import NoEventError, Subscription
from tidegate.arrays._variable import Variable
from tidegate.arrays._whole_steps import Held, WholeSteps

_LOOK_SECONDS = 0.1
_NO_PIECE = (LookupError, TypeError, ValueError, AttributeError, ProtocolError)


class Step(Mapping[str, Variable]):
    """One whole step: its variables by name. The writers keep it until it is closed, which the reader's `next` does."""

    def __init__(self, stream: str, number: int, pieces: list[Held], missed: int, timeout: float | None) -> None:
        self.number = number
        self.missed = missed
        """How many steps just before it were dropped, abandoned, or sent before the reader had found every writer."""
        self._about = f"step {number} of stream {stream}"
        self._pieces = pieces
        self._variables: dict[str, Variable] = {}
        for piece, _, _ in pieces:
            for part in piece["parts"]:
                variable = self._variables.setdefault(part["name"], Variable(part, self._about, timeout))
                variable._add(piece["rank"], part, piece["blocks"])

    def __getitem__(self, name: str) -> Variable:
        if name not in self._variables:
            raise KeyError(f"{self._about} has no variable {name}, but {list(self._variables)[:20]}")
        return self._variables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        return f"{self._about}: {list(self._variables.values())}"

    def close(self) -> None:
        """Counts the step as handled, and lets the writers have its memory back."""
        for held in self._pieces:
            held.receipt.done()
        for variable in self._variables.values():
            variable._is_closed = True


class _Pieces(Subscription):
    _on_demand = True

    def expect(self, writers: int) -> None:
        self._publishers = max(self._publishers, writers)


class ArrayReader:
    """Reads a stream of steps. One thread at a time uses it.

    Its writers are at `contacts`, such as a folder of contact files; or with none they dial it. Settings are those of
    `tidegate.subscribe`, such as `overflow="latest"`.
    """

    def __init__(self, stream: str, *contacts: ContactText, **settings: object) -> None:
        self._stream = stream
        self._steps = WholeSteps(stream)
        self._current: Step | None = None
        self._pieces = _Pieces(stream, contacts, "", 1, settings)

    @property
    def contact(self) -> str:
        """The contact string of a reader that listens."""
        return self._pieces.contact

    def next(self, timeout: float | None = None) -> Step | None:
        """Closes the step before, and returns the next that every writer has sent, or None at the end.

        The timeout holds for this, and then for each selection from the step.
        """
        if self._current is not None:
            self._current.close()
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self._steps.is_whole:
            left = deadline - time.monotonic()
            try:
                if not self._receive(max(0, min(left, _LOOK_SECONDS))):
                    self._check_nothing_is_left()
                    return None
            except NoEventError as e:
                if self._pieces.is_delivered:
                    self._check_nothing_is_left()
                if left <= _LOOK_SECONDS:
                    raise DeadlineError(f"{self._steps.lack()}, after {timeout} s") from e
        number, pieces, missed = self._steps.take()
        try:
            self._current = Step(self._stream, number, pieces, missed, timeout)
        except _NO_PIECE as e:
            raise self._refuse(
                pieces, FormatError(f"step {number} of stream {self._stream} cannot be read: {e}")
            ) from e
        return self._current

    def close(self) -> None:
        """Closes its step, and leaves the stream, so that no writer waits for it."""
        if self._current is not None:
            self._current.close()
        self._pieces.unsubscribe()

    def __iter__(self) -> Iterator[Step]:
        while (step := self.next()) is not None:
            yield step

    def __enter__(self) -> "ArrayReader":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        """If the block raised, its step stays unhandled, and an at-least-once reader's place is kept."""
        if error:
            self._pieces.close()
        self.close()

    def _receive(self, seconds: float) -> bool:
        piece = self._pieces.next(seconds)
        if piece is None:
            return False
        info, receipt = self._pieces.info, self._pieces.defer()
        held = Held(piece, receipt, info.missed)
        try:
            self._steps.add(held._replace(missed=info.missed + piece["abandoned"]), info.redelivered, info.publisher)
        except TidegateError as e:
            raise self._refuse([held], e) from None
        except _NO_PIECE:
            fields = printable(list(piece))
            raise self._refuse([held], FormatError(f"stream {self._stream} holds no steps, but {fields}")) from None
        self._pieces.expect(self._steps.ranks)
        return True

    def _check_nothing_is_left(self) -> None:
        if self._steps.present:
            lack = self._steps.lack()
            self._steps.clear()
            raise TidegateError(f"{lack}, and all have ended the stream")

    def _refuse(self, pieces: list[Held], failure: TidegateError) -> TidegateError:
        """Tells their writers of pieces that cannot be used, and leaves the stream."""
        for held in pieces:
            held.receipt.fail(failure)
        self._pieces.close()
        return failure
