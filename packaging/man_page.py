"""Fills in lanewise.1.in from the command's own --help: `man_page.py PROGRAM OUT`."""

import re
import subprocess
import sys
from pathlib import Path

# A name with its value, then its description from column 30 of the next line or the same.
ENTRY = re.compile(r"^  (\S.*\n {30}|\S.{27})(\S.*)$", re.MULTILINE)


def roff(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")


def section(program: str, name: str) -> list[str]:
    text = subprocess.check_output([program, name, "--help"], text=True)
    body, _, examples = text.partition("Examples:\n")
    summary, usage = body.splitlines()[:2]
    lines = [f".SS {roff(usage.removeprefix('Usage: '))}", roff(summary + ".")]
    for entry, description in ENTRY.findall(body):
        if "--help" not in entry:
            lines += [".TP", f".B {roff(entry.strip())}", roff(description)]
    return [*lines, ".PP", ".EX", *map(roff, examples.strip("\n").splitlines()), ".EE"]


def main() -> None:
    program, out = sys.argv[1:]
    overview = subprocess.check_output([program, "--help"], text=True).partition("Subcommands:")[2]
    names = [name.strip() for name, _ in ENTRY.findall(overview)]
    commands = [line for name in names for line in section(program, name)]
    version = subprocess.check_output([program, "--version"], text=True).strip()
    template = Path(__file__).with_name("lanewise.1.in").read_text()
    page = template.replace("@VERSION@", version).replace("@COMMANDS@", "\n".join(commands))
    Path(out).write_text(page)


if __name__ == "__main__":
    main()
