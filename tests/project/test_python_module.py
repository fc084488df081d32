import re
import shutil
import sys

import pytest

LIST = "import os, lanewise; lanewise.register(); lanewise.register(); os.system('clinfo -l')"


@pytest.fixture
def site(root, build_dir, tmp_path):
    """Laid out as the wheel is."""
    package = tmp_path / "site/lanewise"
    shutil.copytree(root / "packaging/python/lanewise", package)
    for folder in ("bin", "lib"):
        (package / folder).symlink_to(build_dir / folder)
    (tmp_path / "site/lanewise-1.dist-info").mkdir()
    (tmp_path / "site/lanewise-1.dist-info/METADATA").write_text("Name: lanewise\nVersion: 1\n")
    return {"PYTHONPATH": tmp_path / "site", "XDG_CACHE_HOME": tmp_path / "cache"}


@pytest.mark.parametrize("chosen", ["vendors", "vendors/other.icd", "other/liblanewise.so"])
def test_register_hides_no_other_driver(execute, site, build_dir, tmp_path, chosen):
    for folder in ("other", "vendors"):
        (tmp_path / folder).mkdir()
    other = shutil.copy(build_dir / "lib/liblanewise.so", tmp_path / "other")
    (tmp_path / "vendors/other.icd").write_text(f"{other}\n")
    env = site | {"OCL_ICD_VENDORS": tmp_path / chosen}
    listing = execute(sys.executable, "-c", LIST, env=env).stdout
    assert re.findall(r"Platform #\d+: (.*)", listing) == ["Lanewise", "Lanewise"]


def test_the_command_leaves_signals_as_a_shell_would(execute, site):
    command = ["exec", "--", "grep", "SigIgn", "/proc/self/status"]
    ignored = execute(sys.executable, "-m", "lanewise", *command, env=site).stdout
    assert ignored == execute(*command[2:]).stdout


@pytest.mark.parametrize("name", ["lanewise.icd", "lanewise.off"])
def test_the_entry_for_pyopencl_lists_the_driver_only_once(execute, build_dir, tmp_path, name):
    (tmp_path / "pyopencl.icd").write_text(f"{build_dir}/lib/liblanewise-pyopencl.so\n")
    (tmp_path / name).write_text(f"{build_dir}/lib/liblanewise.so\n")
    listing = execute("clinfo", "-l", env={"OCL_ICD_VENDORS": tmp_path}).stdout
    assert re.findall(r"Platform #\d+: (.*)", listing) == ["Lanewise"]
