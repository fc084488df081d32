"""Shows every test, and each process that it starts, one driver and an empty cache."""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("LANEWISE_BUILD_DIR", ROOT / "build")).resolve()


def pytest_configure(config):
    cache = tempfile.TemporaryDirectory(prefix="lanewise-cache-", ignore_cleanup_errors=True)
    config.add_cleanup(cache.cleanup)
    os.environ.pop("OCL_ICD_FILENAMES", None)
    os.environ.update(
        OCL_ICD_VENDORS=str(BUILD / "lib/liblanewise.so"),
        LANEWISE_CACHE_DIR=cache.name,
        PYOPENCL_NO_CACHE="1",
        OPENBLAS_NUM_THREADS="1",
    )


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture
def execute(tmp_path):
    """Runs a command in tmp_path, with `env` added, and checks its exit status unless None."""

    def run(*command, status=0, env=None, **extra):
        result = subprocess.run(
            [str(word) for word in command],
            env={k: str(v) for k, v in (os.environ | (env or {})).items() if v is not None},
            **{"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 300} | extra,
        )
        assert status in (None, result.returncode), f"{result.stdout}\n{result.stderr}"
        return result

    return run


@pytest.fixture
def tool():
    """Finds a program by its name, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture
def lanewise(execute):
    """Runs the command line: `lanewise("info", status=0).stdout`."""
    return lambda *arguments, **extra: execute(BUILD / "bin/lanewise", *arguments, **extra)


@pytest.fixture
def python(execute):
    """Runs a script in a new process, as settings need: `python(text, env={"LANEWISE_LANES": 1})`.

    The script may import tests/kernels/device.py.
    """

    def run(script, env=None, **extra):
        env = {"PYTHONPATH": ROOT / "tests/kernels"} | (env or {})
        return execute(sys.executable, "-c", textwrap.dedent(script), env=env, **extra)

    return run
