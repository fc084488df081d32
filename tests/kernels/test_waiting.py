"""Locks that every work-item takes end, however they are written, and retry loops stay on lanes."""

import numpy as np
import pytest

COUNT = "atomic_xchg(&s[1], atomic_or(&s[1], 0) + 1);"
LOCKS = [
    f"while (atomic_inc(s) > 0) atomic_dec(s); {COUNT} atomic_dec(s);",
    f"while (atomic_xchg(s, 1)) {{}} {COUNT} atomic_xchg(s, 0);",
    f"int t = atomic_inc(&s[2]); while (atomic_add(s, 0) != t) {{}} {COUNT} atomic_inc(s);",
    f"int v; do v = *s & ~1; while (atomic_cmpxchg(s, v, v | 1) != v); {COUNT} atomic_inc(s);",
    f"int v; do v = *s; while (v & 1 || atomic_cmpxchg(s, v, v | 1) != v); {COUNT} atomic_inc(s);",
    f"int v; do v = *s; while (atomic_cmpxchg(s, v, v | 1) != v || v & 1); {COUNT} atomic_inc(s);",
]
RETRIES = [
    "int v; do v = s[1]; while (atomic_cmpxchg(&s[1], v, v + 1) != v);",
    "int v = 0, seen; while ((seen = atomic_cmpxchg(&s[1], v, v + 1)) != v) v = seen;",
]


def kernel_of(body):
    return f"kernel void k(volatile global int *s) {{ {body} }}"


@pytest.mark.parametrize("body", LOCKS + RETRIES)
def test_every_work_item_is_counted(device, body):
    state = np.zeros(3, np.int32)
    device.launch(kernel_of(body), 64, 64, state)
    assert state[1] == 64


@pytest.mark.parametrize("body", LOCKS + RETRIES)
def test_only_locks_stay_scalar(lanewise, tmp_path, body):
    (tmp_path / "k.cl").write_text(kernel_of(body))
    assert ("may wait" in lanewise("explain", "k.cl").stdout) == (body in LOCKS)
