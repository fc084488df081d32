"""What the environment and the system tell the driver, and what it shows of itself."""

import json

import pytest

UNITS = "print(Device().device.max_compute_units)"


def test_threads_follow_the_affinity_mask_unless_set(host):
    pin = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    assert host(pin + UNITS, LANEWISE_THREADS=None).stdout == "1\n"
    assert host(pin + UNITS, LANEWISE_THREADS=3).stdout == "3\n"


@pytest.mark.parametrize("name, value", [("THREADS", "0"), ("THREADS", "2x"), ("LANES", "3")])
def test_a_bad_value_is_named_and_ignored(host, name, value):
    errors = host("works(Device(), 1)", **{f"LANEWISE_{name}": value}).stderr
    assert f"ignoring LANEWISE_{name}={value}: expected" in errors


@pytest.mark.parametrize(
    "name, reason",
    [
        ("haswel", "not the name of"),
        ("bdver4", "lacks"),
        ("a64fx+sve2", "lacks"),
        ("neoverse-n1+sve64", "is none of"),
    ],
)
def test_a_cpu_that_cannot_be_used_is_named_and_ignored(host, name, reason):
    errors = host("works(Device(), 1)", LANEWISE_CPU=name).stderr
    assert errors.count(f"ignoring LANEWISE_CPU={name}: ") == 1
    assert reason in errors


@pytest.mark.parametrize(
    "name, lanes",
    [
        ("nehalem", 4),
        ("haswell", 8),
        ("znver4", 16),
        ("x86-64-v4", 16),
        ("neoverse-n1", 8),
        ("a64fx", 16),
        ("a64fx+nosve", 8),
    ],
)
def test_a_listing_has_the_lanes_of_the_named_cpu(lanewise, root, name, lanes):
    source = root / "examples/kernels/saxpy.cl"
    words = ["compile", source, "--target", "cpu", "--emit", "llvm", "-o", "-"]
    assert f"<{lanes} x float>" in lanewise(*words, env={"LANEWISE_CPU": name}).stdout


def test_errors_reach_stderr_only_on_request(host):
    script = """
        device = Device()
        try:
            device.launch("kernel void k(int count) {}", 1, None)
        except cl.Error:
            pass
    """
    assert host(script, LANEWISE_LOG=None).stderr == ""
    assert "('count') of kernel 'k' is not set" in host(script, LANEWISE_LOG=1).stderr


def test_a_profile_has_every_build_launch_and_copy(host, tmp_path):
    for _ in range(2):
        host("works(Device(), 1)", LANEWISE_PROFILE="events")
    events = [json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    assert [(event["cat"], event["name"], *event["args"].values()) for event in events] == [
        event
        for cached in (0, 1)
        for event in [
            ("build", "program", cached),
            ("copy", "write", 256),
            ("build", "k", cached),
            ("kernel", "k", 64, [64], None, False),
            ("copy", "read", 256),
        ]
    ]


def test_idle_workers_sleep(host):
    script = """
        from pathlib import Path
        def awake():
            stats = [(task / "stat").read_text() for task in Path("/proc/self/task").iterdir()]
            return [stat.split()[2] != "S" for stat in stats if "lanewise-worker" in stat]
        values = np.zeros(1 << 22, np.int32)
        Device().launch("kernel void k(global int *v) { ++v[get_global_id(0)]; }",
                        values.size, None, values)
        assert awake()
        while any(awake()):
            time.sleep(0.01)
    """
    host(script, LANEWISE_THREADS=3)


def test_the_driver_needs_only_the_c_library(execute, build_dir):
    driver = build_dir / "lib/liblanewise.so"
    headers = execute("objdump", "-p", driver).stdout.splitlines()
    needed = {line.split()[1] for line in headers if "NEEDED" in line}
    glibc = {"libc.so.6", "libm.so.6", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}
    # The portable build links glibc 2.28, in which these are still apart from libc.
    if "Portable.cmake" in (build_dir / "CMakeCache.txt").read_text():
        glibc |= {"libdl.so.2", "libpthread.so.0", "librt.so.1"}
    assert needed <= glibc
    symbols = execute("nm", "-D", "--defined-only", "--just-symbols", driver).stdout.split()
    assert symbols == [
        "clGetExtensionFunctionAddress",
        "clGetPlatformInfo",
        "clIcdGetPlatformIDsKHR",
    ]


def test_a_failure_without_an_event_reaches_the_next_blocking_call(host):
    script = """
        import pytest
        device = Device()
        kernel = device.kernel("kernel void k(global int *v) { v[get_global_id(0)] = 1; }")
        values = np.zeros(4, np.int32)
        buffer = device.upload(values)
        for blocking in (device.queue.finish, lambda: cl.enqueue_copy(device.queue, values, buffer)):
            kernel(device.queue, (5,), None, buffer)
            with pytest.raises(cl.Error):
                blocking()
            blocking()
            kept = kernel(device.queue, (5,), None, buffer)
            blocking()
            assert kept.command_execution_status < 0
            del kept
            blocking()
    """
    host(script, LANEWISE_CHECK=1)
