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
    f"while (atomic_cmpxchg(&s[s[3]], 0, 1)) {{}} {COUNT} atomic_xchg(s, 0);",
    f"while (atomic_inc(&s[s[3]]) > 0) atomic_dec(&s[s[3]]); {COUNT} atomic_dec(s);",
    f"uint n = 0; while (atomic_xchg(&s[n++ & s[3]], 1)) {{}} {COUNT} atomic_xchg(s, 0);",
    f"int v; do v = s[3]; while (atomic_cmpxchg(s, v, 1) != v); {COUNT} atomic_xchg(s, 0);",
    f"if (__builtin_expect(!s[3], 0)) take(s); {COUNT} atomic_xchg(s, 0);",
    f"int n = sub_group_reduce_add(0); barrier(0); take(s + n); {COUNT} atomic_xchg(s, 0);",
]
RETRIES = [
    "int v; do v = s[1]; while (atomic_cmpxchg(&s[1], v, v + 1) != v);",
    "int v = 0, seen; while ((seen = atomic_cmpxchg(&s[1], v, v + 1)) != v) v = seen;",
    "while (atomic_inc(s) < 64) s[1] = 64;",
    "for (int i = 0; i <= ((global int *)s)[3]; i++) if (atomic_inc(&s[1]) > 64) s[2] = 1;",
]


def kernel_of(body):
    return f"""
    __attribute__((noinline)) void take(volatile global int *lock) {{ while (atomic_xchg(lock, 1)) {{}} }}
    kernel void k(volatile global int *s) {{ {body} }}"""


@pytest.mark.parametrize("body", LOCKS + RETRIES)
def test_every_work_item_is_counted(device, body):
    state = np.zeros(4, np.int32)
    device.launch(kernel_of(body), 64, 64, state, options="-cl-std=CL3.0")
    assert state[1] == 64


@pytest.mark.parametrize("body", LOCKS + RETRIES)
def test_only_locks_stay_scalar(lanewise, tmp_path, body):
    (tmp_path / "k.cl").write_text(kernel_of(body))
    assert ("may wait" in lanewise("explain", "k.cl", "-cl-std=CL3.0").stdout) == (body in LOCKS)
