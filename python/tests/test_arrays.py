import itertools
import random

import numpy as np
import pytest
import xarray
from support import PATIENCE, rest

import tidegate
from tidegate.arrays import ArrayReader, ArrayWriter

FIELD = np.arange(40 * 50 * 60, dtype=float).reshape(40, 50, 60)
DTYPES = ["b1", "i1", "u1", "<i2", ">u2", ">i4", "u4", "i8", "u8", "f4", ">f8"]


@pytest.fixture
def run(stack):
    """Returns a reader, and so many writers of it. The reader closes first, so that they do not wait for it."""

    def open(ranks, present=None, via=lambda contact: contact, **settings):
        writers = [ArrayWriter("s", rank=rank, ranks=ranks) for rank in present or range(ranks)]
        for writer in writers:
            stack.callback(writer.close)
        reader = stack.enter_context(ArrayReader("s", *(via(it.contact) for it in writers), **settings))
        return reader, writers

    return open


def put(writer, *arguments, number=None, **keywords):
    with writer.begin_step(number) as step:
        step.put(*arguments, **keywords)


def test_python_reads_what_java_writes(peer):
    java = [peer("write-array", rank) for rank in range(2)]
    with ArrayReader("s", "writers/") as steps:
        for number in range(3):
            step = steps.next(PATIENCE)
            heat = step["heat"]
            assert (step.number, step.missed, list(step), step["time"][()]) == (number, 0, ["heat", "time"], number / 2)
            assert (heat.shape, heat.dimensions, heat.attributes) == (FIELD.shape, ("z", "y", "x"), {"units": "K"})
            for selection in np.s_[..., 20, (..., 7), 3:33:4, ::-7, (-1, -1, -1), (slice(10, 20), 5), 5:5]:
                assert np.array_equal(heat[selection], FIELD[selection] + number)
        assert steps.next(PATIENCE) is None
        with pytest.raises(tidegate.ClosedError):
            heat[0]
    for writer in java:
        writer.exits()


def test_java_reads_what_python_writes(peer, stack):
    writers = [
        stack.enter_context(ArrayWriter("s", rank=n, ranks=3, contact_file=f"writers/{n}.contact")) for n in range(3)
    ]
    java = peer("read-array")
    for writer in writers:
        writer.await_readers(1, PATIENCE)
    with writers[0].begin_step() as step:
        step.put("heat", FIELD[:15], FIELD.shape, dimensions=("z", "y", "x"), attributes={"units": "K"})
        step.put("count", 7)
    put(writers[1], "heat", np.asfortranarray(FIELD[15:]), FIELD.shape, (15, 0, 0))
    writers[2].begin_step().close()
    for writer in writers:
        writer.end()
    assert java.exits().out == f"7 double heat[z=40, y=50, x=60] units=K{FIELD[1::10, 2, 3].tolist()}\n"


def test_xarray_opens_what_the_command_keeps_of_every_type(command):
    cells = {f"v{dtype[-2:]}": (np.arange(12).reshape(3, 4) % 5).astype(dtype) for dtype in DTYPES}
    with ArrayWriter("s", contact_file="w.contact") as out:
        java = command("array", "receive", "s", "out.zarr", "--from", "w.contact")
        out.await_readers(1, PATIENCE)
        for number in 10, 20:
            with out.begin_step(number) as step:
                for name, values in cells.items():
                    step.put(name, values if number == 10 else np.asfortranarray(values[::-1]), dimensions=("y", "x"))
                step.put("time", number / 4, attributes={"long_name": "Zeit, süß"})
    java.exits()
    data = xarray.open_zarr("out.zarr")
    assert (data["step"].values.tolist(), data["time"].values.tolist()) == ([10, 20], [2.5, 5])
    assert data["time"].attrs == {"long_name": "Zeit, süß"}
    for name, values in cells.items():
        assert (data[name].dims, data[name].dtype) == (("step", "y", "x"), values.dtype.newbyteorder("="))
        assert np.array_equal(data[name], [values, values[::-1]])


def test_the_command_sends_npy_files_as_numpy_saves_them(command):
    cells = {}
    for (dtype, order), version in zip(itertools.product(DTYPES, "CF"), itertools.cycle([(1, 0), (2, 0), (3, 0)])):
        name = f"{dtype[-2:]}{order}"
        cells[name] = np.array(np.arange(24).reshape(2, 3, 4) % 7, dtype, order=order)
        with open(f"{name}.npy", "wb") as file:
            np.lib.format.write_array(file, cells[name], version)
    with ArrayReader("s", contact_file="r.contact") as steps:
        java = command("array", "send", "s", *(f"{name}={name}.npy" for name in cells), "--to", "r.contact")
        step = steps.next(PATIENCE)
        for name, values in cells.items():
            assert step[name].dtype == values.dtype.newbyteorder("<")
            assert np.array_equal(step[name], values)
        assert steps.next(PATIENCE) is None
    java.exits()


def random_boxes(rng, box, depth):
    axis = rng.randrange(len(box))
    if not depth or box[axis].stop - box[axis].start < 2:
        return [box]
    cut = rng.randrange(box[axis].start + 1, box[axis].stop)
    halves = slice(box[axis].start, cut), slice(cut, box[axis].stop)
    return [it for half in halves for it in random_boxes(rng, (*box[:axis], half, *box[axis + 1 :]), depth - 1)]


def random_index(rng, length):
    if rng.random() < 0.2:
        return rng.randrange(-length, length)
    start, stop = (rng.choice([None, rng.randint(-length, length)]) for _ in range(2))
    return slice(start, stop, rng.choice([1, 1, 2, 3, -1, -2]))


def test_random_decompositions_and_selections_equal_plain_indexing(run, monkeypatch):
    monkeypatch.setattr("tidegate.arrays._variable._SLAB_BYTES", 256)
    rng, (reader, writers) = random.Random(1), run(3)
    for _ in range(80):
        dimensions = rng.randint(1, 8)
        shape = [rng.randint(1, max(3, 14 - 3 * dimensions)) for _ in range(dimensions)]
        whole = np.arange(np.prod(shape)).reshape(shape).astype(rng.choice(DTYPES))
        steps = [writer.begin_step() for writer in writers]
        for box in random_boxes(rng, tuple(slice(0, length) for length in shape), rng.randrange(5)):
            rng.choice(steps).put("v", np.array(whole[box], order=rng.choice("CF")), shape, [it.start for it in box])
        for step in steps:
            step.close()
        variable = reader.next(PATIENCE)["v"]
        for _ in range(8):
            selection = tuple(random_index(rng, length) for length in shape[: rng.randint(0, dimensions)])
            assert np.array_equal(variable[selection], whole[selection]), (shape, selection)


@pytest.mark.parametrize("selection", np.s_[100, (..., 100), (slice(20, 60), slice(30, 90), slice(5, 70))])
def test_only_the_selection_crosses_the_wire(run, relay, selection):
    relays, field = [], np.random.default_rng(1).random((128, 128, 128))
    reader, (writer,) = run(1, via=lambda contact: relays.append(relay(contact)) or relays[0].contact)
    put(writer, "v", field)
    assert np.array_equal(reader.next(PATIENCE)["v"][selection], field[selection])
    assert len(relays[0].heard) < 1.05 * field[selection].nbytes


def test_a_slow_viewer_gets_only_whole_steps_and_no_writer_waits(run):
    reader, writers = run(3, overflow="latest")
    for number in range(40):
        for rank, writer in enumerate(writers):
            put(writer, "v", np.full(50_000, number), [150_000], [rank * 50_000])
    for writer in writers:
        writer.end()
    seen, expected = 0, 0
    while (step := reader.next(PATIENCE)) is not None:
        assert step.number == expected + step.missed
        assert (step["v"][:] == step.number).all()
        seen, expected = seen + 1, step.number + 1
    assert (seen < 10, expected) == (True, 40)


def test_an_abandoned_step_is_missed_whole(run):
    reader, writers = run(2)
    put(writers[0], "v", [1], [2])
    with pytest.raises(ValueError, match="does not lie within"):
        put(writers[1], "v", [1], [2], [2])
    for rank, writer in enumerate(writers):
        put(writer, "v", [rank], [2], [rank])
    step = reader.next(PATIENCE)
    assert (step.number, step.missed, step["v"][:].tolist()) == (1, 1, [0, 1])
    for writer in writers:
        writer.begin_step().abandon()
        writer.end()
    with pytest.raises(tidegate.TidegateError, match="dropped the last 1 "):
        rest(reader)


def test_an_abandoned_last_step_is_told_to_a_reader_that_is_far_behind(run):
    reader, (writer,) = run(1)
    for number in range(100):
        put(writer, "v", number)
    writer.begin_step().abandon()
    writer.end()
    assert [reader.next(PATIENCE).missed for _ in range(100)] == [0] * 100
    with pytest.raises(tidegate.TidegateError, match="dropped the last 1 "):
        reader.next(PATIENCE)


def test_a_writer_whose_step_the_command_refuses_raises(command):
    with pytest.raises(tidegate.HandlerError, match="grid/T"), ArrayWriter("s", contact_file="w.contact") as out:
        command("array", "receive", "s", "out.zarr", "--from", "w.contact")
        out.await_readers(1, PATIENCE)
        put(out, "grid/T", 1)


def test_holes_overlaps_and_selections_outside_are_errors_and_never_zeros(run):
    reader, writers = run(2)
    for rank, writer in enumerate(writers):
        with writer.begin_step() as step:
            step.put("holed", [1, 2], [5], [3 * rank])
            step.put("overlapping", [1, 2, 3], [5], [2 * rank])
            step.put("scalar", rank)
    step = reader.next(PATIENCE)
    assert step["holed"][3:].tolist() == [1, 2]
    for name, cause in ("holed", "no writer has put 1 of the 5"), ("overlapping", "overlap"), ("scalar", "different"):
        with pytest.raises(tidegate.FormatError, match=cause):
            step[name][...]
    for selection in np.s_[5, -6, 0:6, (0, 0), [0], True, None]:
        with pytest.raises(IndexError):
            step["holed"][selection]


@pytest.mark.parametrize("delivery", ["at-most-once", "at-least-once"])
def test_a_missing_writer_is_named(run, delivery):
    reader, writers = run(2, delivery=delivery)
    put(writers[0], "v", 1)
    with pytest.raises(tidegate.DeadlineError, match="step 0 of stream s lacks writer 1 of 2"):
        reader.next(1)
    for writer in writers:
        writer.end()
    with pytest.raises(tidegate.TidegateError, match="lacks writer 1 of 2, and all have ended"):
        reader.next(PATIENCE)


def test_writers_that_contradict_each_other_are_told(run):
    reader, writers = run(2)
    put(writers[0], "v", [1], [2])
    put(writers[1], "v", [1.0], [2], [1])
    with pytest.raises(tidegate.FormatError, match=r"writer 1 puts float64 v\[2\]"):
        reader.next(PATIENCE)
    for writer in writers:
        with pytest.raises(tidegate.HandlerError, match="float64"):
            writer.await_read(PATIENCE)


def test_a_writer_that_dies_fails_the_selection(python):
    program = """
out = tidegate.arrays.ArrayWriter("s", sys.argv[1])
with out.begin_step() as step:
    step.put("v", [1, 2])
input()"""
    with ArrayReader("s") as steps:
        child = python(program, steps.contact)
        step = steps.next(PATIENCE)
        child.kill()
        with pytest.raises(tidegate.PeerLostError, match="cannot read step 0"):
            step["v"][:]
