"""`lanewise run`, found beside the driver. For Lanewise only."""

import os
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np

from harness import expect


def _run(source: str, *words: str) -> subprocess.CompletedProcess[str]:
    Path("k.cl").write_text(source)
    command = Path(os.environ["OCL_ICD_VENDORS"]).parent.parent / "bin/lanewise"
    return subprocess.run([command, "run", "k.cl", *words], capture_output=True, text=True)


def _write_rgb_png(path: str) -> None:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    Path(path).write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 2, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(bytes([0, 10, 20, 30, 40, 50, 60]) * 2))
        + chunk(b"IEND", b"")
    )


def _rgba_of(path: str) -> np.ndarray:
    _run(
        "kernel void k(global uchar4 *p) {}", "--global", "1", f"p={path}", "--save", "p=rgba.npy"
    ).check_returncode()
    return np.load("rgba.npy")


def three_channel_pixels_stay_opaque() -> None:
    """An RGB picture edited through uchar3 is saved opaque: the vector's padding is not alpha."""
    _write_rgb_png("in.png")
    _run(
        "kernel void k(global uchar3 *p) { int i = get_global_id(0); p[i] = p[i].zyx; }",
        "--global",
        "4",
        "p=in.png",
        "--save",
        "p=out.png",
    ).check_returncode()
    expect(_rgba_of("out.png")[0], [30, 20, 10, 255, 60, 50, 40, 255])


def three_channel_array_as_image_is_opaque() -> None:
    """An RGB array given as an image reads with alpha 1, as an RGB PNG does."""
    np.save("in.npy", np.full((2, 2, 3), 0.2, np.float32))
    _run(
        """kernel void k(read_only image2d_t s, write_only image2d_t d) {
         int2 p = (int2)(get_global_id(0), get_global_id(1)); write_imagef(d, p, read_imagef(s, p)); }""",
        "--global",
        "2,2",
        "s=in.npy",
        "d=zeros:2,2",
        "--save",
        "d=out.png",
    ).check_returncode()
    expect(_rgba_of("out.png")[0, 0], [51, 51, 51, 255])


def integer_image_without_its_option() -> None:
    """read_imageui without --integer-images gives the pixels or an error, not denormal floats."""
    _write_rgb_png("in.png")
    result = _run(
        """kernel void k(read_only image2d_t s, write_only image2d_t d) {
        int2 p = (int2)(get_global_id(0), get_global_id(1)); write_imageui(d, p, read_imageui(s, p)); }""",
        "--global",
        "2,2",
        "s=in.png",
        "d=zeros:2,2",
        "--save",
        "d=out.png",
    )
    if result.returncode == 0:
        expect(_rgba_of("out.png")[0, 0], [10, 20, 30, 255])


def saving_keeps_the_file_mode() -> None:
    """Saving over a private file leaves it private."""
    np.save("out.npy", np.zeros(1))
    os.chmod("out.npy", 0o600)
    os.umask(0o022)
    _run(
        "kernel void k(global int *p) { *p = 1; }",
        "--global",
        "1",
        "p=zeros:1",
        "--save",
        "p=out.npy",
    ).check_returncode()
    mode = os.stat("out.npy").st_mode & 0o777
    assert mode == 0o600, f"the mode is now {mode:o}"


def backslash_in_a_macro() -> None:
    """A macro given on the command line keeps its one backslash."""
    result = _run(
        "kernel void k(global int *p) { *p = C; }",
        "--global",
        "1",
        "p=zeros:1",
        "--save",
        "p=out.npy",
        "-D",
        r"C='\n'",
    )
    result.check_returncode()
    expect(np.load("out.npy"), 10)


def array_with_an_accented_field_name() -> None:
    """Structs whose field names are not ASCII come back in a file that numpy can load."""
    data = np.array([(1, 2.5), (3, 4.5)], [("durée", "i4"), ("x", "f4")])
    np.save("in.npy", data)
    _run(
        "typedef struct { int a; float x; } S; kernel void k(global S *p) { p[get_global_id(0)].a *= 2; }",
        "--global",
        "2",
        "p=in.npy",
        "--save",
        "p=out.npy",
    ).check_returncode()
    expect(np.load("out.npy")["durée"], [2, 6])


def race_between_a_store_and_an_atomic() -> None:
    """Race detection reports a local counter that one work-item clears while another increments it."""
    os.environ["LANEWISE_CHECK"] = "2"
    result = _run(
        """kernel void k(global uint *out) {
        local uint counts[64];
        uint id = get_local_id(0);
        counts[id] = 0;
        atomic_inc(&counts[id / 2]);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[id] = counts[id]; }""",
        "--global",
        "64",
        "--local",
        "64",
        "out=zeros:64",
    )
    assert result.returncode == 1 and "counts" in result.stderr, result.stderr
