"""Times whole programs as their users run them: once with empty caches, and once more."""

from __future__ import annotations

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from harness.failure import SetupError
from harness.implementation import Implementation, locate, peers

COLUMNS = ("cold", "warm", "work")
Times = dict[str, float]
"""By column. Empty if the program failed."""


@dataclass(frozen=True)
class Program:
    """One entry of the list, whose keys README.md explains."""

    name: str
    folder: Path
    command: str
    right: str = ""
    work: str = ""
    peers_may_miss: bool = False


def read_programs(path: Path) -> list[Program]:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return [
            Program(name, path.parent / entry.pop("folder", "."), **entry)
            for name, entry in entries.items()
        ]
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise SetupError(f"{path}: {error}") from error


def environment_of(driver: Implementation, cache: str) -> dict[str, str]:
    environment = driver.environment()
    environment |= {"XDG_CACHE_HOME": cache, "LANEWISE_CACHE_DIR": f"{cache}/lanewise"}
    if driver.name == "intel":
        # A C++ host would load the system's older libraries first.
        folder = next(p for p in Path(driver.library).parents if (p / "libstdc++.so.6").exists())
        environment["LD_PRELOAD"] = f"{folder}/libstdc++.so.6 {folder}/libtbb.so.12"
    return environment


def measure(program: Program, driver: Implementation, limit: float) -> Times:
    times: Times = {}
    with tempfile.TemporaryDirectory() as cache:
        for column in ("cold", "warm"):
            start = time.perf_counter()
            result = subprocess.run(
                ["timeout", "-k", "1", str(limit), "sh", "-c", program.command],
                cwd=program.folder,
                env=environment_of(driver, cache),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
            times[column] = time.perf_counter() - start
            if result.returncode or not re.search(program.right, result.stdout):
                return {}
    if not program.work:
        return times
    work = sum(map(float, re.findall(program.work, result.stdout)))
    return times | {"work": work} if work else {}


def best(rounds: tuple[Times, ...]) -> Times:
    """Interference only adds time. One failure fails all rounds."""
    return {c: min(each[c] for each in rounds) for c in rounds[0]} if all(rounds) else {}


def compare(program: Program, drivers: list[Implementation], args: argparse.Namespace) -> Times:
    """Prints a row, and gives the first driver's speed over that of the faster other."""
    for_peers = replace(program, right="") if program.peers_may_miss else program
    rounds = [
        [measure(program if d is drivers[0] else for_peers, d, args.limit) for d in drivers]
        for _ in range(args.rounds)
    ]
    own, *others = cells = [best(each) for each in zip(*rounds, strict=True)]
    passed = [times for times in others if times]
    ratios = {c: min(times[c] for times in passed) / own[c] for c in own} if passed else {}
    shown = [f"{t['cold']:.2f} / {t['warm']:.2f}" if t else "FAILED" for t in cells]
    print(f"{program.name:<20}", *(f"{cell:>16}" for cell in shown), end="  ")
    print(*(f" {column} {ratio:.2f}x" for column, ratio in ratios.items()), flush=True)
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, help="liblanewise.so")
    parser.add_argument("list", type=Path, help="a TOML file of programs that are already built")
    parser.add_argument("--only", default="", metavar="REGEX")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--limit", type=float, default=60, metavar="SECONDS", help="for one run")
    args = parser.parse_args()
    try:
        drivers = [locate("lanewise", args.driver), *peers()]
        programs = [p for p in read_programs(args.list) if re.search(args.only, p.name)]
    except SetupError as error:
        print(f"programs: {error}", file=sys.stderr)
        return 2

    print(f"{'cold / warm seconds':<20}", *(f"{driver.name:>16}" for driver in drivers))
    rows = {program.name: compare(program, drivers, args) for program in programs}
    for column in COLUMNS:
        if known := {name: row[column] for name, row in rows.items() if column in row}:
            mean = statistics.geometric_mean(known.values())
            worst = min(known, key=known.__getitem__)
            print(f"{column}: {mean:.2f}x over {len(known)}; worst {worst} {known[worst]:.2f}x")
    return 0 if rows and all(rows.values()) else 1
