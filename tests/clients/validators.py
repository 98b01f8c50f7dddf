"""The environment that holds stac-api-validator, rasterio and the schemas. scripts/setup/tools.sh installs it."""

import os
import subprocess
from pathlib import Path

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "terra/validators"
# rasterio has its own GDAL and PROJ, which must not be given the data of the other environment's.
OTHER_ENVIRONMENTS_VARIABLES = {"GDAL_DATA", "GDAL_DRIVER_PATH", "PROJ_DATA"}


def installed(pattern):
    found = list(FOLDER.glob(pattern))
    assert found, f"this test needs {FOLDER / pattern}; run it once through scripts/test, which installs it"
    return found[0]


def run(script, *arguments):
    """Runs a script from this folder in that environment."""
    command = [installed("bin/python"), Path(__file__).with_name(script), *arguments]
    variables = {name: value for name, value in os.environ.items() if name not in OTHER_ENVIRONMENTS_VARIABLES}
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
