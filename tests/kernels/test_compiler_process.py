"""The driver and its compiler process, whatever the host or the system does to either."""

import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest


def test_kills_at_random_moments_cost_at_most_a_build(host):
    """LANEWISE_TEST_KILLS asks for a longer run."""
    body = """
        import random, threading
        device, kills = Device(), 0
        wanted = int(os.environ.get("LANEWISE_TEST_KILLS", 20))

        def killer():
            global kills
            pause = random.Random(1)
            while kills < wanted:
                time.sleep(pause.uniform(0, 0.08))
                for pid in children():
                    try:
                        os.kill(pid, signal.SIGKILL)
                        kills += 1
                    except ProcessLookupError:
                        pass

        thread = threading.Thread(target=killer)
        thread.start()
        n = 0
        while thread.is_alive():
            n += 1
            try:
                works(device, n)
            except cl.Error as error:
                if error.code == cl.status_code.BUILD_PROGRAM_FAILURE:
                    assert "the compiler process ended" in error.__notes__[0]
                else:
                    assert error.code == cl.status_code.OUT_OF_RESOURCES
        for again in range(1, n + 2):
            works(device, again)
    """
    host(body)


@pytest.mark.usefixtures("no_tuning")
def test_a_host_may_ignore_or_reap_children(host):
    body = """
        device = Device()
        works(device, 1)
        for pid in children():
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        works(device, 2)
        for pid in children():
            os.kill(pid, signal.SIGKILL)
        works(device, 3)
    """
    host(body)


@pytest.mark.usefixtures("no_tuning")
def test_a_warm_run_starts_no_compiler(host):
    counts = [host("works(Device(), 1); print(len(children()))").stdout for _ in range(2)]
    assert counts == ["1\n", "0\n"]


@pytest.mark.usefixtures("no_tuning")
def test_unloading_ends_the_compiler(host):
    body = """
        import ctypes
        device = Device()
        works(device, 1)
        unload = ctypes.CDLL("libOpenCL.so.1").clUnloadPlatformCompiler
        assert unload(ctypes.c_void_p(device.platform.int_ptr)) == 0
        assert children() == []
        works(device, 2)
    """
    host(body)


@pytest.mark.usefixtures("no_tuning")
def test_the_compiler_ends_with_its_host(host):
    body = "works(Device(), 1); print(*children(), flush=True); os.kill(os.getpid(), 9)"
    pid = int(host(body, status=-signal.SIGKILL).stdout)

    def is_alive():
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 60
    while is_alive() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_alive()


@pytest.mark.usefixtures("no_tuning")
def test_a_stalled_build_meets_the_time_limit(host):
    body = """
        device = Device()
        works(device, 1)
        [compiler] = children()
        os.kill(compiler, signal.SIGSTOP)
        # Until the signal lands, the compiler can still answer.
        os.waitpid(compiler, os.WUNTRACED)
        try:
            works(device, 2)
        except cl.Error as error:
            print(error.__notes__[0])
    """
    assert "LANEWISE_BUILD_SECONDS" in host(body, LANEWISE_BUILD_SECONDS=3).stdout


def test_a_forked_child_goes_on_with_the_parents_objects(host):
    body = """
        device = Device()
        kernel = device.kernel("kernel void k(global int *v) { ++v[get_global_id(0)]; }")
        values = np.zeros(1 << 20, np.int32)
        busy = cl.CommandQueue(device.context)
        other = device.upload(values)
        for n in range(1, 9):
            device.launch(kernel, values.size, None, values)
            for _ in range(20):
                kernel(busy, values.shape, None, other)
            if (pid := os.fork()) == 0:
                signal.alarm(120)
                busy.finish()
                device.launch(kernel, values.size, None, values)
                works(device, n % 2)
                os._exit(int((values != n + 1).any()))
            assert os.waitpid(pid, 0)[1] == 0
        busy.finish()
        works(device, 9)
    """
    host(body)


def test_a_child_finishes_what_another_thread_was_setting_up(host, tmp_path):
    # Opening a pipe that nobody reads holds the thread inside the driver's first use of its profile.
    os.mkfifo(tmp_path / "profile")
    body = """
        import threading
        device = Device()
        threading.Thread(target=works, args=(device, 1)).start()
        time.sleep(0.5)
        pid = os.fork()
        os.open(os.environ["LANEWISE_PROFILE"], os.O_RDWR)
        if pid == 0:
            signal.alarm(60)
            works(device, 2)
            os._exit(0)
        assert os.waitpid(pid, 0)[1] == 0
    """
    host(body, LANEWISE_PROFILE=tmp_path / "profile")


def test_closed_standard_streams_and_no_path_are_harmless(host):
    body = """
        for stream in range(3):
            os.close(stream)
        device = Device()
        works(device, 1)
        device.launch('kernel void k(void) { printf("lost"); }', 1, None)
        works(device, 2)
        os._exit(7)
    """
    host(body, PATH="", status=7)


def test_a_missing_compiler_is_named_in_the_log(host, tmp_path, build_dir):
    alone = shutil.copy(build_dir / "lib/liblanewise.so", tmp_path)
    errors = host("works(Device(), 1)", OCL_ICD_VENDORS=alone, status=1).stderr
    assert f"cannot start {os.path.realpath(tmp_path)}/lanewise/lanewise-compiler" in errors


def test_the_compiler_is_found_after_a_change_of_folder(host, tmp_path, build_dir):
    (tmp_path / "link").symlink_to(build_dir)
    host(
        "device = Device(); os.chdir('/'); works(device, 1)",
        OCL_ICD_VENDORS="link/lib/liblanewise.so",
    )


@pytest.mark.usefixtures("no_tuning")
def test_an_exit_leaves_no_process_behind(host):
    pid = int(host("works(Device(), 1); print(*children())").stdout)
    assert not Path(f"/proc/{pid}").exists()


# Passes requests on to the real compiler, but has it crash on all but scalar code.
FRAGILE_COMPILER = """#!{python}
import signal, socket, subprocess
driver, (near, far) = socket.socket(fileno=0), socket.socketpair()
compiler = subprocess.Popen("{real}", stdin=far)
far.close()
def message(source):
    length = source.recv(8, socket.MSG_WAITALL)
    return length + source.recv(int.from_bytes(length, "little"), socket.MSG_WAITALL)
while request := message(driver):
    if b"dplan\\0" in request:
        compiler.kill()
        signal.raise_signal(signal.SIGSEGV)
    near.sendall(request)
    driver.sendall(message(near))
"""


def test_a_crash_on_vector_code_leaves_scalar_code(host, own_driver):
    compiler = own_driver.parent / "lanewise/lanewise-compiler"
    real = compiler.rename(compiler.with_name("real"))
    compiler.write_text(FRAGILE_COMPILER.format(python=sys.executable, real=real))
    compiler.chmod(0o755)
    host("works(Device(), 1)", OCL_ICD_VENDORS=own_driver)
    forced = {"OCL_ICD_VENDORS": own_driver, "LANEWISE_PLAN": 0, "LANEWISE_LOG": 1}
    assert "on signal 11" in host("works(Device(), 1)", status=1, **forced).stderr
