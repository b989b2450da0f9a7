"""Writes one rank's boxes, step by step."""

import operator
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import Any

import numpy as np
import numpy.typing as npt

from tidegate._bytes import pack_attributes
from tidegate._contacts import ContactText
from tidegate._encoder import encode
from tidegate._errors import ClosedError, TidegateError
from tidegate._formats import Bytes
from tidegate._publication import Publication
from tidegate.arrays._cells import DIMENSIONS_LIMIT, DTYPES, RANKS_LIMIT

_TYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
_SMALL_BYTES = 256 << 10
"""Parts below this size share the first block, as an event has few."""
_LARGE_PARTS_LIMIT = 254

_Send = Callable[[list[dict[str, Any]], list[Bytes]], None]


class StepWriter:
    """One writer's share of a step. It is sent when it is closed, unless a `put` or its `with` block has raised."""

    def __init__(self, number: int, send: _Send) -> None:
        self.number = number
        self.is_closed = False
        self._send = send
        self._parts: list[dict[str, Any]] = []
        self._shared = bytearray(1)  # Never empty, so that a writer can be only so many steps ahead.
        self._blocks: list[Bytes] = []

    def put(
        self,
        name: str,
        cells: npt.ArrayLike,
        shape: Sequence[int] | None = None,
        start: Sequence[int] | None = None,
        *,
        dimensions: Sequence[str] = (),
        attributes: Mapping[str, Any] | None = None,
    ) -> None:
        """Puts a copy of an array or a number: all of a variable, or the box at `start` of one that has `shape`."""
        if self.is_closed:
            raise ClosedError(f"step {self.number} is closed, or an earlier put of it has failed")
        try:
            if isinstance(cells, np.ma.MaskedArray):
                raise ValueError(f"{name} would lose its mask; put its filled()")
            self._add(
                name,
                np.asarray(cells),
                shape,
                start,
                [dimensions] if isinstance(dimensions, str) else dimensions,
                attributes or {},
            )
        except BaseException:
            self.abandon()
            raise

    def abandon(self) -> None:
        """Sends nothing of this step, so that readers miss it whole."""
        self.is_closed, self._blocks = True, []

    def close(self) -> None:
        """Sends the step. It waits while a lossless reader is `memory_send` behind."""
        if not self.is_closed:
            blocks = [np.frombuffer(self._shared, np.uint8), *self._blocks]
            self.abandon()
            self._send(self._parts, blocks)

    def __enter__(self) -> "StepWriter":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if error:
            self.abandon()
        self.close()

    def _add(
        self,
        name: str,
        cells: npt.NDArray[Any],
        shape: Sequence[int] | None,
        start: Sequence[int] | None,
        dimensions: Sequence[str],
        attributes: Mapping[str, Any],
    ) -> None:
        dtype = cells.dtype.newbyteorder("<")
        if dtype not in _TYPE_NAMES:
            raise ValueError(f"{name} has cells of {cells.dtype}; they may be booleans, integers, float32 or float64")
        shape = cells.shape if shape is None else tuple(map(operator.index, shape))
        start = (0,) * len(shape) if start is None else tuple(map(operator.index, start))
        if not len(shape) == len(start) == cells.ndim <= DIMENSIONS_LIMIT or any(
            not 0 <= first <= length - count for first, count, length in zip(start, cells.shape, shape, strict=True)
        ):
            raise ValueError(
                f"a box of {cells.shape} at {start} does not lie within {name}, of {shape}, with up to 8 axes"
            )
        if len(dimensions) not in (0, len(shape)):
            raise ValueError(f"{name} has {len(shape)} dimensions, so they cannot be named {dimensions}")
        if not all(isinstance(it, str) and it.isprintable() and 0 < len(it) < 256 for it in (name, *dimensions)):
            raise ValueError("the name of a variable or a dimension has 1 to 255 printable characters")
        fortran = cells.flags.f_contiguous and not cells.flags.c_contiguous
        data = np.array(cells.T if fortran else cells, dtype, order="C").reshape(-1).view(np.uint8)
        block, offset = 0, len(self._shared)
        if len(data) < _SMALL_BYTES or len(self._blocks) == _LARGE_PARTS_LIMIT:
            self._shared += data.data
        else:
            self._blocks.append(data)
            block, offset = len(self._blocks), 0
        variable = {"name": name, "type": _TYPE_NAMES[dtype], "shape": np.array(shape, np.int64)}
        about = {"dimensions": np.array(list(dimensions), str), "attributes": pack_attributes(attributes)}
        box = {"start": np.array(start, np.int64), "count": np.array(cells.shape, np.int64)}
        place = {"order": "FORTRAN" if fortran else "C", "block": np.int32(block), "offset": offset}
        self._parts.append(variable | about | box | place)


class ArrayWriter:
    """One rank of the writers of a stream of steps. One thread at a time uses it.

    It dials the readers at `contacts`, or with none it listens. Settings are those of `tidegate.publish`.
    """

    def __init__(self, stream: str, *contacts: ContactText, rank: int = 0, ranks: int = 1, **settings: object) -> None:
        if not 0 <= rank < ranks <= RANKS_LIMIT:
            raise ValueError(f"there is no rank {rank} of {ranks}: ranks count from 0, up to {RANKS_LIMIT}")
        self._own = {"rank": np.int32(rank), "ranks": np.int32(ranks)}
        self._last = -1
        self._unsent = 0
        self._open: StepWriter | None = None
        self._publication = Publication(stream, contacts, settings)

    @property
    def contact(self) -> str:
        """The contact string of a writer that listens."""
        return self._publication.contact

    @property
    def readers(self) -> int:
        """How many readers there are now, where each rank of a reader is one."""
        return self._publication.subscribers

    def await_readers(self, count: int = 1, timeout: float | None = None) -> None:
        """Waits until there are so many readers. They get every later step."""
        self._publication.await_subscribers(count, timeout)

    def await_read(self, timeout: float | None = None) -> None:
        """Waits until every lossless reader is done with the steps so far."""
        self._publication.await_handled(timeout=timeout)

    def begin_step(self, number: int | None = None) -> StepWriter:
        """Begins the step after the last, or one with a higher number that is the same on every rank."""
        self._require_no_open_step()
        step = self._last + 1 if number is None else operator.index(number)
        if not self._last < step < 2**63 - 1:
            raise ValueError(f"step {step} cannot follow step {self._last}: numbers rise, from 0")
        abandoned, self._unsent, self._last = self._unsent, self._unsent + 1, step

        def send(parts: list[dict[str, Any]], blocks: list[Bytes]) -> None:
            piece = {"step": step, **self._own, "abandoned": abandoned, "parts": parts, "blocks": blocks}
            self._publication._submit(encode(piece), None)
            self._unsent = 0

        self._open = StepWriter(step, send)
        return self._open

    def end(self) -> None:
        """Tells the readers that no step follows. If the last was abandoned, they raise."""
        self._require_no_open_step()
        self._publication._report_gap(self._unsent)
        self._unsent = 0
        self._publication.end()

    def close(self) -> None:
        """Gives up a step that is open, and waits until the readers are done with the others."""
        if self._open:
            self._open.abandon()
        self._publication.close()

    def __enter__(self) -> "ArrayWriter":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        """Ends the stream and waits for it to be read, unless the block raised; and closes."""
        try:
            if not error and not self._publication._closing:
                self.end()
                self.await_read(self._publication._settings.close_timeout)
        except BaseException as e:
            error = e
            raise
        finally:
            self._publication.__exit__(kind, error, trace)

    def _require_no_open_step(self) -> None:
        if self._open and not self._open.is_closed:
            raise TidegateError(f"step {self._last} has not been closed")
