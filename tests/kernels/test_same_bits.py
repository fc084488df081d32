"""Results that OpenCL leaves open are the documented ones, in quick code, scalar code and tiles."""

import pytest

from definite_results import CHECKS
from device import OLDEST_CPU

VARIANTS = {
    "quick": {"LANEWISE_EFFORT": "quick"},
    "scalar": {"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": 1},
    "tile": {"LANEWISE_EFFORT": "tuned", "LANEWISE_PLAN": 3},
    "oldest": {"LANEWISE_EFFORT": "tuned", "LANEWISE_CPU": OLDEST_CPU},
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("check", [check.__name__ for check in CHECKS])
def test_definite_results(python, check, variant):
    script = f"import definite_results, device; definite_results.{check}(device.Device())"
    python(script, env=VARIANTS[variant])
