"""`terra export` against GDAL writing the same kind of file, with JPEG tiles and a pyramid, from the source scene."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from results import Result, quicker
from workbench import Case, Command, Workbench


def gdal_cog(scene: Path, file: Path) -> list[Command]:
    options = ["-co", "COMPRESS=JPEG", "-co", "QUALITY=85", "-co", "RESAMPLING=AVERAGE", "-co", "NUM_THREADS=ALL_CPUS"]
    return [["gdal_translate", "-q", "-of", "COG", *options, scene, file]]


def gdal_database(options: list[str], scene: Path, file: Path) -> list[Command]:
    """GDAL writes JPEG for full tiles and PNG for the rest only in a GeoPackage; its MBTiles are all JPEG here."""
    threads = ["--config", "GDAL_NUM_THREADS", "ALL_CPUS"]
    return [
        ["gdal_translate", "-q", *threads, "-co", "QUALITY=85", *options, scene, file],
        ["gdaladdo", "-q", *threads, "-oo", "QUALITY=85", "-r", "average", file],
    ]


def export(extension: str, gdal_job: Callable[[Path, Path], list[Command]] | None, bench: Workbench) -> Result:
    scenes = bench.scene_folder("aligned")
    warehouse = bench.warehouse("aligned")
    output = bench.scratch / "export"
    file = output / f"photo.{extension}"
    ours = bench.time([bench.command(warehouse, "export", "photo", file)], warehouse, output)
    theirs = None
    if bench.with_peers and gdal_job:
        theirs = bench.time(gdal_job(scenes / "ortho.tif", file), scenes, output, bench.gdal()).seconds
    return quicker(ours.seconds, "GDAL", theirs, min_ratio=3 if gdal_job else None).with_memory(ours.peak_mb)


CASES: dict[str, Case] = {
    "cog": partial(export, "tif", gdal_cog),
    "gpkg": partial(export, "gpkg", partial(gdal_database, [])),
    "mbtiles": partial(export, "mbtiles", partial(gdal_database, ["-co", "TILE_FORMAT=JPEG"])),
    "pmtiles": partial(export, "pmtiles", None),
}
