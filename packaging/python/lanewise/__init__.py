"""Lanewise, an OpenCL driver for CPUs. PyOpenCL's wheel finds it without this module."""

from __future__ import annotations

import hashlib
import importlib.metadata
import os
import sys
from pathlib import Path

__all__ = ["library_path", "register"]
__version__ = importlib.metadata.version("lanewise")


def library_path() -> Path:
    """The driver, which an OpenCL loader opens."""
    return Path(__file__).resolve().parent / "lib" / "liblanewise.so"


def register() -> None:
    """Offer Lanewise to this process and its children, beside the drivers that they see already.

    A loader lists its drivers once, so call this before the first use of OpenCL. It sets
    OCL_ICD_VENDORS to a folder in the user's cache.
    """
    libraries = list(dict.fromkeys([os.fsencode(library_path()), *_visible_libraries()]))
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "lanewise-vendors" / hashlib.sha256(b"\n".join(libraries)).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for number, library in enumerate(libraries):
        # Other processes may be reading the folder.
        partial = folder / f"{number}.{os.urandom(8).hex()}"
        partial.write_bytes(library + b"\n")
        partial.replace(folder / f"{number or 'lanewise'}.icd")
    os.environ["OCL_ICD_VENDORS"] = str(folder.absolute())


def _visible_libraries() -> list[bytes]:
    """What the system's loader, or that of a conda environment, would open."""
    chosen = os.environ.get("OCL_ICD_VENDORS") or os.environ.get("OPENCL_VENDOR_PATH")
    usual = [Path(prefix, "etc/OpenCL/vendors") for prefix in (sys.prefix, "/")]
    if not chosen or os.path.isdir(chosen):
        folders = [Path(chosen)] if chosen else usual
        entries = [entry for folder in folders for entry in sorted(folder.glob("*.icd"))]
    elif chosen.endswith(".icd"):
        entries = [folder / chosen for folder in (*usual, Path())]
    else:
        return [os.fsencode(chosen)]
    return [entry.read_bytes().strip() for entry in entries if os.access(entry, os.R_OK)]
