"""Looking after the `huge` warehouse, against the shell's commands on the same files. Each starts from a cold cache."""

import os
import shutil
import statistics
from collections.abc import Callable
from functools import cache
from pathlib import Path

import growth
from results import Result, quicker
from workbench import Case, Command, Workbench, timed


@cache
def stored(bench: Workbench) -> Path:
    warehouse = bench.scratch / "upkeep"
    bench.run_terra(warehouse, "load", growth.scenes(bench, 40_000), "--vintage", "2021")
    return warehouse


def cold(bench: Workbench, command: Command, prepare: Callable[[], object] = lambda: None) -> float:
    durations = []
    for _ in range(bench.runs):
        prepare()
        os.sync()
        for path in filter(Path.is_file, stored(bench).rglob("*")):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        durations.append(timed(command).seconds)
    return statistics.median(durations)


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def copying(bench: Workbench, source: Path) -> float:
    copy = bench.scratch / "copy"
    seconds = cold(bench, ["sh", "-c", 'cp -r "$0" "$1" && sync "$1" -f', source, copy], lambda: remove(copy))
    remove(copy)
    return seconds


def scrub(bench: Workbench) -> Result:
    read: Command = ["find", stored(bench), "-type", "f", "-exec", "cat", "{}", "+"]
    return quicker(cold(bench, bench.command(stored(bench), "scrub")), "`cat`", cold(bench, read))


def sync(bench: Workbench) -> Result:
    backup = bench.scratch / "backup"
    ours = cold(bench, bench.command(stored(bench), "sync", backup), lambda: remove(backup))
    remove(backup)
    return quicker(ours, "`cp` and `sync`", copying(bench, stored(bench)))


def rebuild(bench: Workbench) -> Result:
    mirror = max(filter(Path.is_dir, stored(bench).iterdir()))
    ours = cold(bench, bench.command(stored(bench), "mirror", "rebuild", "3"), lambda: remove(mirror))
    return quicker(ours, "`cp` and `sync`", copying(bench, mirror))


def gc(bench: Workbench) -> Result:
    """Frees a load that was undone."""
    copy = bench.scratch / "undone"

    def prepare() -> None:
        remove(copy)
        shutil.copytree(stored(bench), copy)
        bench.run_terra(copy, "undo")

    ours = cold(bench, bench.command(copy, "gc", "--keep", "0"), prepare)
    return quicker(ours, "`rm`", cold(bench, ["rm", "-r", copy], prepare))


CASES: dict[str, Case] = {case.__name__: case for case in (scrub, sync, rebuild, gc)}
