"""The size of Terra's tiles and their likeness to an exact warp, against GDAL's at the same quality setting."""

import json
import shutil
import subprocess
from functools import cache, partial

from results import Result, Verdict
from servers import started, terra
from workbench import ROOT, Case, Command, Workbench, run

# How much worse than GDAL's Terra's tiles may be.
MAX_EXTRA_BYTES_FRACTION = 0.05
MAX_PSNR_LOSS_DB = 0.5
# "bytes" and "psnr", under "terra" and "gdal".
Figures = dict[str, dict[str, float]]


@cache
def compare(case: str, bench: Workbench) -> Figures:
    scenes = bench.scene_folder(case)
    tiles = bench.scratch / "quality"
    run([bench.shared / "bench" / "gdal_cut.sh", scenes, tiles], bench.gdal())
    with started(terra(bench, bench.warehouse(case))) as client:
        command: Command = ["python", "-B", ROOT / "bench" / "compare_tiles.py", scenes, tiles, client.address]
        figures: Figures = json.loads(subprocess.check_output(command, env=bench.gdal()))
    shutil.rmtree(tiles)
    return figures


def size(case: str, bench: Workbench) -> Result:
    ours = compare(case, bench)["terra"]["bytes"]
    theirs = compare(case, bench)["gdal"]["bytes"]
    extra = ours / theirs - 1
    return Result(
        f"{ours:,.0f} B",
        peer="GDAL",
        theirs=f"{theirs:,.0f} B",
        ratio=f"{extra:+.1%}",
        target=f"{MAX_EXTRA_BYTES_FRACTION:+.0%}",
        verdict=Verdict.of(extra <= MAX_EXTRA_BYTES_FRACTION),
    )


def psnr(case: str, bench: Workbench) -> Result:
    ours = compare(case, bench)["terra"]["psnr"]
    theirs = compare(case, bench)["gdal"]["psnr"]
    return Result(
        f"{ours:.2f} dB",
        peer="GDAL",
        theirs=f"{theirs:.2f} dB",
        ratio=f"{ours - theirs:+.2f} dB",
        target=f"-{MAX_PSNR_LOSS_DB} dB",
        verdict=Verdict.of(theirs - ours <= MAX_PSNR_LOSS_DB),
    )


CASES: dict[str, Case] = {
    f"{measure.__name__}-{case}": partial(measure, case)
    for case in ("aligned", "naip", "county", "drone")
    for measure in (size, psnr)
}
