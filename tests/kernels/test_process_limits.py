"""The driver within what the system and the host leave it: cores, address space and descriptors."""

import json
import os
import re
import sys

import numpy as np
import pyopencl as cl
import pytest

from device import OLDEST_CPU

UNITS = "print(Device().device.max_compute_units)"
CORES = sorted(os.sched_getaffinity(0))
BUSY = """
    values = np.zeros(1 << 22, np.int32)
    device.launch("kernel void k(global int *v) { ++v[get_global_id(0)]; }", values.size, None, values)
    assert (values == 1).all()
"""
UNDER_OPENMP = f"""
    import ctypes
    ctypes.CDLL("libgomp.so.1")
    assert len(os.sched_getaffinity(0)) == 1
    device = Device()
    {BUSY}
    others = [*map(int, os.listdir("/proc/self/task")), *children()]
    others.remove(os.getpid())
    print(device.device.max_compute_units, {{len(os.sched_getaffinity(each)) for each in others}})
"""


@pytest.mark.usefixtures("no_tuning")
def test_openmp_pins_the_host_and_not_the_driver(host):
    units = int(host(UNITS).stdout)
    assert host(UNDER_OPENMP, OMP_PROC_BIND="true").stdout == f"{units} {{{len(CORES)}}}\n"


def test_taskset_holds_under_openmp_too(execute, root):
    script = f"import ctypes; ctypes.CDLL('libgomp.so.1'); from device import Device; {UNITS}"
    env = {"PYTHONPATH": root / "tests/kernels", "OMP_PROC_BIND": "true"}
    assert (
        execute("taskset", "-c", CORES[-1], sys.executable, "-c", script, env=env).stdout == "1\n"
    )


@pytest.mark.parametrize("first", ["", "device = Device(); device.device.max_compute_units"])
def test_little_address_space_means_fewer_threads(host, first):
    """The limit may also come after the driver has counted its threads."""
    script = f"""
    import resource
    {first}
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    device = Device()
    works(device, 1)
    {BUSY}
    print(device.device.max_compute_units)
    """
    units = int(host(script, LANEWISE_THREADS=64).stdout)
    assert units == 64 if first else units < 4


def test_the_profile_outlives_a_closing_of_all_descriptors(host, tmp_path):
    script = """
        device = Device()
        works(device, 1)
        os.closerange(3, 1024)
        files = [open(f"own{n}", "w") for n in range(8)]
        if (child := os.fork()) == 0:
            os._exit(sum(os.fstat(file.fileno()).st_size for file in files))
        assert os.waitpid(child, 0)[1] == 0
        works(device, 2)
        assert not any(os.fstat(file.fileno()).st_size for file in files)
    """
    host(script, LANEWISE_PROFILE="events")
    events = map(json.loads, (tmp_path / "events").read_text().splitlines())
    assert sum(event["cat"] == "kernel" for event in events) == 2


@pytest.mark.parametrize("cpu", [None, OLDEST_CPU])
def test_live_programs_take_few_mappings(host, cpu):
    """Past the first hundreds, kernels are loaded another way. This one has pointers in its data,
    and without fused multiply-add it calls the C library."""
    script = """
        device, kept = Device(), []
        source = "kernel void k(global int *o) { *o = 1; }"
        for _ in range(600):
            kept.append(device.kernel(source))
            device.launch(kept[-1], 1, None, np.zeros(1, np.int32))
        value = np.float32([1, 3])
        device.launch('''constant float a = 5, b = 7; constant float *constant table[] = {&a, &b};
            kernel void k(global float *v) { v[0] = fma(v[1], *table[(int)v[0]], 0.5f); }''', 1, None, value)
        assert value[0] == 21.5
    """
    errors = host(script, LANEWISE_CPU=cpu, LD_DEBUG="files", LANEWISE_EFFORT="quick").stderr
    assert len(set(re.findall(r"file=(\S+\.lanewise)", errors))) == 1


def test_many_maps_of_one_buffer_are_counted(device):
    buffer = device.upload(np.zeros(1000, np.int32))
    maps = [
        cl.enqueue_map_buffer(device.queue, buffer, cl.map_flags.READ, n % 500 * 4, 1, np.int32)[0]
        for n in range(1000)
    ]
    for left in reversed(range(1000)):
        maps.pop(left // 2).base.release()
        assert buffer.map_count == left


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
def test_each_node_is_a_sub_device_that_uses_its_parents_build(host, tmp_path):
    nodes = tmp_path / "sys/devices/system/node"
    for node, cores in enumerate([CORES[:1], CORES[1:]]):
        (nodes / f"node{node}").mkdir(parents=True)
        (nodes / f"node{node}/cpulist").write_text(",".join(map(str, cores)))
    (nodes / "online").write_text("0-1")
    script = """
    whole = Device().device
    by_domain = cl.device_partition_property.BY_AFFINITY_DOMAIN
    parts = whole.create_sub_devices([by_domain, cl.device_affinity_domain.NUMA])
    context = cl.Context([*parts, whole])
    source = "kernel void k(global int *v) { ++v[get_global_id(0)]; }"
    kernel = cl.Program(context, source).build(devices=[whole], cache_dir=False).k
    values = np.zeros(1 << 21, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    for part in parts:
        queue = cl.CommandQueue(context, part)
        kernel(queue, values.shape, None, buffer)
        cl.enqueue_copy(queue, values, buffer)
    print([part.max_compute_units for part in parts], np.unique(values))
    """
    result = host(script, LANEWISE_SYSFS=tmp_path / "sys", LANEWISE_THREADS=len(CORES))
    assert result.stdout == f"[1, {len(CORES) - 1}] [2]\n"


def test_the_host_may_end_the_thread_that_calls_it_back(host):
    """Python does so to any thread that comes back for its lock while the interpreter ends."""
    script = """
    import ctypes
    device = Device()
    api, libc = ctypes.CDLL("libOpenCL.so.1"), ctypes.CDLL(None)
    gate = cl.UserEvent(device.context)
    marker = cl.enqueue_marker(device.queue, wait_for=[gate])
    api.clSetEventCallback(ctypes.c_void_p(marker.int_ptr), 0, libc.pthread_exit, None)
    gate.set_status(0)
    device.queue.finish()
    time.sleep(0.2)
    works(device, 1)
    print("alive")
    """
    assert host(script).stdout == "alive\n"
