"""One end of ADIOS2's SST over TCP. Arguments: writer or reader, whole or plane, ON or OFF for preloading, the side.

The writer takes a step for each line on its input, and answers with the nanoseconds that it spent, once it is read.
"""

import os
import sys
import time

import numpy as np
from adios2 import bindings as adios2

role, selection, preload, side = *sys.argv[1:4], int(sys.argv[4])
adios = adios2.ADIOS()
io = adios.DeclareIO("run")
io.SetEngine("SST")
network = {"DataTransport": "WAN", "NetworkInterface": "lo", "ControlInterface": "lo", "DataInterface": "lo"}
io.SetParameters(network | {"QueueLimit": "2", "SpeculativePreloadMode": preload, "OpenTimeoutSecs": "120"})


def write() -> None:
    cells = np.arange(side**3, dtype=float).reshape(side, side, side)
    heat = io.DefineVariable("heat", cells, cells.shape, [0, 0, 0], cells.shape, True)
    os.mkfifo("read")
    engine = io.Open("run", adios2.Mode.Write)
    with open("read", "rb", buffering=0) as read:
        for _ in sys.stdin:
            cells[-1, -1, side // 2] += 1
            began = time.perf_counter_ns()
            engine.BeginStep()
            engine.Put(heat, cells)
            engine.EndStep()
            spent = time.perf_counter_ns() - began
            if not read.read(1):
                raise EOFError("the reader has gone")
            print(spent, flush=True)
        engine.Close()


def read() -> None:
    start, count = ([0, 0, 0], [side] * 3) if selection == "whole" else ([0, 0, side // 2], [side, side, 1])
    cells, expected = np.empty(count), side**3 - side + side // 2
    engine = io.Open("run", adios2.Mode.Read)
    with open("read", "wb", buffering=0) as done:
        while engine.BeginStep() == adios2.StepStatus.OK:
            heat = io.InquireVariable("heat")
            heat.SetSelection((start, count))
            engine.Get(heat, cells)
            engine.EndStep()
            expected += 1
            if cells[-1, -1, side // 2 - start[2]] != expected:
                raise ValueError("a step is damaged")
            done.write(b"\1")
    engine.Close()


write() if role == "writer" else read()
