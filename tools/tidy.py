"""Runs clang-tidy on the sources of a finished build: `tidy.py BUILD [PATH...]`.

A clean result is remembered by the content of the source and of the project's headers that it
includes, so only what has changed is checked again.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanewise-tools/tidy")
CLANG_TIDY = "clang-tidy-22"


def project_inputs(build: Path) -> dict[Path, list[Path]]:
    """Maps each source to itself and the project's files that it includes."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    inputs = {}
    for record in listing.split("\n\n"):
        names = [line.strip() for line in record.splitlines()[1:]]
        paths = [Path(os.path.normpath(build / name)) for name in names if name[:5] != "/usr/"]
        own = [path for path in paths if ROOT in path.parents and build not in path.parents]
        if own:
            inputs[own[0]] = own
    return inputs


def check(build: Path, source: Path, receipt: Path) -> bool:
    if receipt.exists():
        return True
    result = subprocess.run(
        [CLANG_TIDY, "--quiet", "-p", build, source], capture_output=True, text=True
    )
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
        return False
    receipt.touch()
    return True


def main() -> int:
    build, *chosen = (Path(argument).resolve() for argument in sys.argv[1:])
    settings = subprocess.check_output([CLANG_TIDY, "--dump-config"], cwd=ROOT)
    inputs = project_inputs(build)
    CACHE.mkdir(parents=True, exist_ok=True)

    results = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            source = Path(entry["file"])
            if build in source.parents or not any(map(source.is_relative_to, chosen or [ROOT])):
                continue
            if source not in inputs:
                sys.exit(f"{source} has not been built")
            digest = hashlib.sha256(settings + entry["command"].replace(str(ROOT), "").encode())
            for path in inputs[source]:
                digest.update(path.read_bytes())
            results.append(pool.submit(check, build, source, CACHE / digest.hexdigest()))
    failed = sum(not result.result() for result in results)
    print(f"clang-tidy: {failed} of {len(results)} files have findings")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
