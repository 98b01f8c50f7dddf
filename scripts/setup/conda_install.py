"""usage: conda_install.py DIR PACKAGE...

Makes a conda-forge environment with rattler, which pip can install where there is no conda.
"""

import asyncio
import sys

import rattler


async def create(prefix: str, packages: list[str]) -> None:
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    # PROJ asks for any `sqlite`, only for its program, and an old one would overwrite the library from `libsqlite`.
    records = [record for record in records if record.name.normalized != "sqlite"]
    await rattler.install(records, target_prefix=prefix, show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
