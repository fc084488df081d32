"""The `lanewise` command, which is a native program beside the driver."""

from __future__ import annotations

import os
import signal
import sys

from lanewise import library_path


def main() -> None:
    # Python ignores these, and so would every program that `lanewise exec` starts.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(library_path().parents[1] / "bin" / "lanewise", ["lanewise", *sys.argv[1:]])


if __name__ == "__main__":
    main()
