"""The NVIDIA device, on the stand-in for its driver library (tests/cuda/stand_in)."""

import textwrap

import pytest

PROLOGUE = """
import os, time
import numpy as np
import pyopencl as cl
from device import Device

device = Device()
assert device.device.name.startswith("Stand-in") or len(device.platform.get_devices()) == 2
"""


@pytest.fixture
def on_gpu(python, build_dir):
    def run(script, devices="cuda", **env):
        env |= {"LANEWISE_DEVICES": devices, "LD_LIBRARY_PATH": build_dir / "tests/stand_in"}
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


def test_a_lack_of_memory_is_an_error_that_passes(on_gpu):
    output = on_gpu("""
        kernel = device.kernel("kernel void k(global int *o) { *o = 5; }")
        size = device.device.max_mem_alloc_size
        buffers = [cl.Buffer(device.context, cl.mem_flags.READ_WRITE, size) for _ in range(3)]
        def attempt(buffer):
            kernel.set_arg(0, buffer)
            event = cl.enqueue_nd_range_kernel(device.queue, kernel, (1,), None)
            try:
                event.wait()
            except cl.Error:
                pass
            print(cl.status_code.to_string(event.command_execution_status))
        for buffer in buffers:
            attempt(buffer)
        buffers[0].release()
        attempt(buffers[2])
    """)
    assert output.split() == ["SUCCESS", "SUCCESS", "MEM_OBJECT_ALLOCATION_FAILURE", "SUCCESS"]


def test_both_devices_follow_pointers_in_shared_virtual_memory(on_gpu):
    script = """
        devices = device.platform.get_devices()
        context = cl.Context(devices)
        queues = [cl.CommandQueue(context, each) for each in devices]
        source = "kernel void k(global ulong *cells) { *(global ulong *)cells[0] *= 7; }"
        kernel = cl.Program(context, source).build().k
        cells = cl.SVM(cl.csvm_empty(context, 2, np.uint64))
        with cells.map_rw(queues[1]) as view:
            view[:] = [view.ctypes.data + 8, 3]
        for queue in queues:
            kernel(queue, (1,), None, cells).wait()
        with cells.map_ro(queues[1]) as view:
            print(view[1])
    """
    assert on_gpu(script, "cpu,cuda") == "147\n"


def test_spirv_and_program_binaries_are_inputs(on_gpu, lanewise, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int *o) { o[get_global_id(0)] += 21; }")
    lanewise("compile", "k.cl", "--target", "spirv", "-o", "k.spv")
    run = """
        values = np.arange(40, dtype=np.int32)
        device.launch(program.k, 40, None, values)
        print(values[-1])
    """
    build = """
        program = cl.Program(device.context, open("k.spv", "rb").read()).build()
        open("k.bin", "wb").write(program.binaries[0])
    """
    load = """
        program = cl.Program(device.context, [device.device], [open("k.bin", "rb").read()]).build()
    """
    assert on_gpu(build + run) == "60\n"
    assert on_gpu(load + run, LANEWISE_CACHE_DIR=tmp_path / "empty") == "60\n"


def test_half_arithmetic_and_sampled_images(on_gpu):
    output = on_gpu("""
        pixels = np.array([[0, 1], [2, 5]], np.float16)
        layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.HALF_FLOAT)
        image = cl.Image(device.context, cl.mem_flags.COPY_HOST_PTR, layout, (2, 2), hostbuf=pixels)
        source = '''#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(image2d_t image, global half *h) {
            h[0] += read_imageh(image, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR, (float2)1).x;
            h[1] += 1; }'''
        halves = np.array([0.5, 2048], np.float16)
        device.launch(source, 1, None, image, halves)
        print(*halves.tolist())
    """)
    assert output == "2.5 2048.0\n"


def test_a_grid_barrier_orders_stores_that_the_gpu_would_reorder(on_gpu):
    script = """
        source = '''kernel void k(global int *v) {
            size_t own = get_global_id(0);
            for (int round = 0; round < 3; round++) {
                int mirrored = v[get_global_size(0) - 1 - own];
                grid_barrier();
                v[own] = mirrored + 1;
                grid_barrier();
            } }'''
        values = np.arange(40 * device.device.max_compute_units, dtype=np.int32)
        expected = values[::-1] + 3
        device.launch(source, len(values), 40, values, options="-cl-std=CL3.0")
        print((values == expected).all())
    """
    assert on_gpu(script, STAND_IN_REORDER=1) == "True\n"


def test_locks_that_the_lanes_of_a_warp_contend_for_end(on_gpu):
    output = on_gpu("""
        from test_waiting import LOCKS, kernel_of
        for body in LOCKS:
            state = np.zeros(4, np.int32)
            # Where all lanes advance together, those that back off may never see a count of zero.
            if "atomic_dec" not in body:
                device.launch(kernel_of(body), 40, 40, state, options="-cl-std=CL3.0")
                print(state[1])
    """)
    assert output.split() == ["40"] * 10


def test_a_shuffle_waits_for_lanes_that_a_loop_has_kept(on_gpu):
    output = on_gpu(
        """
        source = '''kernel void k(global int *o) {
            int steps = 0;
            for (int v = o[get_local_id(0)]; v != 1; steps++) v = v & 1 ? 3 * v + 1 : v / 2;
            o[get_local_id(0)] = sub_group_shuffle_xor(steps, 1); }'''
        values = np.array([1, 27] * 16, np.int32)
        device.launch(source, 32, 32, values, options="-cl-std=CL3.0")
        print(values.tolist() == [111, 0] * 16)
    """,
        STAND_IN_REORDER=1,
    )
    assert output == "True\n"


def test_kernels_follow_each_other_without_the_host_and_end_in_order(on_gpu, tmp_path):
    script = """
        value = cl.csvm_empty(device.context, 1, np.int32)
        value[0] = 0
        kernel = device.kernel("kernel void k(global int *v, int n) { *v = 10 * *v + n; }")
        greedy = device.kernel("kernel void k(global int *a, global int *b) { *a = *b; }")
        size = device.device.max_mem_alloc_size
        buffers = [cl.Buffer(device.context, cl.mem_flags.READ_WRITE, size) for _ in range(2)]
        open("hold", "w").close()
        events = [kernel(device.queue, (1,), None, cl.SVM(value), np.int32(n)) for n in (1, 2, 3)]
        events.append(greedy(device.queue, (1,), None, *buffers))
        # Only the stand-in lets the host look so early.
        while value[0] != 123:
            time.sleep(0.001)
        print(*(event.command_execution_status for event in events))
        os.remove("hold")
        device.queue.finish()
        print(*(event.command_execution_status for event in events))
    """
    # Running and submitted; then complete, and the last without memory.
    assert on_gpu(script, STAND_IN_HOLD=tmp_path / "hold") == "1 2 2 2\n0 0 0 -4\n"


def test_a_launch_is_compiled_for_its_facts(on_gpu, tmp_path):
    def ptx_for(name, items, offset):
        script = f"""
            source = "kernel void k(global int *a, global int *b) {{ a[get_global_id(0)] = *b; }}"
            arrays = np.zeros((2, 999), np.int32)
            device.launch(source, {items}, 64, *arrays, offset={offset}, options="-cl-std=CL3.0")
        """
        on_gpu(script, LANEWISE_DUMP_DIR=tmp_path / name)
        (path,) = (tmp_path / name).glob("*.ptx")
        return path.read_text()

    whole, partial = ptx_for("whole", 128, 0), ptx_for("partial", 100, 5)
    assert "ld.global.nc" in whole
    assert ("setp" in whole, "setp" in partial) == (False, True)
    assert (whole.count(".param ."), partial.count(".param .")) == (2, 4)


@pytest.mark.parametrize(("second", "cached_loads"), [("other", 1), ("same", 0)])
def test_only_what_nobody_writes_is_read_through_the_cache(on_gpu, tmp_path, second, cached_loads):
    script = f"""
        source = '''kernel void k(global int *a, global int *b) {{
            int i = get_global_id(0);
            a[i] = i;
            barrier(CLK_GLOBAL_MEM_FENCE);
            a[i + 64] = a[63 - i] + b[i]; }}'''
        same, other = (device.upload(np.zeros(128, np.int32)) for _ in range(2))
        device.launch(source, 64, 64, same, {second})
    """
    on_gpu(script, LANEWISE_DUMP_DIR=tmp_path)
    (path,) = tmp_path.glob("*.ptx")
    assert path.read_text().count("ld.global") == 2
    assert path.read_text().count("ld.global.nc") == cached_loads
