"""The disk cache: whatever happens to it costs only a rebuild."""

import os
import re
import shutil

import pytest


def test_damage_while_kernels_are_loaded(host):
    host("""
        from pathlib import Path
        device = Device()
        kernel = device.kernel("kernel void k(global float *v) { *v = 2 * exp2(*v); }")
        value = np.zeros(1, np.float32)
        device.launch(kernel, 1, None, value)
        for n, damage in enumerate([lambda file: os.truncate(file, 0), os.remove] * 2):
            works(device, 1)
            for file in Path(os.environ["LANEWISE_CACHE_DIR"]).iterdir():
                damage(file)
            works(device, 2 + n)
            value[0] = n
            device.launch(kernel, 1, None, value)
            assert value[0] == 2 * 2**n
    """)


@pytest.mark.usefixtures("no_tuning")
def test_an_entry_with_the_inode_of_a_loaded_kernel(host, tmp_path):
    """A file system hands out a freed inode again, and dlopen takes it for the old file."""
    host("works(Device(), 2)", LANEWISE_CACHE_DIR=tmp_path / "other", LANEWISE_THREADS=1)
    host(
        """
        from pathlib import Path
        def variants(folder):
            return [file for file in Path(folder).iterdir() if file.read_bytes()[1:4] == b"ELF"]
        device = Device()
        kernel = device.kernel("kernel void k(global int *o) { *o = 7; }")
        device.launch(kernel, 1, None, np.zeros(1, np.int32))
        [loaded] = variants(os.environ["LANEWISE_CACHE_DIR"])
        [entry] = variants("other")
        loaded.write_bytes(entry.read_bytes())
        loaded.rename(loaded.with_name(entry.name))
        works(device, 2)
    """,
        LANEWISE_THREADS=1,
    )


def test_no_room_for_entries(host, tmp_path):
    host("""
        import resource
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        device = Device()
        device.build("kernel void k(void) {}")
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        device.build("kernel void other(void) {}")
    """)
    assert len(os.listdir(tmp_path / "cache")) == 1


@pytest.mark.usefixtures("no_tuning")
def test_kernels_loaded_without_a_cache_stay_apart(host, tmp_path):
    script = """
        device = Device()
        kernels = [device.kernel(f"kernel void k(global int *o) {{ *o = {n}; }}") for n in range(12)]
        out = np.zeros(1, np.int32)
        before = len(os.listdir("/proc/self/fd"))
        for n in [*range(12)] * 2:
            device.launch(kernels[n], 1, None, out)
            assert out[0] == n
        assert len(os.listdir("/proc/self/fd")) == before
    """
    # With more threads, a second compiler would start, and have descriptors of its own.
    host(script, LANEWISE_CACHE_MIB=0, LANEWISE_THREADS=1)
    assert not (tmp_path / "cache").exists()


def test_pruning_takes_the_oldest_entries_and_nothing_else(host, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir()
    old = [cache / f"{n:032x}.lanewise" for n in range(8)]
    for age, file in enumerate([*old, cache / "notes.txt"]):
        file.write_bytes(bytes(200_000))
        os.utime(file, (1e9 - age, 1e9 - age))
    table = ",".join(str(n * 2654435761 % 2**32) for n in range(20_000))
    source = f"constant uint t[] = {{{table}}}; kernel void k(global uint *o) {{ *o = t[*o]; }}"
    (tmp_path / "big.cl").write_text(source)
    host("Device().build(open('big.cl').read())", LANEWISE_CACHE_MIB=1)
    assert sum(file.stat().st_size for file in cache.glob("*.lanewise")) <= 2**20
    assert old[0].exists()
    assert not old[-1].exists()
    assert (cache / "notes.txt").exists()


def test_a_header_is_sought_again_in_each_folder(host, tmp_path):
    for folder, value in (("a", 1), ("b", 2), ("common", 3)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "n.h").write_text(f"#define N {value}")
    (tmp_path / "c").mkdir()
    host("""
        device, out = Device(), np.zeros(1, np.int32)
        def value_in(folder):
            os.chdir(folder)
            source = '#include "n.h"\\nkernel void k(global int *o) { *o = N; }'
            device.launch(source, 1, None, out, options="-I . -I ../common")
            os.chdir("..")
            return out[0]
        assert [value_in(folder) for folder in "abc"] == [1, 2, 3]
        with open("c/n.h", "w") as header:
            header.write("#define N 4")
        assert value_in("c") == 4
    """)


def test_threads_launch_the_same_new_kernels_at_once(host):
    body = """
        import threading
        from concurrent.futures import ThreadPoolExecutor
        together = threading.Barrier(8)

        def work(_):
            device = Device()
            for n in range(4):
                together.wait(100)
                works(device, n)

        list(ThreadPoolExecutor(8).map(work, range(8)))
    """
    host(body)


def builds_in(host, tmp_path, **env):
    """How many programs and kernels a run had to compile."""
    profile = tmp_path / "profile"
    profile.unlink(missing_ok=True)
    host("works(Device(), 1)", LANEWISE_PROFILE=profile, LANEWISE_EFFORT="quick", **env)
    return profile.read_text().count('"cached":0')


def give_away(file):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    os.chown(file, 12345, -1)


def move_behind_a_link(file):
    file.symlink_to(file.rename(file.with_suffix(".moved")))


@pytest.mark.parametrize("expose", [give_away, lambda file: file.chmod(0o666), move_behind_a_link])
def test_an_entry_that_another_user_could_have_written_is_not_used(host, tmp_path, expose):
    assert [builds_in(host, tmp_path) for _ in range(2)] == [2, 0]
    for file in list((tmp_path / "cache").iterdir()):
        expose(file)
    assert [builds_in(host, tmp_path) for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("mode, is_private", [(0o700, True), (0o1777, True), (0o777, False)])
def test_the_loader_opens_no_file_that_another_user_could_swap(host, tmp_path, mode, is_private):
    tmp_path.chmod(mode)
    assert (".lanewise" in host("works(Device(), 1)", LD_DEBUG="files").stderr) == is_private


def test_an_upgrade_of_llvm_outdates_the_entries(host, execute, build_dir, tmp_path, own_driver):
    """The compiler of a second installation is pointed at a link to the system's library."""
    compiler = own_driver.parent / "lanewise/lanewise-compiler"
    real = build_dir / "tests/compiler_on_shared_llvm"
    if not real.exists():
        pytest.skip("every compiler of this build holds its own LLVM")
    name, path = re.search(r"(libclang-cpp\S+) => (\S+)", execute("ldd", real).stdout).groups()
    (tmp_path / name).symlink_to(path)
    real = shutil.copy(real, compiler.with_name("real"))
    compiler.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH="{tmp_path}" exec "{real}" "$@"\n')
    compiler.chmod(0o755)
    assert [builds_in(host, tmp_path, OCL_ICD_VENDORS=own_driver) for _ in range(2)] == [2, 0]
    (tmp_path / name).unlink()
    shutil.copy(path, tmp_path / name)
    assert [builds_in(host, tmp_path, OCL_ICD_VENDORS=own_driver) for _ in range(2)] == [2, 0]
