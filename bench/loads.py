"""`terra load`, with default settings, against the GDAL commands for the same job."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from results import Result, quicker
from workbench import MAX_LOAD_MB, Case, Command, Workbench

GdalJob = Callable[[Workbench, Path, Path], list[Command]]


def cut(bench: Workbench, scenes: Path, output: Path) -> list[Command]:
    return [[bench.shared / "bench" / "gdal_cut.sh", scenes, output / "tiles"]]


def convert_and_cut(bench: Workbench, convert: Command, output: Path) -> list[Command]:
    """Runs `convert`, which lacks only the name of its result, and cuts that result at 1 m."""
    # gdal_cut.sh takes its scale from the folder's name, and this one means 1 m.
    folder = output / "aligned"
    return [["mkdir", folder], [*convert, folder / "converted.tif"], *cut(bench, folder, output)]


def wrap_and_cut(name: str, options: list[str], bench: Workbench, scenes: Path, output: Path) -> list[Command]:
    """Cuts a VRT, which converts pixels as they are read."""
    return convert_and_cut(bench, ["gdal_translate", "-q", "-of", "VRT", *options, scenes / name], output)


def shade_and_cut(bench: Workbench, scenes: Path, output: Path) -> list[Command]:
    """Hillshade tiles, and the heights to 1 cm with their pyramid."""
    model = scenes / "model.tif"
    options = ["-co", "COMPRESS=LERC", "-co", "MAX_Z_ERROR=0.005", "-co", "NUM_THREADS=ALL_CPUS"]
    options += ["-co", "RESAMPLING=AVERAGE"]
    keep_heights: Command = ["gdal_translate", "-q", "-of", "COG", *options, model, output / "heights.tif"]
    return [keep_heights, *convert_and_cut(bench, ["gdaldem", "hillshade", "-q", "-compute_edges", model], output)]


def load(case: str, min_ratio: float | None, gdal_job: GdalJob, bench: Workbench) -> Result:
    scenes = bench.scene_folder(case)
    output = bench.scratch / "load"
    ours = bench.time_load(scenes)
    theirs = None
    if bench.with_peers:
        theirs = bench.time(gdal_job(bench, scenes, output), scenes, output, bench.gdal(case)).seconds
    return quicker(ours.seconds, "GDAL", theirs, min_ratio).with_memory(ours.peak_mb, MAX_LOAD_MB)


# The number is how many times quicker than GDAL the load should be.
CASES: dict[str, Case] = {
    "aligned": partial(load, "aligned", 7, cut),
    "naip": partial(load, "naip", 6, cut),
    "county": partial(load, "county", 6, cut),
    "drone": partial(load, "drone", 4, cut),
    "topo": partial(load, "topo", 4, partial(wrap_and_cut, "sheet.tif", ["-expand", "rgb"])),
    "elevation": partial(load, "elevation", 4, shade_and_cut),
}
FORMATS: dict[str, Case] = {
    case: partial(load, case, None, partial(wrap_and_cut, name, options))
    for case, name, options in [
        ("tiny", "ortho.tif", []),
        ("16-bit", "ortho.tif", ["-ot", "Byte", "-scale", "0", "4095"]),
        ("jp2", "ortho.jp2", []),
        ("jp2-untiled", "ortho.jp2", []),
        ("jpeg", "ortho.jpg", []),
        ("png", "ortho.png", []),
    ]
}
