"""Stores go around the cache only in kernels that publish nothing while they run."""

import pytest

RELEASE = "atomic_store_explicit((global atomic_int *)flag, 1, memory_order_release);"
PUBLISHING = [
    f"data[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); {RELEASE}",
    "data[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); mem_fence(CLK_GLOBAL_MEM_FENCE); flag[i] = 1;",
    "data[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); *(volatile global int *)flag = 1;",
    "data[i] = 1; if (__builtin_expect(i == 77, 0)) signal(flag);",
    f"__builtin_nontemporal_store(1, &data[i]); {RELEASE}",
]
QUIET = ["data[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); flag[i] = 1;"]


@pytest.mark.parametrize("body", PUBLISHING + QUIET)
def test_stores_bypass_the_cache_only_if_nothing_is_published(host, tmp_path, body):
    source = f"""
    __attribute__((noinline)) void signal(global int *flag) {{ {RELEASE} }}
    kernel void k(global int *data, global int *flag) {{ int i = get_global_id(0); {body} }}"""
    script = f"""
        data, flag = np.zeros((2, 1024), np.int32)
        Device().launch({source!r}, 1024, 64, data, flag, options="-cl-std=CL3.0")
        assert data.all() and flag[0] == 1
    """
    host(script, LANEWISE_EFFORT="tuned", LANEWISE_PLAN=18, LANEWISE_DUMP_DIR=tmp_path / "dump")
    code = "".join(file.read_text() for file in (tmp_path / "dump").rglob("*.s"))
    assert ("movnt" in code) == (body in QUIET)
