"""Runs the binary that $TERRA names, on a folder of files and a warehouse of its own.

If $TERRA_KEEP names a folder, the files of each failed test are copied into it.
"""

import json
import os
import random
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal

from rasters import Place, Raster

BINARY = Path(os.environ["TERRA"]).resolve()
TIMEOUT_SECONDS = 300
FAILED = 1
DONE_WITH_REJECTS = 3


@dataclass
class Load:
    """What one `terra load` did."""

    status: int
    # All that it printed: the report, then the messages.
    said: str
    messages: str

    @property
    def refused(self):
        return self.status != 0

    @property
    def cause(self):
        return " ".join(self.messages.split())


class Job:
    """A temporary folder with a delivery in it."""

    def __init__(self):
        # Terra reads dates and words in folders' names, so this one has neither digits nor vowels.
        name = "".join(random.SystemRandom().choices("bcghjkqvwxz", k=16))
        self.root = Path(tempfile.gettempdir()) / name
        self.folder = self.root / "delivery"
        self.folder.mkdir(parents=True)
        self.commands = []

    def remove(self):
        shutil.rmtree(self.root)

    def keep(self, name):
        if "TERRA_KEEP" not in os.environ:
            return
        copy = Path(os.environ["TERRA_KEEP"]) / name
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.folder, copy / "delivery")
        (copy / "commands.txt").write_text("".join(f"{command}\n" for command in self.commands))

    def empty_warehouse(self):
        shutil.rmtree(self.root / "warehouse", ignore_errors=True)

    def run(self, *arguments):
        self.commands.append(subprocess.list2cmdline(["terra", *arguments]))
        command = [BINARY, "--warehouse", self.root / "warehouse", *arguments]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
        )

    def report(self, *arguments):
        run = self.run("--json", *arguments)
        assert run.returncode == 0, f"terra {arguments[0]} exited with {run.returncode}: {run.stderr}"
        return json.loads(run.stdout)

    def load(self, *arguments):
        run = self.run("load", *arguments)
        crashed = run.returncode not in (0, FAILED, DONE_WITH_REJECTS) or "panicked" in run.stderr
        assert not crashed, f"terra load exited with {run.returncode}: {run.stderr}"
        return Load(run.returncode, run.stdout + run.stderr, run.stderr.replace(f"{self.folder}/", ""))

    def themes(self):
        return self.report("status")["themes"]

    def only_theme(self):
        themes = self.themes()
        assert len(themes) == 1, f"the themes are {[theme['name'] for theme in themes]}, and there should be one"
        return themes[0]

    def export(self, layer, crs=None):
        """A layer as Terra stores it: three bands of colour, or one of heights."""
        path = str(self.root / "export.tif")
        options = ["--crs", crs] if crs else []
        self.report("export", layer, path, "--encoding", "lossless", "--overwrite", *options)
        with gdal.Open(path) as dataset:
            assert dataset.RasterXSize * dataset.RasterYSize < 30e6, "the layer covers far too much ground"
            pixels = np.array(dataset.ReadAsArray()[:3] if dataset.RasterCount > 1 else [dataset.ReadAsArray()], "f8")
            valid = dataset.GetRasterBand(1).GetMaskBand().ReadAsArray() > 127
            place = Place(dataset.GetSpatialRef().ExportToWkt(["FORMAT=WKT2"]), dataset.GetGeoTransform())
        return Raster(pixels, place, valid)
