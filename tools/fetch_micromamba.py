"""Installs micromamba where no conda tool is at hand: `fetch_micromamba.py FOLDER`."""

import asyncio
import sys

import rattler


async def main() -> None:
    machine = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=machine)
    await rattler.install(packages, sys.argv[1], show_progress=False)


if __name__ == "__main__":
    asyncio.run(main())
