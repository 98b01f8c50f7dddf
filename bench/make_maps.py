"""Writes a large palette topo sheet or elevation model in zone 12N, by repeating a small real one."""

import argparse
from pathlib import Path

import numpy as np
from osgeo import gdal, osr

gdal.UseExceptions()


def repeat(sample: np.ndarray, size: int, shift: int) -> np.ndarray:
    """A square of `size` pixels: the sample and its reflections, which meet without a step."""
    return np.pad(sample, [(0, size + shift)] * 2, mode="symmetric")[shift : shift + size, shift : shift + size]


def create(path: Path, size: int, data_type: int, epsg: int, pixel_m: float, options: list[str]) -> gdal.Dataset:
    options = [*options, "TILED=YES", "BIGTIFF=IF_SAFER", "NUM_THREADS=ALL_CPUS"]
    scene = gdal.GetDriverByName("GTiff").Create(str(path), size, size, 1, data_type, options)
    scene.SetSpatialRef(osr.SpatialReference(epsg=epsg))
    scene.SetGeoTransform([420_011.0, pixel_m, 0, 4_515_007.0, 0, -pixel_m])
    return scene


def topo(imagery: Path, folder: Path, shift: int, grow: float) -> None:
    """A 1:24,000 sheet scanned at 600 dots an inch, on NAD27."""
    sample = gdal.Open(str(imagery / "topo-pendleton-in" / "drg_1.tif"))
    size = int(10240 * grow)
    with create(folder / "sheet.tif", size, gdal.GDT_Byte, 26712, 1.016, ["COMPRESS=LZW"]) as sheet:
        sheet.GetRasterBand(1).SetColorTable(sample.GetRasterBand(1).GetColorTable())
        sheet.WriteArray(repeat(sample.ReadAsArray(), size, shift))


def elevation(imagery: Path, folder: Path, shift: int, grow: float) -> None:
    """A 1 m terrain model on NAD83. The sample has 10 m pixels, so a tenth of its heights keeps its slopes."""
    sample = gdal.Open(str(imagery / "dem" / "colorado_10m.tif"))
    size = int(8192 * grow)
    heights = sample.ReadAsArray()[8:-8, 8:-8] / 10 + 1300
    with create(folder / "model.tif", size, gdal.GDT_Float32, 26912, 1.0, ["COMPRESS=DEFLATE", "PREDICTOR=3"]) as model:
        model.WriteArray(repeat(heights, size, shift))


if __name__ == "__main__":
    makers = {"topo": topo, "elevation": elevation}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("case", choices=makers)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--grow", type=float, default=1.0)
    arguments = parser.parse_args()
    destination = arguments.out / arguments.case
    destination.mkdir(parents=True, exist_ok=True)
    makers[arguments.case](arguments.shared / "data" / "imagery", destination, arguments.seed % 50 * 13, arguments.grow)
