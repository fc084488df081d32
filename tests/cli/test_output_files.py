"""Every command writes a file in the same way: all of it or none, and it stays the same file."""

import ctypes
import os
import resource
import stat
from functools import partial

import pytest

COMMANDS = {
    "run": "run k.cl --global 1 p=zeros:4000 --save p={}",
    "compile": "compile k.cl --target cpu --emit llvm -o {}",
    "explain": "explain k.cl --html -o {}",
}
OLD = b"earlier results\n" * 5000


@pytest.fixture(params=COMMANDS)
def write(request, lanewise, tmp_path):
    # The comment makes explain's page larger than the compiler's own files.
    source = f"kernel void k(global int *p) {{ *p = 1; /* {'-' * 30000} */ }}"
    (tmp_path / "k.cl").write_text(source)

    def call(path, **extra):
        return lanewise(*COMMANDS[request.param].format(path).split(), text=False, **extra)

    return call


@pytest.fixture
def new(write, tmp_path):
    """What the command writes."""
    write("new.npy")
    return (tmp_path / "new.npy").read_bytes()


@pytest.fixture
def old(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/old.npy").write_bytes(OLD)
    return tmp_path / "folder/old.npy"


def without_privileges():
    """Makes root obey the modes of files, as other users do."""
    drop_from_bounding_set, override_modes = 24, 1
    ctypes.CDLL(None).prctl(drop_from_bounding_set, override_modes, 0, 0, 0)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_stay(write, new, old, tmp_path, link):
    link(old, tmp_path / "link.npy")
    write("link.npy")
    assert old.read_bytes() == new and old.samefile(tmp_path / "link.npy")


def test_link_to_a_file_that_is_not_there_yet(write, new, old):
    (old.parent / "link.npy").symlink_to("../later.npy")
    write("folder/link.npy")
    assert (old.parent.parent / "later.npy").read_bytes() == new


@pytest.mark.parametrize("link", [os.symlink, os.link, os.rename])
def test_failed_write_keeps_the_old_file(write, new, old, tmp_path, link):
    link(old, old.with_name("out.npy"))
    before = sorted(old.parent.iterdir())
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(new) // 2,) * 2)
    result = write("folder/out.npy", status=1, preexec_fn=limit)
    assert b"cannot write folder/out.npy" in result.stderr
    assert sorted(old.parent.iterdir()) == before
    assert all(path.read_bytes() == OLD for path in before)


@pytest.mark.parametrize("mode", [0o600, 0o775])
def test_mode_and_owner_stay(write, new, old, mode):
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(old, *owner)
    old.chmod(mode)
    write("folder/old.npy", umask=0o022)
    after = old.stat()
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (mode, *owner)
    assert old.read_bytes() == new


def test_new_file_follows_the_umask(write, tmp_path):
    name = "n" * 251 + ".npy"
    write(name, umask=0o027)
    assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o640


def test_read_only_file_is_refused(write, old):
    old.chmod(0o444)
    result = write("folder/old.npy", status=1, preexec_fn=without_privileges)
    assert b"Permission denied" in result.stderr and old.read_bytes() == OLD


def test_writable_file_in_a_read_only_folder(write, new, old):
    old.parent.chmod(0o555)
    write("folder/old.npy", preexec_fn=without_privileges)
    old.parent.chmod(0o755)
    assert old.read_bytes() == new


def test_standard_output_by_name(write, new, old, tmp_path):
    (tmp_path / "out.npy").symlink_to("/dev/stdout")
    assert write("out.npy").stdout == new
    with old.open("ab") as log:
        write("out.npy", capture_output=False, stdout=log)
    assert old.read_bytes() == OLD + new


def test_named_pipe(write, new, tmp_path):
    os.mkfifo(tmp_path / "pipe.npy")
    with open(os.open(tmp_path / "pipe.npy", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write("pipe.npy")
        assert pipe.read() == new
