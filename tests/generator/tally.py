"""How often each transformation of the CPU pipeline has fired, by the compiler's own count."""

from __future__ import annotations

import contextlib
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from generator.check import Settings


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        """Has each transformation that can fire on a CPU for which something was compiled."""

    @contextlib.contextmanager
    def counting(self, settings: Settings) -> Iterator[Settings]:
        """Adds to the settings what makes the compiler leave its counts for us."""
        # Dumps are slow, and these runs get every transformation. AVX-512 would skip a few.
        counts = "LANEWISE_LANES" not in settings or settings.get("LANEWISE_CPU") == "haswell"
        if settings.get("LANEWISE_EFFORT") != "tuned" or not counts:
            yield settings
            return
        with tempfile.TemporaryDirectory(prefix="lanewise-dump-") as folder:
            yield settings | {"LANEWISE_DUMP_DIR": folder}
            for path in Path(folder).glob("*.tally"):
                for name, count in map(str.split, path.read_text().splitlines()):
                    self.counts[name] += int(count)

    def report(self) -> bool:
        """Prints the counts, and says whether every transformation has fired."""
        for name, count in sorted(self.counts.items()):
            print(f"{count:8} {name}")
        missed = sorted(name for name, count in self.counts.items() if not count)
        if missed or not self.counts:
            print(f"no kernel reached: {', '.join(missed) or 'any transformation'}")
        return bool(self.counts) and not missed
