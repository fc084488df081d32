"""Moving from quick code to tuned code, and between plans, never changes a result."""

import json

import pytest

PRODUCT = """
    import hashlib, os, time
    from pathlib import Path
    import numpy as np
    from device import Device

    device = Device()
    kernel = device.kernel('''
        kernel void k(global const float *a, global float *sums, int pitch, int count) {
            int x = get_global_id(0), y = get_global_id(1);
            float sum = 0;
            for (int i = 0; i < count; i++)
                sum += a[y * pitch + i] * a[i * pitch + x];
            sums[y * get_global_size(0) + x] = sum;
        }''')
    a = np.random.default_rng(1).normal(size=200 * 200).astype(np.float32)

    def product(pitch, count, side):
        "Launches, checks the sums roughly, and gives a digest of their bits."
        square = a[: pitch * pitch].reshape(pitch, pitch).astype(np.float64)
        sums = np.zeros((side, side), np.float32)
        device.launch(kernel, (side, side), None, a, sums, pitch, count)
        assert abs(sums - square[:side, :count] @ square[:count, :side]).max() < 1e-3
        return hashlib.sha256(sums).hexdigest()
"""


def assert_bits_of_one_lane(python, script, **env):
    reference = python(PRODUCT + script, env={"LANEWISE_EFFORT": "quick", "LANEWISE_LANES": 1})
    assert python(PRODUCT + script, env=env).stdout == reference.stdout != ""


def test_tuned_code_takes_over_while_launches_go_on(python, tmp_path):
    script = """
    def builds():
        lines = Path(os.environ["LANEWISE_PROFILE"]).read_text().splitlines()
        return sum('"build"' in line and '"k"' in line for line in lines)

    first, give_up = product(200, 200, 150), time.monotonic() + 240
    # The third build is a rival, which is asked for only once the tuned code has run.
    while builds() < 3:
        assert product(200, 200, 150) == first
        assert time.monotonic() < give_up, f"the kernel was built only {builds()} times"
    for _ in range(50):
        assert product(200, 200, 150) == first
    """
    env = {"LANEWISE_PROFILE": tmp_path / "profile", "LANEWISE_CACHE_DIR": tmp_path / "cache"}
    python(PRODUCT + script, env=env | {"LANEWISE_EFFORT": None})


def events_of(profile, category):
    events = [json.loads(line) for line in profile.read_text().splitlines()]
    return [event["args"] for event in events if event["cat"] == category and event["name"] == "k"]


def test_the_next_run_starts_with_the_winner(python, tmp_path):
    def run(profile, script):
        env = {"LANEWISE_PROFILE": tmp_path / profile, "LANEWISE_CACHE_DIR": tmp_path / "cache"}
        return python(PRODUCT + script, env=env | {"LANEWISE_EFFORT": None}).stdout

    until_tuned = """
    give_up = time.monotonic() + 240
    while Path(os.environ["LANEWISE_PROFILE"]).read_text().count('"tuned":true') < 50:
        digest = product(200, 200, 150)
        assert time.monotonic() < give_up
    print(digest)
    """
    assert run("first", until_tuned) == run("second", "    print(product(200, 200, 150))")
    assert [launch["tuned"] for launch in events_of(tmp_path / "second", "kernel")] == [True]
    assert all(build["cached"] for build in events_of(tmp_path / "second", "build"))


@pytest.mark.parametrize("local", [None, 24])
def test_one_launch_switches_code_and_runs_each_item_once(python, tmp_path, local):
    # Each attempt is a new kernel and a longer launch, until one outlasts the tuned build.
    script = f"""
        import os
        from pathlib import Path
        import numpy as np
        from device import Device

        device, profile = Device(), Path(os.environ["LANEWISE_PROFILE"])
        seeds = np.arange(24 * 4001, dtype=np.uint32) % 7
        for steps in 4 ** np.arange(7, 12):
            source = '''
                kernel void k(global const uint *seeds, global float *sums) {{
                    float x = seeds[get_global_id(0)];
                    for (int i = 0; i < STEPS; i++)
                        x = x * 0.99999f + 0.3f;
                    sums[get_global_id(0)] += x;
                }}'''.replace("STEPS", str(steps))
            sums = np.zeros(seeds.size, np.float32)
            device.launch(source, seeds.size, {local}, seeds, sums)
            assert sums.all() and (sums == sums[seeds]).all()
            if '"tuned":true' in profile.read_text():
                break
    """
    env = {"LANEWISE_PROFILE": tmp_path / "profile", "LANEWISE_CACHE_DIR": tmp_path / "cache"}
    python(script, env=env | {"LANEWISE_EFFORT": None})
    assert events_of(tmp_path / "profile", "kernel")[-1]["tuned"]


def test_code_tuned_for_other_arguments_is_not_used(python):
    script = "    print([product(200 - n % 3, 190 - n % 4, 100 + n % 5) for n in range(12)])"
    assert_bits_of_one_lane(python, script, LANEWISE_EFFORT="tuned")


@pytest.mark.parametrize("plan", [1, 2, 9, 14, 18, 27])
def test_forced_plans(python, plan):
    script = "    print(product(199, 77, 131))"
    assert_bits_of_one_lane(python, script, LANEWISE_EFFORT="tuned", LANEWISE_PLAN=plan)


@pytest.mark.parametrize(
    ("id", "size", "builds"), [("global", 16, 1), ("local", 64, 1), ("local", 16, 2)]
)
def test_created_kernels_are_built_while_another_is_launched(host, tmp_path, id, size, builds):
    """One that depends on its local size is expected to have that of the other."""
    script = f"""
        import json
        from pathlib import Path

        def compiled():
            lines = Path(os.environ["LANEWISE_PROFILE"]).read_text().splitlines()
            events = [json.loads(line.rstrip(",")) for line in lines]
            return [e["name"] for e in events if e["cat"] == "build" and not e["args"]["cached"]]

        device = Device()
        program = device.build('''
            kernel void first(global int *o) {{ o[get_{id}_id(0)] = 1; }}
            kernel void second(global int *o) {{ o[get_global_id(0)] += get_{id}_id(0); }}
            kernel void never_created(global int *o) {{ *o = 3; }}''')
        first, second = cl.Kernel(program, "first"), cl.Kernel(program, "second")
        out = np.zeros(64, np.int32)
        device.launch(first, 64, 64, out)
        while "second" not in compiled():
            time.sleep(0.01)
        assert os.SCHED_IDLE in map(os.sched_getscheduler, children())
        device.launch(second, 64, {size}, out)
        assert (out == 1 + np.arange(64) % {size if id == "local" else 64}).all()
        assert sorted(compiled()) == ["first", "program"] + ["second"] * {builds}
    """
    host(script, LANEWISE_THREADS=2, LANEWISE_PROFILE=tmp_path / "profile")
