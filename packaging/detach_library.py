"""Copies a shared library so that it takes LLVM and the C++ runtime from the program that loads it.

Usage: detach_library.py LIBRARY COPY
"""

import sys

import lief

PROVIDED = ("libLLVM.so", "libstdc++.so", "libgcc_s.so")


def main() -> None:
    library = lief.ELF.parse(sys.argv[1])
    for name in [name for name in library.libraries if name.startswith(PROVIDED)]:
        library.remove_version_requirement(name)
        library.remove_library(name)
    library.write(sys.argv[2])


if __name__ == "__main__":
    main()
