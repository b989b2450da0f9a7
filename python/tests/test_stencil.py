"""The stencil example, as its docs run it."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN
from support import PATIENCE, ROOT, until

from tidegate.arrays import ArrayReader

SIDE, STEPS, EVERY = 256, 28, 2


def serial_run():
    z, y, x = np.ogrid[:SIDE, :SIDE, :SIDE]
    shells = ((z - SIDE // 3) ** 2 + (y - SIDE // 2) ** 2 + (x - SIDE // 4) ** 2) // (4 * SIDE) % 2
    padded = np.pad(100.0 * shells, 1)
    cube, inner = padded[1:-1, 1:-1, 1:-1], slice(1, -1)
    for step in range(1, STEPS + 1):
        total = padded[:-2, inner, inner] + padded[2:, inner, inner]
        for y, x in np.s_[(slice(-2), inner), (slice(2, None), inner), (inner, slice(-2)), (inner, slice(2, None))]:
            total += padded[inner, y, x]
        np.divide(total, 6, out=cube)
        if step % EVERY == 0:
            yield step, cube


def test_four_writers_feed_two_analysis_ranks_and_a_viewer_that_stalls_and_is_killed(start):
    if not shutil.which("mpirun") and os.environ.get("CI") != "true":
        pytest.skip("it needs Open MPI's mpirun")

    def mpirun(ranks, program, *arguments):
        options = ["-n", ranks, "--host", f"localhost:{ranks}", "--oversubscribe", "--bind-to", "none"]
        options += ["--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo"]
        # Two that start at once would race to make the same folder.
        options += ["--mca", "orte_top_session_dir", Path(f"ompi-{program}").absolute()]
        options += ["--allow-run-as-root"] * (os.getuid() == 0)
        java = [BIN / "java", "-cp", ROOT / "examples/target/examples.jar", f"io.tidegate.examples.stencil.{program}"]
        # Each rank has room for four steps, and would wait for a stopped reader far longer than this test does.
        return start("mpirun", *options, *java, *arguments, TIDEGATE_ATTRS="memory.send=130MiB, peer-timeout=1h")

    viewer = start(sys.executable, "-u", ROOT / "examples/src/main/python/viewer.py")
    analysis = mpirun(2, "Analysis")
    simulation = mpirun(4, "Rank", 4, SIDE, STEPS, EVERY)
    # This reader loses nothing, so the simulation goes only as far as the test lets it.
    with ArrayReader("run", "run/ranks/") as pace:
        assert pace.next(PATIENCE).number == EVERY
        until(lambda: "step" in viewer.out, "a plane")
        viewer.stop()
        while pace.next(PATIENCE).number < STEPS:
            pass
        viewer.kill()
        assert simulation.process.poll() is None
        assert pace.next(PATIENCE) is None
    assert all(f"rank {rank} of 4" in simulation.exits().out for rank in range(4))
    analysis.exits()

    viewed = set(map(int, re.findall(r"step (\d+)", viewer.out)))
    assert 0 < len(viewed) <= 5
    for step, cube in serial_run():
        means = np.fromfile(f"run/mean-{step}.bin").reshape(SIDE, SIDE)
        assert np.array_equal(means, cube.sum(axis=0) / SIDE), step
        if step in viewed:
            assert np.array_equal(np.load(Path(f"run/plane-{step}.npy")), cube[:, :, SIDE // 2]), step
