import re

import pytest


def test_version(lanewise):
    assert lanewise("--version").stdout.startswith("lanewise 0.")


def test_no_subcommand_is_a_usage_error(lanewise):
    assert "Usage:" in lanewise(status=2).stderr


def test_unknown_subcommand_is_named(lanewise):
    assert "frobnicate" in lanewise("frobnicate", status=2).stderr


@pytest.fixture
def subcommands(lanewise):
    return re.findall(r"^  ([a-z]+)  ", lanewise("--help").stdout, re.MULTILINE)


def test_every_subcommand_has_an_example_and_a_page(lanewise, subcommands, root, build_dir):
    manual = (root / "docs/command-line.md").read_text()
    man_page = (build_dir / "packaging/lanewise.1").read_text()
    assert "run" in subcommands
    for name in subcommands:
        usage = lanewise(name, "--help").stdout
        assert f"Examples:\n  lanewise {name}" in usage
        for option in set(re.findall(r"--[-\w]+", usage)) - {"--help"}:
            assert option.replace("-", r"\-") in man_page
        assert f"lanewise {name}" in manual
        assert f"lanewise {name}" in man_page


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("ex", "exec explain"),
        ("run --glo", "--global"),
        ("cache cl", "clear"),
        ("explain k.cl --o", "--output"),
    ],
)
def test_completion(execute, root, build_dir, words, offered):
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _lanewise; echo "${COMPREPLY[@]}"'
    )
    program = build_dir / "bin/lanewise"
    result = execute(
        "bash", "-c", script, root / "packaging/completion.bash", program, *words.split()
    )
    assert result.stdout.strip() == offered
