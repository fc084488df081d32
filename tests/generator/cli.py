"""The `run` command line."""

from __future__ import annotations

import argparse
import contextlib
import os
import random
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from generator.case import Case
from generator.check import Settings, reduce, verdicts
from generator.kernel import generate
from generator.oracle import expected_results

ROOT = Path(__file__).resolve().parents[2]
WIDTHS = ["1", "2", "4", "8", "16"]
EFFORTS = ["quick", "tuned"]
# As in src/abi/variant.h: the cost model's choice, scalar code, and each tile; then the same with
# hints for huge buffers.
PLANS = [str(plan) for plan in range(36)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Check the driver on random kernels.")
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="saved cases to run")
    add("--seed", type=int, default=0, help="the first seed (default: %(default)s)")
    add("--count", type=int, help="how many kernels (default: 100, or none beside files)")
    add("--batch", type=int, default=25, help="kernels that share settings (default: %(default)s)")
    add("--all-settings", action="store_true", help="every width with every effort and plan")
    add(
        "--cpus",
        nargs="+",
        metavar="CPU",
        help="every width on each of these; 'native' is this one",
    )
    add("--no-reduce", action="store_true", help="save failing kernels as they are")
    add("--show", action="store_true", help="save the kernel of --seed without running it")
    add("--out", type=Path, default=ROOT / "build/generator", help="where kernels are saved")
    add("--driver", type=Path, default=ROOT / "build/lib/liblanewise.so")
    return parser.parse_args()


def cpus() -> list[str]:
    """This machine's CPU, and the older ones whose code it can run."""
    has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
    return ["", "", "x86-64", *["haswell"] * has_avx2]


def choose_settings(seed: int, options: argparse.Namespace) -> list[Settings]:
    """By default each width once, and the driver's own twice. Settings in the environment win."""
    rng = random.Random(seed)
    named = ["" if cpu == "native" else cpu for cpu in options.cpus or ["native"]]
    if options.all_settings:
        choices = [("quick", "0"), *(("tuned", plan) for plan in PLANS)]
        rows = [(w, *choice, cpu) for cpu in named for w in WIDTHS for choice in choices]
    elif options.cpus:
        rows = [(w, rng.choice(EFFORTS), rng.choice(PLANS), cpu) for cpu in named for w in WIDTHS]
    else:
        rows = [(w, rng.choice(EFFORTS), rng.choice(PLANS), rng.choice(cpus())) for w in WIDTHS]
        rows += [("", "tuned", "0", ""), ("", "tuned", rng.choice(PLANS[2:]), "")]
    names = [f"LANEWISE_{name}" for name in ("LANES", "EFFORT", "PLAN", "CPU")]
    chosen = dict.fromkeys(tuple(map(os.environ.get, names, row)) for row in rows)
    return [{name: text for name, text in zip(names, row, strict=True) if text} for row in chosen]


def failures(
    cases: Sequence[Case], all_settings: list[Settings]
) -> dict[int, tuple[Settings, str]]:
    """The first failure of each case that has one, by its place."""
    expected = expected_results(cases)
    found: dict[int, tuple[Settings, str]] = {}
    for settings in all_settings:
        for place, verdict in enumerate(verdicts(cases, expected, settings)):
            if verdict:
                found.setdefault(place, (settings, verdict))
    return found


def report(path: Path, settings: Settings, verdict: str) -> None:
    print(f"{path}: {' '.join(map('='.join, settings.items()))}: {verdict}", flush=True)


def check_seeds(options: argparse.Namespace, seeds: range) -> int:
    cases = [generate(seed)[0] for seed in seeds]
    found = failures(cases, choose_settings(seeds[0], options))
    for place, (settings, verdict) in found.items():
        case = cases[place]
        if not options.no_reduce and verdict != "timeout":
            case, verdict = reduce(seeds[place], settings, verdict)
        case.save(options.out / f"{case.name}.cl", settings)
        report(options.out / f"{case.name}.cl", settings, verdict)
    return len(found)


def check_files(options: argparse.Namespace) -> int:
    failed = 0
    for path in options.files:
        case = Case.load(path)
        settings = {name: os.environ.get(name, text) for name, text in case.settings.items()}
        every = choose_settings(0, options) if options.all_settings else [settings]
        for failure in failures([case], every).values():
            report(path, *failure)
            failed += 1
    return failed


@contextlib.contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="lanewise-cache-") as cache:
        os.environ["LANEWISE_CACHE_DIR"] = cache
        yield


def main() -> int:
    options = parse_options()
    options.out.mkdir(parents=True, exist_ok=True)
    if options.show:
        path = options.out / f"seed-{options.seed}.cl"
        generate(options.seed)[0].save(path, {})
        print(path)
        return 0

    os.environ.update(OCL_ICD_VENDORS=str(options.driver.resolve()), OPENBLAS_NUM_THREADS="1")
    count = options.count if options.count is not None else 0 if options.files else 100
    seeds = range(options.seed, options.seed + count)
    with empty_cache():
        failed = check_files(options)
    for start in range(0, count, options.batch):
        if sys.stderr.isatty():
            print(f"{start} of {count}", end="\r", file=sys.stderr)
        with empty_cache():
            failed += check_seeds(options, seeds[start : start + options.batch])
    print(f"{len(options.files) + count - failed} kernels agree with the oracle, {failed} do not")
    return int(failed > 0)
