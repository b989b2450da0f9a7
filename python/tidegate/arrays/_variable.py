"""A variable of a step, and the pulling of selections from the writers' boxes."""

import math
import operator
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from tidegate._bytes import unpack_attributes
from tidegate._errors import ClosedError, DeadlineError, FormatError
from tidegate._pulls import Pull
from tidegate._subscription import RemoteBlock
from tidegate.arrays._cells import DTYPES

_SLAB_BYTES = 4 << 20
_PIPELINE_BYTES = 32 << 20

_Cells = npt.NDArray[Any]


class _Box(NamedTuple):
    """What one writer has put, and where its cells lie."""

    rank: int
    axes: list[range]
    fortran: bool
    block: RemoteBlock
    offset: int

    def __str__(self) -> str:
        return f"[{', '.join(f'{axis.start}:{axis.stop}' for axis in self.axes)}] of writer {self.rank}"


class _Slab(NamedTuple):
    """Cells that one pull brings. The target's axes are in the order in which they come, the slowest first."""

    block: RemoteBlock
    offset: int
    strides: list[int]
    target: _Cells


class Variable:
    """An array whose cells are at its writers. Indexing it as with numpy pulls just those that are selected."""

    def __init__(self, part: dict[str, Any], about: str, timeout: float | None) -> None:
        self.name: str = part["name"]
        self.dtype: np.dtype[Any] = DTYPES[part["type"]]
        self.shape: tuple[int, ...] = tuple(map(int, part["shape"]))
        self.dimensions: tuple[str, ...] = ()
        self.attributes: dict[str, Any] = {}
        self._about, self._timeout = about, timeout
        self._boxes: list[_Box] = []
        self._is_closed = False

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __repr__(self) -> str:
        return f"{self.dtype} {self.name}{list(self.shape)}"

    def __getitem__(self, selection: Any) -> Any:
        """Returns the cells that integers, slices and `...` select. A bound outside the shape is an IndexError."""
        if self._is_closed:
            raise ClosedError(f"{self._about} is closed")
        axes, finish = _parse(selection, self)
        result = np.empty([len(axis) for axis in axes], self.dtype)
        if not self.shape:
            return self._scalar()
        shares = [(box, share) for box in self._boxes if (share := _share(axes, box))]
        self._check_cover([box for box, _ in shares], sum(result[share].size for _, share in shares), result.size)
        self._pull(slab for box, share in shares for slab in _split(self._slab(box, axes, share, result[share])))
        return result[finish]

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> _Cells:
        return np.asarray(self[...], dtype)

    def _add(self, rank: int, part: dict[str, Any], blocks: list[RemoteBlock]) -> None:
        """Raises ValueError for a part that contradicts the others, or that no writer makes."""
        other, names = Variable(part, "", None), tuple(part["dimensions"])
        if repr(other) != repr(self) or (names and self.dimensions and names != self.dimensions):
            raise ValueError(f"writer {rank} puts {other}{names}, and another {self}{self.dimensions}")
        axes = [range(start, start + count) for start, count in zip(part["start"], part["count"], strict=True)]
        box = _Box(rank, axes, part["order"] == "FORTRAN", blocks[part["block"]], part["offset"])
        length = math.prod(map(len, axes)) * self.dtype.itemsize
        inside = all(0 <= it.start <= it.stop <= end for it, end in zip(axes, self.shape, strict=True))
        if not inside or not 0 <= box.offset <= box.block.length - length:
            raise ValueError(f"the box {box} does not lie within {self}")
        self.dimensions = self.dimensions or names
        self.attributes = self.attributes or unpack_attributes(part["attributes"].tobytes())
        self._boxes.append(box)

    def _scalar(self) -> Any:
        values = np.empty(len(self._boxes), self.dtype)
        size = self.dtype.itemsize
        self._pull(_Slab(box.block, box.offset, [size], values[i : i + 1]) for i, box in enumerate(self._boxes))
        if values.tobytes() != values[:1].tobytes() * len(values):
            raise FormatError(f"in {self._about}, writers put different values of the scalar {self.name}")
        return values[0]

    def _check_cover(self, boxes: list[_Box], covered: int, cells: int) -> None:
        starts = np.array([[axis.start for axis in box.axes] for box in boxes])
        stops = np.array([[axis.stop for axis in box.axes] for box in boxes])
        for index, box in enumerate(boxes):
            shared = ((starts[:index] < stops[index]) & (starts[index] < stops[:index])).all(axis=1)
            if shared.any():
                raise FormatError(f"in {self._about}, boxes of {self} overlap: {boxes[shared.argmax()]} and {box}")
        if covered != cells:
            raise FormatError(f"in {self._about}, no writer has put {cells - covered} of the {cells} cells of {self}")

    def _slab(self, box: _Box, axes: list[range], share: tuple[slice, ...], target: _Cells) -> _Slab:
        cells = [axis[part] for axis, part in zip(axes, share, strict=True)]
        offset, stride, strides = box.offset, self.dtype.itemsize, list[int]()
        for own, wanted in list(zip(box.axes, cells, strict=True))[:: 1 if box.fortran else -1]:
            offset += (wanted.start - own.start) * stride
            strides.insert(0, wanted.step * stride)
            stride *= len(own)
        return _Slab(box.block, offset, strides, target.T if box.fortran else target)

    def _pull(self, slabs: Iterator[_Slab]) -> None:
        """Copies each slab to its place while the next ones come, unless it can be pulled straight there."""
        deadline = time.monotonic() + (math.inf if self._timeout is None else self._timeout)
        flying: deque[tuple[_Slab, _Cells, Pull]] = deque()
        flying_bytes = 0

        def finish_oldest() -> int:
            slab, landing, pull = flying[0]
            link = slab.block.offer.link
            if not link.loop.wait(lambda: pull.is_over, deadline - time.monotonic()):
                raise DeadlineError(
                    f"cells of {self} in {self._about} did not come from {link.who} in {self._timeout} s"
                )
            if pull.failure:
                raise type(pull.failure)(f"cannot read {self._about}: {pull.failure}")
            if landing is not slab.target:
                slab.target[...] = landing
            flying.popleft()
            return landing.nbytes

        try:
            for slab in slabs:
                while flying_bytes > _PIPELINE_BYTES - _SLAB_BYTES:
                    flying_bytes -= finish_oldest()
                landing = slab.target if slab.target.flags.c_contiguous else np.empty(slab.target.shape, self.dtype)
                offer = slab.block.offer
                with offer.link.loop.lock:
                    pull = offer.link.select(offer, _ranges(slab), landing.reshape(-1).view(np.uint8))
                flying.append((slab, landing, pull))
                flying_bytes += landing.nbytes
            while flying:
                finish_oldest()
        finally:
            for slab, _, pull in flying:
                with slab.block.offer.link.loop.lock:
                    pull.abandon()


def _parse(selection: Any, variable: Variable) -> tuple[list[range], tuple[Any, ...]]:
    """Returns the rising indexes along each axis, and what then drops or turns the axes that ask for that."""
    keys = list(selection) if isinstance(selection, tuple) else [selection]
    dots = next((i for i, key in enumerate(keys) if key is ...), len(keys))
    keys[dots : dots + 1] = [slice(None)] * (len(variable.shape) - len(keys) + (dots < len(keys)))
    if len(keys) > len(variable.shape):
        raise IndexError(f"{selection} has more indexes than {variable} has dimensions")
    axes, finish = [], []
    for key, length in zip(keys, variable.shape, strict=True):
        if isinstance(key, bool) or not isinstance(key, slice | int | np.integer):
            raise IndexError(f"a variable is indexed with integers, slices and ..., and not with {type(key).__name__}")
        bounds = [it for it in (key.start, key.stop) if it is not None] if isinstance(key, slice) else [key, key + 1]
        if any(abs(operator.index(bound)) > length for bound in bounds):
            raise IndexError(f"{selection} does not lie within {variable}")
        axis = range(length)[key] if isinstance(key, slice) else range(key % length, key % length + 1)
        axes.append(axis if axis.step > 0 else axis[::-1])
        finish.append(slice(None, None, 1 if axis.step > 0 else -1) if isinstance(key, slice) else 0)
    return axes, tuple(finish)


def _share(axes: list[range], box: _Box) -> tuple[slice, ...] | None:
    """Returns which part of a selection's result a box has, if any."""

    def before(axis: range, index: int) -> int:
        return len(range(axis.start, min(index, axis.stop), axis.step))

    share = tuple(
        slice(before(axis, own.start), before(axis, own.stop)) for axis, own in zip(axes, box.axes, strict=True)
    )
    return share if all(part.start < part.stop for part in share) else None


def _split(slab: _Slab) -> Iterator[_Slab]:
    if slab.target.nbytes <= _SLAB_BYTES:
        yield slab
        return
    axis = next(axis for axis, count in enumerate(slab.target.shape) if count > 1)
    half = slab.target.shape[axis] // 2
    first, second = np.split(slab.target, [half], axis)
    yield from _split(slab._replace(target=first))
    yield from _split(slab._replace(target=second, offset=slab.offset + half * slab.strides[axis]))


def _ranges(slab: _Slab) -> list[int]:
    """Returns its bytes as SELECT gives them: an offset, a run, and then each count and stride."""
    run, repeats = slab.target.itemsize, list[int]()
    for count, stride in zip(slab.target.shape[::-1], slab.strides[::-1], strict=True):
        if not repeats and stride == run:
            run *= count
        elif count > 1:
            repeats += count, stride
    return [slab.block.offset + slab.offset, run, *repeats]
