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
