"""Comparing the driver with what is expected, and shrinking a kernel on which they differ."""

from __future__ import annotations

import io
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from generator import oracle
from generator.case import Buffers, Case

Settings = dict[str, str]
Outcome = Buffers | str
"""What a launch left in its buffers, or what went wrong."""
Generate = Callable[[int, Collection[int]], tuple[Case, dict[int, range]]]


def outcomes(cases: Sequence[Case], settings: Settings) -> list[Outcome]:
    found: list[Outcome] = []
    while len(found) < len(cases):
        worker = subprocess.run(
            [sys.executable, "-m", "generator.worker"],
            input=pickle.dumps(cases[len(found) :]),
            env=os.environ | settings | {"PYTHONPATH": str(Path(__file__).parents[1])},
            capture_output=True,
        )
        written = io.BytesIO(worker.stdout)
        while written.tell() < len(worker.stdout):
            found.append(pickle.load(written))
        messages = worker.stderr.decode(errors="replace").strip()
        if worker.returncode > 0:
            raise RuntimeError(f"the worker failed:\n{messages}")
        if worker.returncode < 0:
            cause = signal.Signals(-worker.returncode)
            verdict = "timeout" if cause == signal.SIGALRM else f"crash: {cause.name}"
            found[min(len(found), len(cases) - 1) :] = [verdict]
    return found


def expected_results(cases: Sequence[Case], settings: Settings) -> Sequence[Outcome]:
    """The cases are of one kind. Of the settings, only the CPU counts."""
    if cases[0].has_oracle:
        return oracle.expected_results(cases)
    cpu = {name: text for name, text in settings.items() if name == "LANEWISE_CPU"}
    # With a plan set, scalar code does not cover for a compiler that crashes.
    return outcomes(cases, cpu | {"LANEWISE_EFFORT": "quick", "LANEWISE_PLAN": "0"})


def _verdict(case: Case, got: Outcome, expected: Outcome) -> str | None:
    if isinstance(expected, str):
        return expected
    return got if isinstance(got, str) else case.difference(got, expected)


def verdicts(
    cases: Sequence[Case], expected: Sequence[Outcome], settings: Settings
) -> list[str | None]:
    """What went wrong with each case, or None."""
    return list(map(_verdict, cases, outcomes(cases, settings), expected))


def _kind(verdict: str | None) -> str | None:
    return verdict and ("wrong" if verdict[0].isdigit() else verdict.partition(":")[0])


def reduce(generate: Generate, seed: int, settings: Settings, verdict: str) -> tuple[Case, str]:
    """Prunes sites, outer ones first, for as long as the kernel fails in the same way."""
    pruned: set[int] = set()
    best, sites = generate(seed, pruned)
    pending = sorted(sites, key=lambda site: -len(sites[site]))
    while pending:
        # Most trials pass, so several share one start of the oracle and the worker.
        trials, pending = pending[:8], pending[8:]
        candidates = {site: generate(seed, pruned | {site})[0] for site in trials}
        candidates = {site: case for site, case in candidates.items() if case.source != best.source}
        cases = list(candidates.values())
        found = verdicts(cases, expected_results(cases, settings), settings) if cases else []
        still = {
            site: outcome
            for site, outcome in zip(candidates, found, strict=True)
            if outcome and _kind(outcome) == _kind(verdict)
        }
        if still:
            site, *others = still
            best, verdict = candidates[site], still[site]
            pruned.add(site)
            pending = [each for each in others + pending if each not in sites[site]]
    return best, verdict
