"""Results that OpenCL leaves open are the documented ones, in quick code, scalar code and tiles."""

import pytest

from definite_results import CHECKS

VARIANTS = {
    "quick": {"LANEWISE_EFFORT": "quick"},
    "scalar": {"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": 1},
    "tile": {"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": 3},
    "sse": {"LANEWISE_EFFORT": "tuned", "LANEWISE_CPU": "x86-64"},
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("check", [check.__name__ for check in CHECKS])
def test_definite_results(python, check, variant):
    script = f"import definite_results, device; definite_results.{check}(device.Device())"
    python(script, env=VARIANTS[variant])
