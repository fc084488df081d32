"""The NVIDIA device, on the stand-in for its driver library (tests/cuda/stand_in)."""

import textwrap

import pytest

PROLOGUE = """
import numpy as np
import pyopencl as cl
from device import Device

device = Device()
assert device.device.name.startswith("Stand-in") or len(device.platform.get_devices()) == 2
"""


@pytest.fixture
def on_gpu(python, build_dir):
    def run(script, devices="cuda"):
        env = {"LANEWISE_DEVICES": devices, "LD_LIBRARY_PATH": build_dir / "tests/stand_in"}
        return python(PROLOGUE + textwrap.dedent(script), env=env).stdout

    return run


def test_it_is_offered_only_on_request(python, build_dir):
    script = "import pyopencl as cl; print([d.type for d in cl.get_platforms()[0].get_devices()])"
    env = {"LD_LIBRARY_PATH": build_dir / "tests/stand_in"}
    assert python(script, env=env).stdout == "[2]\n"
    assert python(script, env=env | {"LANEWISE_DEVICES": "cpu,cuda"}).stdout == "[2, 4]\n"


def test_a_broken_library_leaves_the_cpu(python, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("not a library")
    script = "import pyopencl as cl; print([d.type for d in cl.get_platforms()[0].get_devices()])"
    result = python(script, env={"LD_LIBRARY_PATH": tmp_path, "LANEWISE_DEVICES": "cpu,cuda"})
    assert result.stdout == "[2]\n"
    assert "no NVIDIA device" in result.stderr


def test_partial_groups_offsets_and_collectives(on_gpu):
    output = on_gpu("""
        sums = np.zeros(107, np.int32)
        source = '''kernel void k(global int *o) {
            o[get_global_id(0)] = work_group_reduce_add((int)get_global_id(0)); }'''
        device.launch(source, 100, 64, sums, offset=7, options="-cl-std=CL3.0")
        print(sums[6], sums[7], sums[106])
    """)
    assert output == f"0 {sum(range(7, 71))} {sum(range(71, 107))}\n"


def test_a_range_past_the_largest_grid_is_split(on_gpu):
    output = on_gpu("""
        rows = np.zeros(70000, np.int32)
        source = '''kernel void k(global int *o) {
            o[get_global_id(1)] = get_group_id(1) + get_num_groups(1); }'''
        device.launch(source, (1, 70000), (1, 1), rows)
        print((rows == np.arange(70000, 140000)).all())
    """)
    assert output == "True\n"


def test_printf(on_gpu):
    script = """device.launch('kernel void k(int n) { printf("%d %.1f;", n, 0.5f); }', 2, 1, 7)"""
    assert on_gpu(script) == "7 0.5;7 0.5;"


def test_a_buffer_moves_between_the_devices_of_a_context(on_gpu):
    script = """
        devices = device.platform.get_devices()
        context = cl.Context(devices)
        queues = [cl.CommandQueue(context, each) for each in devices]
        source = "kernel void k(global int *o, int n) { o[get_global_id(0)] *= n; }"
        kernel = cl.Program(context, source).build().k
        values = np.arange(64, dtype=np.int32)
        buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
        for turn, factor in enumerate([2, 3, 5, 7]):
            kernel(queues[turn % 2], (64,), None, buffer, np.int32(factor)).wait()
        cl.enqueue_copy(queues[0], values, buffer)
        print((values == 210 * np.arange(64)).all())
    """
    assert on_gpu(script, "cpu,cuda") == "True\n"


def test_a_faulting_kernel_fails_its_event_and_spares_the_cpu(on_gpu):
    script = """
        context = cl.Context(device.platform.get_devices(cl.device_type.GPU))
        kernel = cl.Program(context, "kernel void k(long p) { *(global int *)p = 1; }").build().k
        try:
            kernel(cl.CommandQueue(context), (1,), None, np.int64(4096)).wait()
        except cl.Error:
            print("failed")
        result = np.zeros(1, np.int32)
        device.launch("kernel void k(global int *o) { *o = 5; }", 1, None, result)
        print(result[0])
    """
    assert on_gpu(script, "cpu,cuda") == "failed\n5\n"
