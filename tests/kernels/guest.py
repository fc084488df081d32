"""For scripts that watch the driver from inside its host."""

import contextlib
from pathlib import Path

import numpy as np


def children():
    """The ids of this process's children."""
    found = []
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):
            found += (task / "children").read_text().split()
    return [int(pid) for pid in found]


def works(device, n):
    """Builds and checks a small kernel; each n makes another program."""
    out = np.zeros(64, np.int32)
    source = f"kernel void k(global int *o) {{ o[get_global_id(0)] = {n} + get_global_id(0); }}"
    device.launch(source, 64, None, out)
    assert (out == n + np.arange(64)).all()
