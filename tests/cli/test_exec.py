import json
import re
import signal

import pytest

NO_DRIVER = {"OCL_ICD_VENDORS": "/nonexistent"}


def test_program_sees_only_lanewise(lanewise):
    listing = lanewise("exec", "--", "clinfo", "-l", env=NO_DRIVER).stdout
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
