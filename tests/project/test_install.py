import re
import shutil
import subprocess

import pytest

NO_DRIVER = {"OCL_ICD_VENDORS": "/nonexistent"}


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", build_dir, "--prefix", folder / "first"], check=True)
    assert (
        folder / "first/etc/OpenCL/vendors/lanewise.icd"
    ).read_text() == f"{folder}/first/lib/liblanewise.so\n"
    return (folder / "first").rename(folder / "déjà moved")


def test_moved_installation_works(execute, prefix, root, tmp_path):
    lanewise, env = prefix / "bin/lanewise", NO_DRIVER | {"LANEWISE_CACHE_DIR": tmp_path}
    assert f"{prefix}/lib/liblanewise.so" in execute(lanewise, "info", env=env).stdout
    assert "Lanewise" in execute(lanewise, "exec", "--", "clinfo", "-l", env=env).stdout
    arguments = ["--global", 2, "a=2", "x=1,2", "y=10,20"]
    assert (
        "[12, 24]"
        in execute(lanewise, "run", root / "examples/kernels/saxpy.cl", *arguments, env=env).stdout
    )


def test_cmake_package_rebuilds_when_a_header_changes(execute, prefix, tmp_path):
    (tmp_path / "the factor.h").write_text("#define FACTOR 12345\n")
    (tmp_path / "k.cl").write_text(
        '#include "the factor.h"\nkernel void k(global int *o) { o[get_global_id(0)] = FACTOR + BASE; }'
    )
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(User NONE)
        find_package(Lanewise 0.1 REQUIRED)
        lanewise_add_kernels(kernels SOURCES k.cl TARGETS cpu gfx1100 sm_90 OPTIONS -D BASE=1)
        message(STATUS "outputs: ${kernels_OUTPUTS}")
    """)
    assert (
        "k.gfx1100.hsaco"
        in execute("cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}").stdout
    )
    execute("ninja", "-C", "build")
    assert "12346" in (tmp_path / "build/k.sm_90.ptx").read_text()
    assert "no work" in execute("ninja", "-C", "build").stdout
    (tmp_path / "the factor.h").write_text("#define FACTOR 54321\n")
    execute("ninja", "-C", "build")
    assert "54322" in (tmp_path / "build/k.sm_90.ptx").read_text()


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed")
def test_debian_package(execute, build_dir, tmp_path):
    execute("cpack", "--config", build_dir / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("lanewise_*.deb")
    needs = set(re.findall(r"[a-z][-\w+.]+", execute("dpkg-deb", "-f", package, "Depends").stdout))
    assert {"libc6", "ocl-icd-libopencl1"} <= needs
    assert not {"libllvm22", "libclang-cpp22"} & needs
    execute("dpkg-deb", "-x", package, "root")
    assert (
        tmp_path / "root/etc/OpenCL/vendors/lanewise.icd"
    ).read_text() == "/usr/lib/liblanewise.so\n"
    assert "compiler  works" in execute(tmp_path / "root/usr/bin/lanewise", "info").stdout
