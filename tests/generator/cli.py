"""The `run` command line."""

from __future__ import annotations

import argparse
import contextlib
import itertools
import os
import random
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from generator import floats, kernel, oracle
from generator.case import Case
from generator.check import Generate, Outcome, Settings, expected_results, reduce, verdicts
from generator.export import export
from generator.tally import Tally

ROOT = Path(__file__).resolve().parents[2]
WIDTHS = ["1", "2", "4", "8", "16"]
EFFORTS = ["quick", "tuned"]
# As in src/abi/variant.h: the cost model's choice, scalar code, and each tile; then the same with
# hints for huge buffers.
PLANS = [str(plan) for plan in range(36)]
# What the kernels may use, and a GPU target lacks.
LACKS = {
    "cuda": re.compile("ballot|non_uniform|sub_group_elect|intel_"),
    "spirv": re.compile("ballot|non_uniform|sub_group_elect|intel_|shuffle_|group_shuffle"),
}

Row = tuple[str, str, str, str]
"""Lanes, effort, plan and CPU; empty for the driver's own choice."""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Check the driver on random kernels.")
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="saved cases to run")
    add("--floats", action="store_true", help="compare variants on arbitrary floats")
    add("--tally", action="store_true", help="count transformations, and fail if one never fires")
    add("--sub-groups", action="store_true", help="every kernel requires a sub-group size")
    add("--through", choices=LACKS, help="run the code of a GPU target")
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
    add(
        "--export", action="store_true", help="save kernels with the oracle's results, and run none"
    )
    add("--out", type=Path, default=ROOT / "build/generator", help="where kernels are saved")
    add("--driver", type=Path, default=ROOT / "build/lib/liblanewise.so")
    options = parser.parse_args()
    if options.through and (options.floats or options.sub_groups or options.tally):
        parser.error("--through takes only the usual kernels, without a tally")
    if options.export and options.floats:
        parser.error("--export needs an oracle, and --floats has none")
    return options


def has_feature(name: str) -> bool:
    return name in Path("/proc/cpuinfo").read_text().split()


def cpus() -> list[str]:
    """This machine's CPU, and the older ones whose code it can run."""
    if os.uname().machine == "aarch64":
        return ["", "", "cortex-a53", *["neoverse-n1"] * has_feature("asimddp")]
    newer = ["haswell", *["znver1"] * has_feature("sse4a")]
    return ["", "", "x86-64", *newer * has_feature("avx2")]


def oracle_rows(rng: random.Random, options: argparse.Namespace) -> list[Row]:
    """By default each width once, and the driver's own twice."""
    named = ["" if cpu == "native" else cpu for cpu in options.cpus or ["native"]]
    if options.all_settings:
        choices = [("quick", "0"), *(("tuned", plan) for plan in PLANS)]
        return [(w, *choice, cpu) for cpu in named for w in WIDTHS for choice in choices]
    if options.cpus:
        return [(w, rng.choice(EFFORTS), rng.choice(PLANS), cpu) for cpu in named for w in WIDTHS]
    rows = [(w, rng.choice(EFFORTS), rng.choice(PLANS), rng.choice(cpus())) for w in WIDTHS]
    # The cost model's choice and a tile, of which one has the hints for huge buffers.
    plans = rng.choice([("0", rng.choice(PLANS[20:])), ("18", rng.choice(PLANS[2:18]))])
    rows += [("", "tuned", plan, "") for plan in plans]
    # AVX-512 needs no workarounds, which would then go uncounted.
    return rows + [("8", "tuned", "2", "haswell")] * (options.tally and has_feature("avx512f"))


def variant_rows(rng: random.Random, options: argparse.Namespace) -> list[Row]:
    """What quick code is compared with: by default scalar code, a tile and another width."""
    plans = PLANS if options.all_settings else ["1", rng.choice(PLANS[2:18] + PLANS[20:])]
    widths = WIDTHS if options.all_settings else [rng.choice(["1", "1", "2", "4", "16"])]
    rows = [("", "tuned", plan) for plan in plans] + [(w, "quick", "0") for w in widths]
    named = ["" if cpu == "native" else cpu for cpu in options.cpus or ["native"]]
    return [(*row, cpu) for cpu in named for row in rows]


def choose_settings(seed: int, has_oracle: bool, options: argparse.Namespace) -> list[Settings]:
    """Settings in the environment win."""
    build = options.driver.resolve().parents[1]
    if options.through == "cuda":
        return [{"LANEWISE_DEVICES": "cuda", "LD_LIBRARY_PATH": str(build / "tests/stand_in")}]
    if options.through == "spirv":
        return [{"SPIRV_COMPILER": str(build / "bin/lanewise")}]
    rows = (oracle_rows if has_oracle else variant_rows)(random.Random(seed), options)
    names = [f"LANEWISE_{name}" for name in ("LANES", "EFFORT", "PLAN", "CPU")]
    chosen = dict.fromkeys(tuple(map(os.environ.get, names, row)) for row in rows)
    return [{name: text for name, text in zip(names, row, strict=True) if text} for row in chosen]


def is_comparable(case: Case, settings: Settings) -> bool:
    """The width is the size of a sub-group, which a kernel without an oracle may depend on."""
    same_width = settings.get("LANEWISE_LANES") == os.environ.get("LANEWISE_LANES")
    return case.has_oracle or same_width or "sub_group" not in case.source


def failures(
    cases: Sequence[Case], all_settings: list[Settings], tally: Tally | None = None
) -> dict[int, tuple[Settings, str]]:
    """The first failure of each case that has one, by its place."""
    expected: dict[str | None, Sequence[Outcome]] = {}
    found: dict[int, tuple[Settings, str]] = {}
    for settings in all_settings:
        cpu = None if cases[0].has_oracle else settings.get("LANEWISE_CPU")
        if cpu not in expected:
            expected[cpu] = expected_results(cases, settings)
        with tally.counting(settings) if tally else contextlib.nullcontext(settings) as used:
            results = verdicts(cases, expected[cpu], used)
        for place, verdict in enumerate(results):
            if verdict and is_comparable(cases[place], settings):
                found.setdefault(place, (settings, verdict))
    return found


def report(path: Path, settings: Settings, verdict: str) -> None:
    print(f"{path}: {' '.join(map('='.join, settings.items()))}: {verdict}", flush=True)


def generator_for(options: argparse.Namespace) -> Generate:
    if options.sub_groups:
        return kernel.generate_on_sub_groups
    return floats.generate if options.floats else kernel.generate


def choose_seeds(options: argparse.Namespace, count: int) -> list[int]:
    seeds: Iterator[int] = itertools.count(options.seed)
    if options.through:
        generate, lacks = generator_for(options), LACKS[options.through]
        seeds = (seed for seed in seeds if not lacks.search(generate(seed, ())[0].source))
    return list(itertools.islice(seeds, count))


def check_seeds(options: argparse.Namespace, seeds: Sequence[int], tally: Tally | None) -> int:
    generate = generator_for(options)
    cases = [generate(seed, ())[0] for seed in seeds]
    found = failures(cases, choose_settings(seeds[0], cases[0].has_oracle, options), tally)
    for place, (settings, verdict) in found.items():
        case = cases[place]
        if not options.no_reduce and verdict != "timeout":
            case, verdict = reduce(generate, seeds[place], settings, verdict)
        case.save(options.out / f"{case.name}.cl", settings)
        report(options.out / f"{case.name}.cl", settings, verdict)
    return len(found)


def export_seeds(options: argparse.Namespace, seeds: Sequence[int]) -> None:
    for start in range(0, len(seeds), options.batch):
        batch = seeds[start : start + options.batch]
        cases = [generator_for(options)(seed, ())[0] for seed in batch]
        for case, expected in zip(cases, oracle.expected_results(cases), strict=True):
            export(case, expected, options.out)


def check_files(options: argparse.Namespace) -> int:
    failed = 0
    for path in options.files:
        case = Case.load(path)
        settings = {name: os.environ.get(name, text) for name, text in case.settings.items()}
        every = choose_settings(0, case.has_oracle, options) if options.all_settings else [settings]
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
        case = generator_for(options)(options.seed, ())[0]
        path = options.out / f"{case.name}.cl"
        case.save(path, {})
        print(path)
        return 0

    os.environ.update(OCL_ICD_VENDORS=str(options.driver.resolve()), OPENBLAS_NUM_THREADS="1")
    count = options.count if options.count is not None else 0 if options.files else 100
    seeds = choose_seeds(options, count)
    if options.export:
        export_seeds(options, seeds)
        return 0
    tally = Tally() if options.tally else None
    with empty_cache():
        failed = check_files(options)
    for start in range(0, count, options.batch):
        if sys.stderr.isatty():
            print(f"{start} of {count}", end="\r", file=sys.stderr)
        with empty_cache():
            failed += check_seeds(options, seeds[start : start + options.batch], tally)
    reached_all = not tally or tally.report()
    print(f"{len(options.files) + count - failed} kernels give the expected bits, {failed} do not")
    return int(failed > 0 or not reached_all)
