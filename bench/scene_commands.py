"""The commands that write each case's scenes into a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Crop:
    """A square of the `aligned` scene, as gdal_translate writes it with these options."""

    name: str
    side: int
    options: Sequence[str] = ()
    inset: int = 0

    def command(self, aligned: Path, folder: Path) -> Sequence[str | Path]:
        window = map(str, [self.inset, self.inset, self.side, self.side])
        return ["gdal_translate", "-q", "-srcwin", *window, *self.options, aligned, folder / self.name]


DEFLATE_TILES = ["-co", "COMPRESS=DEFLATE", "-co", "PREDICTOR=2", "-co", "TILED=YES"]
JPEG = ["-co", "QUALITY=90"]
JPEG_2000 = ["-of", "JP2OpenJPEG", "-co", "QUALITY=10"]
CROPS = {
    "tiny": Crop("ortho.tif", 300),
    "patch": Crop("ortho.tif", 3200),
    "16-bit": Crop("ortho.tif", 8192, ["-ot", "UInt16", "-scale", "0", "255", "0", "4095", *DEFLATE_TILES]),
    "jp2": Crop("ortho.jp2", 8192, JPEG_2000),
    "jp2-untiled": Crop("ortho.jp2", 8192, [*JPEG_2000, "-co", "BLOCKXSIZE=65536", "-co", "BLOCKYSIZE=65536"]),
    "jpeg": Crop("ortho.jpg", 12_800, JPEG),
    "png": Crop("ortho.png", 8192),
}
JPEGS_ACROSS = 6


def generate(case: str, shared: Path, folder: Path, seed: int, grow: float) -> Sequence[str | Path]:
    is_map = case in ("topo", "elevation")
    script = [Path(__file__).with_name("make_maps.py"), shared] if is_map else [shared / "bench" / "make_scenes.py"]
    return ["python", *script, folder.parent, case, "--seed", str(seed), "--grow", str(grow)]


def abutting_jpegs(side: int) -> list[Crop]:
    found = []
    for index in range(JPEGS_ACROSS**2):
        row, column = divmod(index, JPEGS_ACROSS)
        west = 410_000.5 + column * side
        north = 4_510_000.5 - row * side
        place = ["-a_ullr", *map(str, [west, north, west + side, north - side])]
        # Each starts a little further into the scene, so that no two have the same pixels.
        found.append(Crop(f"sheet{index}.jpg", side, [*JPEG, *place], inset=index * side // 30))
    return found


def crops(case: str, grow: float) -> list[Crop]:
    """Empty for a case whose scenes come from `generate`."""
    if case == "jpegs":
        return abutting_jpegs(int(5000 * grow))
    if case in CROPS:
        crop = CROPS[case]
        return [Crop(crop.name, int(crop.side * grow), crop.options)]
    return []
