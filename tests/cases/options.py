"""Build options that real hosts pass."""

from harness import expect, ints, kernel, launch


def quoted_folder_ends_in_backslash() -> None:
    """A quoted Windows folder that ends in a backslash, and does not exist here, does not fail the build."""
    out = ints(1)
    launch(
        kernel("kernel void k(global int *o) { *o = N; }", '-DN=7 -I "C:\\Example\\kernels\\"'),
        1,
        1,
        out,
    )
    expect(out, 7)
