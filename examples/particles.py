#!/usr/bin/python3
"""Steps every field of many particles. docs/tutorial.md finds out why one layout is slower."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

PARTICLES, FIELDS = 1 << 20, 24

by_field = sys.argv[1:] == ["by-field"]
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, (Path(__file__).parent / "kernels/particles.cl").read_text()).build()
step = cl.Kernel(program, "step_by_field" if by_field else "step_by_particle")

start = np.linspace(-2, 2, PARTICLES * FIELDS, dtype=np.float32)
state = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=start)
for field in range(FIELDS):
    step(queue, (PARTICLES,), None, state, np.int32(field))
end = np.empty_like(start)
cl.enqueue_copy(queue, end, state)

if not np.allclose(end, start - 0.01 * start / np.sqrt(1 + start * start), atol=1e-6):
    sys.exit("wrong result")
print(f"{PARTICLES} particles are right on {context.devices[0].platform.name}")
