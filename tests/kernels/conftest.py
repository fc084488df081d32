import shutil
import textwrap
from pathlib import Path

import pytest

from device import Device, SpirvDevice


def pytest_generate_tests(metafunc):
    """Every test of built-in functions also runs through our SPIR-V."""
    if metafunc.module.__name__.startswith("test_builtin_") and "device" in metafunc.fixturenames:
        metafunc.parametrize("device", ["source", "spirv"], indirect=True, scope="function")


@pytest.fixture(scope="session")
def device(request, build_dir):
    if getattr(request, "param", None) == "spirv":
        return SpirvDevice(build_dir / "bin/lanewise")
    return Device()


@pytest.fixture(scope="session")
def context(device):
    return device.context


@pytest.fixture(scope="session")
def queue(device):
    return device.queue


@pytest.fixture
def host(python, tmp_path):
    """Runs a script that uses guest.py in a new process, on the cache tmp_path/cache."""
    imports = (
        "import os, signal, time, numpy as np, pyopencl as cl\n"
        "from device import Device\n"
        "from guest import children, works\n"
    )

    def run(script, status=0, **env):
        env = {"LANEWISE_CACHE_DIR": tmp_path / "cache"} | env
        return python(imports + textwrap.dedent(script), env=env, status=status)

    return run


@pytest.fixture
def own_driver(build_dir, tmp_path):
    """A copy of the driver and its compiler, for a test to tamper with."""
    shutil.copytree(build_dir / "lib/lanewise", tmp_path / "lib/lanewise")
    return Path(shutil.copy(build_dir / "lib/liblanewise.so", tmp_path / "lib"))


@pytest.fixture
def no_tuning(monkeypatch):
    """On a busy machine any launch can seem long enough to tune, which starts another compiler."""
    monkeypatch.setenv("LANEWISE_EFFORT", "quick")
