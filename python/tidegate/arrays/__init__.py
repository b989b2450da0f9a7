"""Whole steps of a simulation, from many writers to many readers, as docs/reference/arrays.md gives them.

with tidegate.arrays.ArrayReader("run", "run/writers/") as steps:
    for step in steps:
        plane = step["heat"][:, :, 128]
"""

from tidegate.arrays._reader import ArrayReader, Step
from tidegate.arrays._variable import Variable
from tidegate.arrays._writer import ArrayWriter, StepWriter

__all__ = ["ArrayReader", "ArrayWriter", "Step", "StepWriter", "Variable"]
