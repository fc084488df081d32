"""Building programs: options, source text, caches and compile time."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from harness import driver_works, expect, finish, ints, kernel, launch, noise, queue, spawn


def _value_of(expression: str, prelude: bytes = b"", options: str = "") -> int:
    out = ints(1)
    launch(
        kernel(
            prelude + b"kernel void k(global int *o) { *o = %s; }" % expression.encode(), options
        ),
        1,
        1,
        out,
    )
    return int(out[0])


def options_with_quotes_and_spaces() -> None:
    """A quoted include folder may hold spaces and text that looks like an option."""
    folder = Path("my kernels -g v2").absolute()
    folder.mkdir()
    (folder / "base.h").write_text("#define BASE 400\n")
    options = f'  -I "{folder}"   -D TENS=20 -DONES=(1+2) -D FLAG '
    expect(_value_of("BASE + TENS + ONES + FLAG", b'#include "base.h"\n', options), 424)


def source_from_any_editor() -> None:
    """CRLF, non-ASCII comments, a byte-order mark and a missing final newline are all accepted."""
    preludes = [
        b"#define N 40 + \\\r\n 2\r\n",
        "// größe, 大小\n#define N 42\n".encode(),
        "/* größe */\n#define N 42\n".encode("latin-1"),
        b"\xef\xbb\xbf#define N 42\n",
    ]
    expect([_value_of("N", prelude) for prelude in preludes], [42] * 4)


def _print_header_value() -> None:
    print(_value_of("N", b'#include "outer.h"\n', f"-I {Path.cwd()}"))


def edited_header_is_seen() -> None:
    """Editing a nested header, size and date unchanged, changes the next build here and in a new process."""
    Path("outer.h").write_text('#include "inner.h"\n')
    for value in (11, 22, 33):
        Path("inner.h").write_text(f"#define N {value}\n")
        os.utime("inner.h", (1e9, 1e9))
        if value == 33:
            expect(int(finish(spawn(_print_header_value))), value)
        expect(_value_of("N", b'#include "outer.h"\n', f"-I {Path.cwd()}"), value)


def threads_build_at_once() -> None:
    """Six threads build and run the same and different programs in one context."""
    queue()
    start = threading.Barrier(6)

    def work(index: int) -> None:
        start.wait()
        for factor in (2, 10 + index, 20 + index % 2):
            driver_works(factor)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


def _build_several() -> None:
    for factor in range(2, 7):
        driver_works(factor)


def processes_share_cache() -> None:
    """Three processes that fill an empty cache with the same programs all get right answers."""
    for child in [spawn(_build_several) for _ in range(3)]:
        finish(child)


def damaged_cache_is_rebuilt() -> None:
    """Cache files cut short, as by a full disk, cost a rebuild and nothing else."""
    finish(spawn(driver_works))
    for file in Path.home().rglob("*"):
        if file.is_file() and "pytools" not in file.parts:  # That one is PyOpenCL's own.
            os.truncate(file, file.stat().st_size // 2)
    finish(spawn(driver_works))


def unwritable_home() -> None:
    """Programs build and run when no cache folder can be made."""
    import pyopencl.invoker  # noqa: F401  PyOpenCL makes a cache folder of its own here.

    Path("plain-file").touch()  # Not even root can make a folder below a file.
    os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = str(Path("plain-file/home").absolute())
    driver_works()


def many_branches_and_barriers() -> None:
    """Generated code with 60 branching stages, each with conditional barriers, builds within the time limit."""
    stages = "".join(
        f"""
        if (x >> {i % 5} & 1) x = x * 5 + {i}; else v[g] += x;
        if (mask >> {i % 31} & 1) {{
            barrier(CLK_LOCAL_MEM_FENCE);
            tile[l] = x;
            barrier(CLK_LOCAL_MEM_FENCE);
            x += tile[l ^ {1 + i % 31}];
        }}"""
        for i in range(60)
    )
    mask, v = 0x2D5A96B3, noise(64, 1000, np.uint32)
    x, total = v.copy(), v.copy()
    for i in range(60):
        odd = (x >> i % 5 & 1) == 1
        x, total = np.where(odd, x * 5 + i, x), np.where(odd, total, total + x)
        if mask >> i % 31 & 1:
            x = x + x[np.arange(64) ^ (1 + i % 31)]
    launch(
        f"""
    kernel void k(global uint *v, int mask) {{
        local uint tile[32];
        uint l = get_local_id(0), g = get_global_id(0), x = v[g];
        {stages}
        v[g] ^= x;
    }}""",
        64,
        32,
        v,
        mask,
    )
    expect(v, total ^ x)
