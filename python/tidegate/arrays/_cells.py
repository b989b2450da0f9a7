"""The types of cells, and the limits that readers and writers share."""

import numpy as np

RANKS_LIMIT = 1 << 20
DIMENSIONS_LIMIT = 8

DTYPES = {
    name: np.dtype("<" + code)
    for name, code in {
        "BOOLEAN": "b1",
        "BYTE": "i1",
        "SHORT": "i2",
        "CHAR": "u2",
        "INT": "i4",
        "LONG": "i8",
        "FLOAT": "f4",
        "DOUBLE": "f8",
        "UNSIGNED_BYTE": "u1",
        "UNSIGNED_INT": "u4",
        "UNSIGNED_LONG": "u8",
    }.items()
}
