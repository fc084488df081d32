"""Comparing the driver with the oracle, and shrinking a kernel on which they differ."""

from __future__ import annotations

import json
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from generator.case import Buffers, Case
from generator.kernel import generate
from generator.oracle import expected_results

Settings = dict[str, str]


def verdicts(
    cases: Sequence[Case], expected: Sequence[Buffers], settings: Settings
) -> list[str | None]:
    """What went wrong with each case, or None."""
    found: list[str | None] = []
    while len(found) < len(cases):
        worker = subprocess.run(
            [sys.executable, "-m", "generator.worker"],
            input=pickle.dumps(list(zip(cases, expected, strict=True))[len(found) :]),
            env=os.environ | settings | {"PYTHONPATH": str(Path(__file__).parents[1])},
            capture_output=True,
        )
        found += map(json.loads, worker.stdout.splitlines())
        messages = worker.stderr.decode(errors="replace").strip()
        if worker.returncode > 0:
            raise RuntimeError(f"the worker failed:\n{messages}")
        if worker.returncode < 0:
            cause = signal.Signals(-worker.returncode)
            verdict = "timeout" if cause == signal.SIGALRM else f"crash: {cause.name}"
            found[min(len(found), len(cases) - 1) :] = [verdict]
    return found


def _kind(verdict: str | None) -> str | None:
    return verdict and ("wrong" if verdict[0].isdigit() else verdict.partition(":")[0])


def reduce(seed: int, settings: Settings, verdict: str) -> tuple[Case, str]:
    """Prunes sites, outer ones first, for as long as the kernel fails in the same way."""
    pruned: set[int] = set()
    best, sites = generate(seed)
    pending = sorted(sites, key=lambda site: -len(sites[site]))
    while pending:
        # Most trials pass, so several share one start of the oracle and the worker.
        trials, pending = pending[:8], pending[8:]
        candidates = {site: generate(seed, pruned | {site})[0] for site in trials}
        candidates = {site: case for site, case in candidates.items() if case.source != best.source}
        cases = list(candidates.values())
        outcomes = verdicts(cases, expected_results(cases), settings) if cases else []
        still = {
            site: outcome
            for site, outcome in zip(candidates, outcomes, strict=True)
            if outcome and _kind(outcome) == _kind(verdict)
        }
        if still:
            site, *others = still
            best, verdict = candidates[site], still[site]
            pruned.add(site)
            pending = [each for each in others + pending if each not in sites[site]]
    return best, verdict
