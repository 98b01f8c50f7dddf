"""What every case needs: the binary, the peers, the scenes, and a stopwatch."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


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

    def gdal(self) -> dict[str, str]:
        """The environment in which GDAL's commands and its Python run, at their fastest."""
        return {
            **os.environ,
            "PATH": f"{self.tools / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "GDAL_DATA": str(self.tools / "share" / "gdal"),
            "PROJ_DATA": str(self.tools / "share" / "proj"),
            "GDAL_DRIVER_PATH": str(self.tools / "lib" / "gdalplugins"),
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
            unfinished = self.scenes / "unfinished"
            options = [unfinished, case, "--seed", str(self.seed), "--grow", str(self.grow)]
            if case in ("topo", "elevation"):
                run(["python", ROOT / "bench" / "make_maps.py", self.shared, *options], self.gdal())
            else:
                run(["python", self.shared / "bench" / "make_scenes.py", *options], self.gdal())
            (unfinished / case).rename(folder)
        return folder

    def warehouse(self, case: str) -> Path:
        """A warehouse with one case's scenes in the theme `photo`, loaded on first use."""
        warehouse = self.scratch / f"warehouse-{case}"
        if not warehouse.exists():
            load: Command = [self.terra, "--warehouse", warehouse, "load", self.scene_folder(case)]
            subprocess.run(load, stdout=subprocess.DEVNULL, check=True)
        return warehouse

    def time(
        self, commands: Sequence[Command], inputs: Path, output: Path, environment: Mapping[str, str] | None = None
    ) -> Timing:
        """The median time of `commands` run in turn, and the most memory that one of them held.

        Each run starts with `inputs` in the page cache, `output` an empty folder, and no writes pending.
        """
        for path in inputs.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    while file.read(1 << 20):
                        pass
        durations, peak_kib = [], 0
        for _ in range(self.runs):
            output.mkdir()
            os.sync()
            start = time.perf_counter()
            for command in commands:
                process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
                if process.returncode:
                    raise subprocess.CalledProcessError(process.returncode, command)
                peak_kib = max(peak_kib, usage.ru_maxrss)
            durations.append(time.perf_counter() - start)
            shutil.rmtree(output)
        return Timing(statistics.median(durations), peak_kib * 1024 / 1e6)
