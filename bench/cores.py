"""How a load uses more cores: two against one, and the share of it that only one thread can work on."""

import os
import shutil
import statistics
import subprocess
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import growth
from results import Result, quicker
from workbench import Case, Workbench, read_through

THREADS = 32


def folder(case: str, bench: Workbench) -> Path:
    return growth.scenes(bench, 40_000) if case == "huge" else bench.scene_folder(case)


def two_against_one(case: str, bench: Workbench) -> Result:
    once, scenes = replace(bench, runs=1), folder(case, bench)
    turns = [
        [once.time_load(scenes, ["taskset", "-c", cores]).seconds for cores in ("0", "0,1")] for _ in range(bench.runs)
    ]
    one, two = map(statistics.median, zip(*turns))
    return quicker(two, "One core", one, 1.8)


def count_runnable(pid: int) -> int:
    count = 0
    for thread in os.listdir(f"/proc/{pid}/task"):
        try:
            with open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as stat:
                count += stat.read(80).rpartition(b") ")[2].startswith(b"R")
        except (FileNotFoundError, ProcessLookupError):
            pass
    return count


def sample_load(case: str, bench: Workbench) -> tuple[float, float]:
    """The serial share, and how many times faster than one core the load would be with a core for each thread."""
    warehouse, cores = bench.scratch / "sampled", len(os.sched_getaffinity(0))
    load = bench.command(warehouse, "load", read_through(folder(case, bench)))
    os.sync()
    on_one = on_many = alone = 0.0
    with subprocess.Popen(
        load, env={**os.environ, "RAYON_NUM_THREADS": str(THREADS)}, stdout=subprocess.DEVNULL
    ) as process:
        last = time.perf_counter()
        while process.poll() is None:
            runnable = max(1, count_runnable(process.pid))
            time.sleep(0.001)
            now = time.perf_counter()
            work, last = (now - last) * min(runnable, cores), now
            on_one += work
            on_many += work / min(runnable, THREADS)
            alone += work if runnable == 1 else 0
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, load)
    shutil.rmtree(warehouse)
    return alone / on_one, on_one / on_many


def serial_share(case: str, bench: Workbench) -> Result:
    """Runs the load with 32 threads, and keeps counting those that could run. Waiting for the disk counts as serial."""
    shares, gains = zip(*(sample_load(case, bench) for _ in range(bench.runs)))
    return Result(
        f"{statistics.median(shares):.1%}", f"One core, if it had {THREADS}", ratio=f"{statistics.median(gains):.1f}×"
    )


CASES: dict[str, Case] = {
    f"{name}-{case}": partial(measure, case)
    for name, measure in [("two-cores", two_against_one), ("serial", serial_share)]
    for case in ("aligned", "naip", "county", "drone", "jpegs", "huge")
}
