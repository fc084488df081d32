import json
import re
import signal
import sys

import pytest

NO_DRIVER = {"OCL_ICD_VENDORS": "/nonexistent"}


@pytest.mark.parametrize("cache", [None, "/dev/null"])
def test_program_sees_only_lanewise(lanewise, cache):
    env = NO_DRIVER | {"XDG_CACHE_HOME": cache}
    listing = lanewise("exec", "--", "clinfo", "-l", env=env).stdout
    assert re.findall(r"Platform #\d+: (.*)", listing) == ["Lanewise"]


@pytest.mark.parametrize("options", [["--"], [], ["--profile", "--"]])
def test_words_and_status_pass_through(lanewise, options):
    words = ["--check", "-h", "[a,b]", "--", "", "two words", "info", "++"]
    script = 'printf "%s\\n" "$@"; exit 7'
    result = lanewise("exec", *options, "sh", "-c", script, "sh", *words, status=7)
    assert result.stdout.splitlines() == words


def test_check_sets_the_setting(lanewise):
    assert lanewise("exec", "--check", "--", "printenv", "LANEWISE_CHECK").stdout == "1\n"


def test_failures_to_start(lanewise):
    assert "no-such-program" in lanewise("exec", "--", "no-such-program", status=127).stderr
    assert "needs a command" in lanewise("exec", status=2).stderr
    assert "--profle" in lanewise("exec", "--profle", "--", "true", status=2).stderr
    assert "a/b.json" in lanewise("exec", "--trace", "a/b.json", "--", "true", status=1).stderr


def test_signal_becomes_a_status(lanewise):
    lanewise("exec", "--profile", "--", "sh", "-c", "kill $$", status=128 + signal.SIGTERM)


def test_profile_covers_every_process(lanewise, build_dir, tmp_path):
    twice = ["sh", "-c", '"$0" && "$0"', build_dir / "examples/saxpy"]
    cold = {"LANEWISE_CACHE_DIR": tmp_path / "cache"}
    report = lanewise("exec", "--profile", "--trace", "trace.json", "--", *twice, env=cold).stderr
    rows = [line.split() for line in report.splitlines() if line]
    assert [(row[0], row[1], row[-1]) for row in rows if row[0] == "saxpy"] == [
        ("saxpy", "2", "2000"),  # Launches, and their work-items.
        ("saxpy", "2", "1"),  # Builds, and their cache hits.
    ]
    assert re.search(r"read +2 .* 7.8 KiB", report)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert len({event["pid"] for event in events if event["cat"] == "kernel"}) == 2


def test_explain_shows_the_hottest_kernel_as_it_ran(lanewise, build_dir, tmp_path):
    (tmp_path / "k.cl").write_text(
        "kernel void pick(global const int *a, global int *out) {\n"
        "  int id = get_global_id(0); // <b>\n"
        "  out[id] = a[a[id] & MASK];\n"
        "}\n"
    )
    run = [
        build_dir / "bin/lanewise",
        "run",
        "k.cl",
        "-DMASK=63",
        "--global",
        "64",
        "a=zeros:64",
        "out=zeros:64",
    ]
    report = lanewise("exec", "--explain", "--", *run).stderr
    for fact in ["pick", "100% of the time", "size 64", "out[id] = a[a[id] & MASK];"]:
        assert fact in report
    lanewise("exec", "--html", "page.html", "--", *run)
    page = (tmp_path / "page.html").read_text()
    assert "100% of the time" in page and "a[id] &#38; MASK" in page and "// <b>" not in page
    assert "launched no kernel" in lanewise("exec", "--explain", "--", "true").stderr


def test_explain_takes_spirv(lanewise, tmp_path):
    (tmp_path / "k.cl").write_text(
        "kernel void pick(global int *x, global int *y) { y[get_global_id(0)] = x[x[get_global_id(0)] & 63]; }"
    )
    lanewise("compile", "k.cl", "--target", "spirv", "-o", "k.spv")
    host = """if True:
        import pyopencl as cl
        context = cl.create_some_context(False)
        x, y = (cl.Buffer(context, 0, 256) for _ in "xy")
        pick = cl.Program(context, open("k.spv", "rb").read()).build().pick
        pick(cl.CommandQueue(context), (64,), None, x, y).wait()
    """
    report = lanewise("exec", "--explain", "--", sys.executable, "-c", host).stderr
    for fact in ["kernel pick", "100% of the time", "gather"]:
        assert fact in report
