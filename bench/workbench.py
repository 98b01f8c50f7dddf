"""What every case needs: the binary, the peers, the scenes, and a stopwatch."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import scene_commands
from results import Result

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]
Case = Callable[["Workbench"], Result]

# What a load may hold, however large its scenes are.
MAX_LOAD_MB = 512


def run(command: Command, environment: Mapping[str, str] | None = None) -> None:
    """Runs a step that is not timed. Its output goes to standard error, to keep the table clean."""
    subprocess.run(command, env=environment, stdout=sys.stderr, check=True)


def build_terra() -> Path:
    run(["cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml"])
    return Path(os.environ["TERRA_BUILT"])


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float


def read_through(folder: Path) -> Path:
    """Brings a folder's files into the page cache."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass
    return folder


def segment_names(warehouse: Path) -> set[str]:
    """Each is the hash of some tiles, so two warehouses that were loaded alike have the same."""
    return {path.name for path in warehouse.glob("mirror-1/segments/*/*.sqlite")}


def timed(command: Command, environment: Mapping[str, str] | None = None) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Timing(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


@dataclass(frozen=True)
class Workbench:
    terra: Path
    shared: Path
    tools: Path
    peers: Path
    scenes: Path
    scratch: Path
    seed: int
    grow: float
    runs: int
    seconds: int
    with_peers: bool

    def gdal(self, case: str = "") -> dict[str, str]:
        """The environment in which GDAL's commands and its Python run, at their fastest."""
        tools = self.peers / "gdal-jp2" if case.startswith("jp2") else self.tools
        return {
            **os.environ,
            "PATH": f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "GDAL_DATA": str(tools / "share" / "gdal"),
            "PROJ_DATA": str(tools / "share" / "proj"),
            "GDAL_DRIVER_PATH": str(tools / "lib" / "gdalplugins"),
            "GDAL_CUT_FLAGS": "--parallel-method spawn",
        }

    def gunicorn(self) -> Path:
        """The web server of an environment that holds MapProxy."""
        home = self.peers / "mapproxy"
        if not (home / "bin" / "gunicorn").exists():
            print(f"Installing MapProxy in {home}", file=sys.stderr)
            run(["python", "-m", "venv", home], self.gdal())
            run([home / "bin" / "pip", "install", "--quiet", "mapproxy==7.*", "gunicorn"])
        return home / "bin" / "gunicorn"

    def martin(self) -> Path:
        home = self.peers / "martin"
        if not (home / "bin" / "martin").exists():
            print(f"Building Martin in {home}", file=sys.stderr)
            features = ["--no-default-features", "--features", "mbtiles"]
            run(["cargo", "install", "martin", "--version", "1.14.0", "--locked", *features, "--root", home])
        return home / "bin" / "martin"

    def scene_folder(self, case: str) -> Path:
        """The folder of one case's scenes, generated on first use."""
        folder = self.scenes / case
        if not folder.exists():
            print(f"Generating {folder}", file=sys.stderr)
            unfinished = self.scenes / "unfinished" / case
            unfinished.mkdir(parents=True, exist_ok=True)
            if crops := scene_commands.crops(case, self.grow):
                aligned = self.scene_folder("aligned") / "ortho.tif"
                commands = [crop.command(aligned, unfinished) for crop in crops]
            else:
                commands = [scene_commands.generate(case, self.shared, unfinished, self.seed, self.grow)]
            for command in commands:
                run(command, self.gdal(case))
            unfinished.rename(folder)
        return folder

    def warehouse(self, case: str) -> Path:
        """A warehouse with one case's scenes in the theme `photo`, loaded on first use."""
        warehouse = self.scratch / f"warehouse-{case}"
        if not warehouse.exists():
            self.run_terra(warehouse, "load", self.scene_folder(case))
        return warehouse

    def command(self, warehouse: Path, *words: str | Path) -> Command:
        return [self.terra, "--warehouse", warehouse, *words]

    def run_terra(self, warehouse: Path, *words: str | Path) -> Timing:
        """Runs Terra once."""
        return timed(self.command(warehouse, *words))

    def time_load(self, scenes: Path, prefix: Command = ()) -> Timing:
        """A load into a new warehouse, run by the command `prefix`."""
        output = self.scratch / "load"
        return self.time([[*prefix, *self.command(output / "warehouse", "load", scenes)]], scenes, output)

    def time(
        self, commands: Sequence[Command], inputs: Path, output: Path, environment: Mapping[str, str] | None = None
    ) -> Timing:
        """The median time of `commands` run in turn, and the most memory that one of them held.

        Each run starts with `inputs` in the page cache, `output` an empty folder, and no writes pending.
        """
        runs = []
        for _ in range(self.runs):
            read_through(inputs)
            output.mkdir()
            os.sync()
            runs.append([timed(command, environment) for command in commands])
            shutil.rmtree(output)
        seconds = statistics.median(sum(step.seconds for step in steps) for steps in runs)
        return Timing(seconds, max(step.peak_mb for steps in runs for step in steps))
