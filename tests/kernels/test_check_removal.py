"""Tuned code in checked mode has no check that the launch cannot fail, and every other check."""

import json

import pytest

TUNED = {"LANEWISE_CHECK": 1, "LANEWISE_EFFORT": "tuned"}

# Each runs 128 work-items in groups of 64 with n = 100, and needs exactly so many ints in `p`.
IDIOMS = {
    "early return": ("int i = 2 * g + 1; if (g >= n) return; p[i] = 1;", 200),
    "neighbours": ("if (g > 0 && g + 1 < n) p[g] = p[g - 1] + p[g + 1];", 100),
    "flag": ("bool inside = g >= 5 && g < n; if (inside) p[g - 5] = 1;", 95),
    "clamp": ("p[clamp(g - 3, 0, n - 1)] = 1;", 100),
    "row and column": ("p[g / 16 * n + g % 16] = 1;", 716),
    "tiles": ("for (int t = 0; t < n - 4; t += 32) p[t + l % 32] = 1;", 96),
    "grid stride": ("for (size_t i = g; i < 9 * n; i += get_global_size(0)) p[i] = 1;", 900),
    "downwards": ("for (int i = n - 1; i >= 0; --i) p[i] = 1;", 100),
    "unrolled": ("for (int i = 0; i + 3 < n; i += 4) vstore4(1, 0, p + i);", 100),
    "moving pointer": ("p += g; for (int i = 0; i < n; ++i, p += 128) *p = 1;", 12800),
    "distance": ("for (int d = 1; d < 64; d *= 2) if (l >= d) p[l - d] = 1;", 63),
    "partner": ("p[g ^ (n - 84)] = 1;", 128),
    "rounding": ("int k = g & (n - 85); p[2 * (g - k) + k] = 1;", 240),
    "loaded byte": ("p[(uchar)(p[0] - 1)] = 0;", 256),
    "branch not taken": ("p[n < 50 ? 5000 : g] = 1; if (n == 7) p[-1] = 1;", 128),
    "reduction": (
        "for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {"
        "  if (l < s) p[l + s] = 1; barrier(CLK_GLOBAL_MEM_FENCE); }",
        64,
    ),
}

RUNNER = """
    import json, os, pathlib, sys
    import numpy as np, pyopencl as cl
    from device import Device

    device, results = Device(), {}
    for number, (name, (body, count)) in enumerate(json.load(sys.stdin).items()):
        kernel = device.kernel(
            f"kernel void k{number}(global int *p, int n) {{"
            f" int g = get_global_id(0), l = get_local_id(0); {body} }}", f"k{number}")
        device.launch(kernel, 128, 64, np.zeros(count, np.int32), 100)
        dumps = pathlib.Path(os.environ["LANEWISE_DUMP_DIR"]).glob(f"k{number}-*-check.ll")
        has_checks = sorted("!prof" in dump.read_text() for dump in dumps)
        try:
            device.launch(kernel, 128, 64, np.zeros(count - 1, np.int32), 100)
            results[name] = has_checks, "missed"
        except cl.RuntimeError:
            results[name] = has_checks, "caught"
    json.dump(results, sys.stdout)
"""


def test_common_indices_lose_their_checks_until_the_buffer_is_too_short(python, tmp_path):
    settings = TUNED | {"LANEWISE_DUMP_DIR": tmp_path}
    results = python(RUNNER, env=settings, input=json.dumps(IDIOMS)).stdout
    assert json.loads(results) == dict.fromkeys(IDIOMS, [[False, True], "caught"])


@pytest.mark.parametrize("first", [0, 40])
def test_random_indices_are_caught_one_byte_out(python, first):
    judged = python(f"import random_indices; random_indices.main({first}, 40)", env=TUNED).stdout
    assert int(judged) >= 10


def test_a_launch_that_differs_from_a_safe_one_in_one_way_is_checked(python):
    python(
        """
        import numpy as np, pyopencl as cl, pytest
        from device import Device

        device = Device()
        kernel = device.kernel(
            "kernel void k(global int *p, int n, local int *t) {"
            " t[get_local_id(0)] = 1; p[get_global_id(0) + n] = t[get_local_id(0)]; }")

        def launch(size=128, group=64, offset=0, ints=128, n=0, tile=64):
            arguments = np.zeros(ints, np.int32), n, cl.LocalMemory(4 * tile)
            device.launch(kernel, size, group, *arguments, offset=offset)

        for change in dict(size=192, group=128, offset=1, ints=127, n=1, tile=63).items():
            launch()
            launch()
            with pytest.raises(cl.RuntimeError):
                launch(**dict([change]))
        """,
        env=TUNED,
    )
