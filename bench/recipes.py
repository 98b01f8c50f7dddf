"""The commands that write each case's scenes into a folder."""

from collections.abc import Sequence
from pathlib import Path

# Scenes made from the corner of `aligned`: the file's name, its side in pixels, and gdal_translate's options.
DEFLATE_TILES = ["-co", "COMPRESS=DEFLATE", "-co", "PREDICTOR=2", "-co", "TILED=YES"]
DERIVED = {
    "tiny": ("ortho.tif", 300, []),
    "patch": ("ortho.tif", 3200, []),
    "16-bit": ("ortho.tif", 8192, ["-ot", "UInt16", "-scale", "0", "255", "0", "4095", *DEFLATE_TILES]),
    "jp2": ("ortho.jp2", 8192, ["-of", "JP2OpenJPEG", "-co", "QUALITY=10"]),
    "jp2-untiled": (
        "ortho.jp2",
        8192,
        ["-of", "JP2OpenJPEG", "-co", "QUALITY=10", "-co", "BLOCKXSIZE=65536", "-co", "BLOCKYSIZE=65536"],
    ),
    "jpeg": ("ortho.jpg", 12_800, ["-co", "QUALITY=90"]),
    "png": ("ortho.png", 8192, []),
}


def generate(case: str, shared: Path, folder: Path, seed: int, grow: float) -> Sequence[str | Path]:
    is_map = case in ("topo", "elevation")
    script = [Path(__file__).with_name("make_maps.py"), shared] if is_map else [shared / "bench" / "make_scenes.py"]
    return ["python", *script, folder.parent, case, "--seed", str(seed), "--grow", str(grow)]


def derive(case: str, aligned: Path, folder: Path, grow: float) -> list[Sequence[str | Path]]:
    def window(name: str, inset: int, side: int, options: list[str]) -> Sequence[str | Path]:
        return [
            "gdal_translate",
            "-q",
            "-srcwin",
            *map(str, [inset, inset, side, side]),
            *options,
            aligned,
            folder / name,
        ]

    if case in DERIVED:
        name, side, options = DERIVED[case]
        return [window(name, 0, int(side * grow), options)]
    # Thirty-six JPEG sheets that abut.
    side, sheets = int(5000 * grow), []
    for index in range(36):
        west, north = 410_000.5 + index % 6 * side, 4_510_000.5 - index // 6 * side
        place = ["-a_ullr", *map(str, [west, north, west + side, north - side])]
        sheets.append(window(f"sheet{index}.jpg", index * side // 30, side, ["-co", "QUALITY=90", *place]))
    return sheets
