"""Watches one plane of the stencil example, twice a second. The simulation never waits for it."""

import time

import numpy as np

import tidegate

with tidegate.arrays.ArrayReader("run", "run/ranks/", overflow="latest") as steps:
    for step in steps:
        heat = step["heat"]
        try:
            plane = heat[:, :, heat.shape[2] // 2]  # Only these cells cross the wire.
        except tidegate.WithdrawnError:
            continue  # A rank needed the memory.
        step.close()
        np.save(f"run/plane-{step.number}.npy", plane)
        print(f"step {step.number}: the mean is {plane.mean():.2f} {heat.attributes['units']}")
        time.sleep(0.5)
