"""The size of Terra's tiles and their likeness to an exact warp, against GDAL's at the same quality setting."""

import json
import shutil
import subprocess
from functools import cache, partial

from results import Result
from servers import started, terra
from workbench import ROOT, Case, Command, Workbench, run


@cache
def compare(case: str, bench: Workbench) -> dict[str, list[float]]:
    scenes, tiles = bench.scene_folder(case), bench.scratch / "quality"
    run([bench.shared / "bench" / "gdal_cut.sh", scenes, tiles], bench.gdal())
    with started(terra(bench, bench.warehouse(case))) as client:
        command: Command = ["python", ROOT / "bench" / "compare_tiles.py", scenes, tiles, client.address]
        figures: dict[str, list[float]] = json.loads(subprocess.check_output(command, env=bench.gdal()))
    shutil.rmtree(tiles)
    return figures


def size(case: str, bench: Workbench) -> Result:
    ours, theirs = compare(case, bench)["bytes"]
    return Result(
        f"{ours:,.0f} B", "GDAL", f"{theirs:,.0f} B", f"{ours / theirs - 1:+.1%}", "+5%", ours <= 1.05 * theirs
    )


def psnr(case: str, bench: Workbench) -> Result:
    ours, theirs = compare(case, bench)["psnr"]
    return Result(
        f"{ours:.2f} dB", "GDAL", f"{theirs:.2f} dB", f"{ours - theirs:+.2f} dB", "-0.5 dB", ours >= theirs - 0.5
    )


CASES: dict[str, Case] = {
    f"{measure.__name__}-{case}": partial(measure, case)
    for case in ("aligned", "naip", "county", "drone")
    for measure in (size, psnr)
}
