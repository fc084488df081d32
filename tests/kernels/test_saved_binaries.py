"""Program binaries that earlier releases saved still load and run."""

from pathlib import Path

import numpy as np
import pyopencl as cl

FOLDER = Path(__file__).parent / "saved_binaries"
VERSION_OFFSET = len(b"LANEWISE")


def test_each_format_version_has_a_saved_binary_that_runs(device, capfd):
    current = device.build("kernel void k() {}").get_info(cl.program_info.BINARIES)[0]
    pixels = np.arange(8, dtype=np.int32)
    layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
    image = cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, layout, (8, 1), hostbuf=pixels)
    setup = np.array((3, 4.0), np.dtype([("step", "i1"), ("scale", "f4")], align=True))

    for version in range(1, current[VERSION_OFFSET] + 1):
        binary = (FOLDER / f"format-{version}.bin").read_bytes()
        assert binary[VERSION_OFFSET] == version
        kernel = cl.Program(device.context, [device.device], [binary]).build().k
        out = np.zeros(8, np.int32)
        for _ in range(2):
            device.launch(kernel, 8, 8, out, cl.LocalMemory(32), setup, image)
        np.testing.assert_array_equal(out, (3 * pixels[::-1]).cumsum() + 16)
        assert capfd.readouterr().out == "launch 100\nlaunch 101\n"
