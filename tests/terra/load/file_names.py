"""Deliveries for file_names.rs."""

import os
import zipfile
from pathlib import Path

from harness.rasters import DEFAULT_CRS, ground, write, write_bytes

STEMS = [name.encode("cp1251") for name in ["лист", "река", "поле", "tileA", "tilea"]]


class RawName(zipfile.ZipInfo):
    """A member whose name is in a local code page, as Windows writes it."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("latin-1"), self.flag_bits


def pictures_in_a_row():
    with zipfile.ZipFile("all.zip", "w") as archive:
        for place, stem in enumerate(STEMS):
            write("picture.jpg", ground(64, 64, seed=place), crs=None, at=None)
            world_file = f"1 0 0 -1 {420000.5 + 100 * place} 4509999.5"
            files = {
                b".jpg": Path("picture.jpg").read_bytes(),
                b".jgw": world_file.encode(),
                b".prj": DEFAULT_CRS.encode(),
            }
            for suffix, content in files.items():
                write_bytes(os.fsdecode(b"folder/" + stem + suffix), content)
                archive.writestr(RawName((stem + suffix).decode("latin-1")), content)


def tagged(text):
    write("tagged.tif", ground(8, 8), edit=lambda scene: scene.SetMetadataItem("TITLE", text))
