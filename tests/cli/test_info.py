import json
import subprocess

import pytest


@pytest.fixture
def info(lanewise):
    return lambda **env: json.loads(lanewise("info", "--json", env=env).stdout)


def test_working_installation(lanewise, info, build_dir):
    report = info(LANEWISE_THREADS=1, LANEWISE_LANES=4)
    assert report["loader"]["found"]
    assert report["driver"] == str(build_dir / "lib/liblanewise.so")
    assert (report["device"]["threads"], report["device"]["lanes"]) == (1, 4)
    text = lanewise("info").stdout
    assert "finds this driver" in text
    assert "\033" not in text


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (None, "no .icd file there names Lanewise"),
        ("/moved/liblanewise.so\n", "No such file"),
        ("{driver}\r\n", "Windows line ends"),
    ],
)
def test_cause_is_named(info, tmp_path, build_dir, entry, cause):
    if entry:
        (tmp_path / "lanewise.icd").write_text(
            entry.format(driver=build_dir / "lib/liblanewise.so")
        )
    loader = info(OCL_ICD_VENDORS=tmp_path)["loader"]
    assert not loader["found"]
    assert cause in loader["cause"]


def test_variable_that_names_nothing(info):
    assert "OCL_ICD_VENDORS is /nowhere" in info(OCL_ICD_VENDORS="/nowhere")["loader"]["cause"]


def test_cache_is_shown_and_cleared(lanewise, execute, build_dir, tmp_path):
    env = {"LANEWISE_CACHE_DIR": tmp_path}
    (tmp_path / "notes.txt").write_text("mine")
    execute(build_dir / "examples/saxpy", env=env)
    assert "entries  0" not in lanewise("cache", env=env).stdout
    assert "Removed" in lanewise("cache", "clear", env=env).stdout
    assert "entries  0" in lanewise("cache", env=env).stdout
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_register_and_unregister(lanewise, info, tmp_path):
    folder = tmp_path / "new folder/vendors"
    lanewise("register", "--folder", folder)
    assert info(OCL_ICD_VENDORS=folder)["loader"]["found"]
    assert "Removed" in lanewise("unregister", "--folder", folder).stdout
    assert not info(OCL_ICD_VENDORS=folder)["loader"]["found"]
    assert "There is no" in lanewise("unregister", "--folder", folder).stdout
    lanewise("register", "--system", "--folder", folder, status=2)


def test_a_conda_environment_has_a_folder_and_a_loader_of_its_own(
    lanewise, info, build_dir, tmp_path
):
    lanewise("register", env={"CONDA_PREFIX": tmp_path})
    entry = tmp_path / "etc/OpenCL/vendors/lanewise.icd"
    assert entry.read_text() == f"{build_dir}/lib/liblanewise.so\n"
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libOpenCL.so.1").write_text("damaged")
    (loader,) = info(CONDA_PREFIX=tmp_path, VIRTUAL_ENV=None)["other_loaders"]
    assert loader["owner"] == "conda" and "does not load" in loader["cause"]


def test_pyopencls_loader_is_told_where_its_package_is(info, build_dir, tmp_path):
    folder = tmp_path / "lib/python3/site-packages/pyopencl/.libs"
    folder.mkdir(parents=True)
    (folder / "lanewise.icd").write_text(f"{build_dir}/lib/liblanewise.so\n")
    (tmp_path / "loader.c").write_text("""
        #include <stdio.h>
        #include <stdlib.h>
        __attribute__((constructor)) static void lookInPackage(void) {
          char folder[4096];
          snprintf(folder, sizeof folder, "%s/.libs", getenv("PYOPENCL_HOME"));
          setenv("OCL_ICD_VENDORS", folder, 1);
        }""")
    link = ["-shared", "-fPIC", "-Wl,--no-as-needed", "-l:libOpenCL.so.1"]
    output = folder / "libOpenCL-0.so"
    subprocess.run(["clang-22", tmp_path / "loader.c", *link, "-o", output], check=True)
    (loader,) = info(VIRTUAL_ENV=tmp_path, CONDA_PREFIX=None, PYOPENCL_HOME=None)["other_loaders"]
    assert loader["owner"] == "PyOpenCL" and loader["library"].endswith("liblanewise.so")
