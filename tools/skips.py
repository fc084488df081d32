"""Prints the tests that CTest's last run skipped: `skips.py BUILD [--strict]`.

CTest shows a suite as passed whatever was skipped inside it. With --strict, a skip fails the run
unless its cause is one that installing a package cannot cure.
"""

import re
import sys
from pathlib import Path

# As pytest, GoogleTest, lit and our own programs report them.
SKIP = re.compile(r"^(?:SKIPPED |\[  SKIPPED \] |UNSUPPORTED: |skipped).*", re.MULTILINE)
EXPECTED = re.compile(r"^skipped.*(CUDA|GPU)|only root can|this CPU lacks")


def main() -> int:
    log = Path(sys.argv[1], "Testing/Temporary/LastTest.log").read_text(errors="replace")
    skips = SKIP.findall(log)
    unexpected = [line for line in skips if not EXPECTED.search(line)]
    for line in skips:
        print("unexpected:" if line in unexpected else "expected:  ", line)
    return int("--strict" in sys.argv[2:] and bool(unexpected))


if __name__ == "__main__":
    sys.exit(main())
