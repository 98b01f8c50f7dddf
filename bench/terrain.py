"""Volumes and contours: their time, their memory, and how near they come to xdem and GDAL."""

import json
import shutil
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

from results import Result, Verdict, duration, quicker, within
from workbench import ROOT, Case, Command, Timing, Workbench

# 100 megapixels.
SIDE_PIXELS = 10_000
MAX_VOLUME_SECONDS = 1
MAX_MEMORY_GROWTH = 1.5
INTERVAL_M = "1"
MIN_CONTOUR_RATIO = 3
MAX_LENGTH_ERROR = 0.03
# Fill and cut since 2000-09-25, in cubic metres.
XDEM_VOLUMES = {"2004-11-04": (23_884_170, 454_971), "2005-12-15": (79_257_130, 236_568)}
MAX_XDEM_ERROR = 0.003


def helper(bench: Workbench, *words: str | Path) -> str:
    command = ["python", "-B", ROOT / "bench" / "make_terrain.py", *words]
    return subprocess.check_output(command, env=bench.gdal(), text=True)


def surveyed(bench: Workbench, sheets: int, years: list[str]) -> Path:
    """A folder with so many sheets of each year, a warehouse of them and a polygon. It is made on first use."""
    folder = bench.scratch / f"terrain-{sheets}"
    if not folder.exists():
        folder.mkdir()
        for year in years:
            helper(bench, "survey", folder, year, str(sheets), str(round(SIDE_PIXELS * bench.grow)))
            files = sorted(folder.glob(f"*_{year}.tif"))
            bench.run_terra(folder / "warehouse", "load", *files, "--kind", "relief", "--vintage", year)
    return folder


def two_surveys(bench: Workbench) -> Path:
    return surveyed(bench, 1, ["2020", "2021"])


def time_volume(bench: Workbench, folder: Path, base: str) -> Timing:
    warehouse = folder / "warehouse"
    command = bench.command(warehouse, "volume", "relief@2021", "--base", base, "--area", folder / "area.geojson")
    return bench.time([command], warehouse, bench.scratch / "volume")


def volume(base: str, bench: Workbench) -> Result:
    timing = time_volume(bench, two_surveys(bench), base)
    return within(timing.seconds, MAX_VOLUME_SECONDS).with_memory(timing.peak_mb)


def volume_at_ten_times(bench: Workbench) -> Result:
    usual = time_volume(bench, two_surveys(bench), "plane")
    folder = surveyed(bench, 10, ["2021"])
    large = time_volume(bench, folder, "plane")
    shutil.rmtree(folder)
    result = Result(duration(large.seconds), "a tenth of it", f"{duration(usual.seconds)}, {usual.peak_mb:.0f} MB")
    return replace(result, verdict=Verdict.MET).with_memory(large.peak_mb, round(MAX_MEMORY_GROWTH * usual.peak_mb))


def st_helens(bench: Workbench) -> Result:
    warehouse = bench.scratch / "warehouse-st-helens"
    bench.run_terra(warehouse, "load", bench.shared / "data" / "surveys" / "st-helens")
    errors: list[float] = []
    for date, (fill_m3, cut_m3) in XDEM_VOLUMES.items():
        command = bench.command(warehouse, "volume", f"relief@2000-09-25..{date}", "--json")
        ours = json.loads(subprocess.check_output(command))
        errors += [abs(ours["fill_m3"] / fill_m3 - 1), abs(ours["net_m3"] / (fill_m3 - cut_m3) - 1)]
    verdict = Verdict.of(max(errors) <= MAX_XDEM_ERROR)
    return Result(f"fill and net within {max(errors):.2%}", "xdem", target=f"{MAX_XDEM_ERROR:.1%}", verdict=verdict)


def contours(extension: str, bench: Workbench) -> Result:
    """Both write the model's own system."""
    folder = two_surveys(bench)
    warehouse = folder / "warehouse"

    def ours(file: Path) -> Command:
        return bench.command(warehouse, "contours", "relief@2021", file, "--interval", INTERVAL_M, "--crs", "32612")

    def theirs(file: Path) -> Command:
        fields = ["-3d"] if extension == "dxf" else ["-a", "elevation"]
        return ["gdal_contour", "-q", *fields, "-i", INTERVAL_M, folder / "dsm_0_2021.tif", file]

    output = bench.scratch / "contours"
    file = output / f"contours.{extension}"
    timing = bench.time([ours(file)], warehouse, output)
    seconds = bench.time([theirs(file)], folder, output, bench.gdal()).seconds if bench.with_peers else None
    result = quicker(timing.seconds, "gdal_contour", seconds, MIN_CONTOUR_RATIO).with_memory(timing.peak_mb)
    if extension != "gpkg" or not bench.with_peers:
        return result

    lengths = []
    for name, command in [("ours", ours), ("theirs", theirs)]:
        subprocess.run(command(folder / f"{name}.gpkg"), env=bench.gdal(), stdout=subprocess.DEVNULL, check=True)
        lengths.append(float(helper(bench, "length", folder / f"{name}.gpkg")))
    error = lengths[0] / lengths[1] - 1
    verdict = result.verdict if abs(error) <= MAX_LENGTH_ERROR else Verdict.MISSED
    target = f"{result.target}, length within {MAX_LENGTH_ERROR:.0%}"
    return replace(result, ours=f"{result.ours}, length {error:+.2%}", target=target, verdict=verdict)


CASES: dict[str, Case] = {
    "volume": partial(volume, "relief@2020"),
    "volume-edge": partial(volume, "edge"),
    "volume-10x": volume_at_ten_times,
    "volume-xdem": st_helens,
    "contours": partial(contours, "gpkg"),
    "contours-geojson": partial(contours, "geojson"),
    "contours-dxf": partial(contours, "dxf"),
}
