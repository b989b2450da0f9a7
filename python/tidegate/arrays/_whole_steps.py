"""Lines up the pieces of a stream's writers."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tidegate._errors import TidegateError
from tidegate._subscription import Receipt
from tidegate.arrays._cells import RANKS_LIMIT


class Held(NamedTuple):
    """A writer's piece of a step, the duty to let go of it, and how many that writer dropped just before."""

    piece: dict[str, Any]
    receipt: Receipt
    missed: int


@dataclass
class _Writer:
    line: dict[int, Held] = field(default_factory=dict)
    last: int = -1
    missed: int = 0


class WholeSteps:
    """Each writer's steps rise, so a step is let go once any has passed it over. It belongs to the reader's thread."""

    def __init__(self, stream: str) -> None:
        self.ranks = 0
        self.step = 0
        """The lowest that may yet be whole."""
        self.present = 0
        """How many writers' pieces of that step are here."""
        self._stream = stream
        self._writers: defaultdict[int, _Writer] = defaultdict(_Writer)

    @property
    def is_whole(self) -> bool:
        return 0 < self.present == self.ranks

    def add(self, held: Held, redelivered: bool, publisher: str) -> None:
        """Takes over a piece, unless it raises."""
        step, rank, ranks = (held.piece[name] for name in ("step", "rank", "ranks"))
        about = f"writer {rank} of stream {self._stream}, at {publisher},"
        if not 0 <= rank < ranks <= RANKS_LIMIT or step < 0 or self.ranks not in (0, ranks):
            raise TidegateError(f"{about} sent step {step} as one of {ranks} writers, and another says {self.ranks}")
        self.ranks, writer = ranks, self._writers[rank]
        repeat = step <= writer.last
        if repeat and not redelivered:
            raise TidegateError(
                f"{about} sent step {step} after step {writer.last}: two writers have that rank, or the run began"
                " again, and then needs a new reader"
            )
        writer.last = max(writer.last, step)
        if step < self.step:
            writer.missed += 0 if repeat else held.missed + 1
            held.receipt.done()
            return
        self.present += not writer.line
        if former := writer.line.get(step):
            former.receipt.done()  # It came on a connection that has ended.
        writer.line[step] = held
        self.skip_to(min(writer.line))

    def take(self) -> tuple[int, list[Held], int]:
        """Hands over the step that is whole: its number, its pieces by rank, and how many steps were missed."""
        number, pieces, missed = self.step, [], 0
        for _, writer in sorted(self._writers.items()):
            pieces.append(writer.line.pop(number))
            missed, writer.missed = max(missed, writer.missed + pieces[-1].missed), 0
        self.skip_to(number + 1)
        return number, pieces, missed

    def skip_to(self, lowest: int) -> None:
        """Lets go of all below a step, and of any more that this rules out."""
        while lowest > self.step:
            self.step = lowest
            for writer in self._writers.values():
                for held in [writer.line.pop(step) for step in list(writer.line) if step < lowest]:
                    writer.missed += held.missed + 1
                    held.receipt.done()
            firsts = [min(writer.line) for writer in self._writers.values() if writer.line]
            self.present, lowest = len(firsts), max(firsts, default=lowest)

    def clear(self) -> None:
        self.skip_to(1 + max((writer.last for writer in self._writers.values()), default=-1))

    def lack(self) -> str:
        """Says whom the next step is waiting for."""
        if not self.present:
            return f"no writer of stream {self._stream} has sent a {'further ' if self.ranks else ''}step"
        here = {rank for rank, writer in self._writers.items() if writer.line}
        absent = [str(rank) for rank in range(self.ranks) if rank not in here]
        more = f" and {len(absent) - 8} more" if len(absent) > 8 else ""
        return f"step {self.step} of stream {self._stream} lacks writer {', '.join(absent[:8])}{more} of {self.ranks}"
