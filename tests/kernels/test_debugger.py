"""With -g -cl-opt-disable, gdb stops on a kernel's lines and prints its variables."""

import shutil
import sys

import pytest

SOURCE = """typedef struct { int scale; float2 shift; } Setup;
global int launches = 41;
int twice(int value) {
    int doubled = 2 * value;
    return doubled;
}
kernel void k(global int *out, int base) {
    local int tile[8];
    int id = get_global_id(0);
    Setup setup = {twice(id), (float2)(0.5f, id)};
    tile[id] = base + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = tile[7 - id] + setup.scale + launches;
}
"""

HOST = """
import sys
import numpy as np
from device import Device

out = np.zeros(8, np.int32)
Device().launch(open("k.cl").read(), 8, 8, out, 100, options=sys.argv[1])
print("result", *out)
"""

OPTIONS = "-g -cl-opt-disable -cl-std=CL3.0"
pytestmark = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")


@pytest.fixture
def debug(execute, tmp_path, root):
    def run(options, *commands):
        (tmp_path / "k.cl").write_text(SOURCE)
        script = ["set breakpoint pending on", *commands, "delete", "continue"]
        return execute(
            *("gdb", "-nx", "-batch", "-q"),
            *(f"-ex={command}" for command in script),
            *("--args", sys.executable, "-c", HOST, options),
            env={"PYTHONPATH": root / "tests/kernels", "TMPDIR": tmp_path, "DEBUGINFOD_URLS": ""},
        ).stdout

    return run


def test_variables_in_a_callee_and_after_a_barrier(debug):
    shown = debug(
        f"{OPTIONS} -s k.cl",
        *("break k.cl:5", "break k.cl:13", "run", "continue 3", "print doubled", "backtrace 2"),
        *("delete 1", "continue", "continue 5", "print id", "print setup", "print tile"),
        *("print out[4]", "print launches"),
    )
    values = [line.split(" = ", 1)[1] for line in shown.splitlines() if line.startswith("$")]
    tile = "{100, 101, 102, 103, 104, 105, 106, 107}"
    assert values == ["6", "5", "{scale = 10, shift = {0.5, 5}}", tile, "152", "41"], shown
    assert "twice (value=3) at k.cl:5" in shown
    assert "result 148 149 150 151 152 153 154 155" in shown


def test_break_by_kernel_name_lists_a_source_that_has_no_file(debug):
    shown = debug(OPTIONS, "break k", "run", "next", "next", "print base")
    assert "int id = get_global_id(0);" in shown
    assert "$1 = 100" in shown
