"""Moving from quick code to tuned code, and between plans, never changes a result."""

import pytest

LAUNCHES = """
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
    a = np.random.default_rng(1).integers(0, 9, 200 * 200).astype(np.float32)
    for launch in range(LAUNCH_COUNT):
        pitch, count, side = SHAPE
        square = a[: pitch * pitch].reshape(pitch, pitch)
        sums = np.zeros((side, side), np.float32)
        device.launch(kernel, (side, side), None, a, sums, pitch, count)
        assert (sums == square[:side, :count] @ square[:count, :side]).all(), launch
"""


def launches(count, shape):
    return LAUNCHES.replace("LAUNCH_COUNT", str(count)).replace("SHAPE", shape)


def test_tuned_code_takes_over_while_launches_go_on(python):
    python(launches(600, "200, 200, 150"))


def test_code_tuned_for_other_arguments_is_not_used(python):
    shapes = "200 - launch % 3, 190 - launch % 4, 100 + launch % 5"
    python(launches(12, shapes), env={"LANEWISE_EFFORT": "tuned"})


@pytest.mark.parametrize("plan", [1, 2, 9, 14, 18, 27])
def test_forced_plans(python, plan):
    python(launches(1, "199, 77, 131"), env={"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": plan})


def test_created_kernels_are_built_while_another_is_launched(host, tmp_path):
    script = """
        import json
        from pathlib import Path

        def compiled():
            lines = Path(os.environ["LANEWISE_PROFILE"]).read_text().splitlines()
            events = [json.loads(line.rstrip(",")) for line in lines]
            return [e["name"] for e in events if e["cat"] == "build" and not e["args"]["cached"]]

        device = Device()
        program = device.build('''
            kernel void first(global int *o) { o[get_global_id(0)] = 1; }
            kernel void second(global int *o) { o[get_global_id(0)] += get_global_id(0); }
            kernel void never_created(global int *o) { *o = 3; }''')
        first, second = cl.Kernel(program, "first"), cl.Kernel(program, "second")
        out = np.zeros(64, np.int32)
        device.launch(first, 64, None, out)
        while "second" not in compiled():
            time.sleep(0.01)
        assert os.SCHED_IDLE in map(os.sched_getscheduler, children())
        device.launch(second, 64, None, out)
        assert (out == 1 + np.arange(64)).all()
        assert sorted(compiled()) == ["first", "program", "second"]
    """
    host(script, LANEWISE_THREADS=2, LANEWISE_PROFILE=tmp_path / "profile")
