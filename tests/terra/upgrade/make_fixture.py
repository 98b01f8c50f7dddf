"""Has a released binary write a warehouse, and records that binary's answers about it. scripts/fixture runs this.

usage: python -m upgrade.make_fixture TERRA ROOT OUT

Works in the new folder ROOT, and writes OUT.zip and OUT.json.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import urllib.request
import zipfile
from contextlib import contextmanager
from pathlib import Path

from upgrade import segments, sources

SOME_REJECTED = 3
# Between them, these load every scene that the warehouse ends with.
LOADS = {
    "overlapping": "sources/2021",
    "cutline": "sources/site.tif --vintage 2022 --cutline sources/site.geojson",
    "options": (
        "sources/infrared.tif --crs EPSG:26912 --bands 4,1,2 --nodata 7 --vintage 2019-06-14 --attribution 'County Air'"
    ),
    "collar kept": "sources/black-edge.tif --vintage 2016 --collar keep",
    "given stretch": "sources/deep.tif --vintage 2018 --stretch 0,4095",
    "chosen stretch": "sources/2017",
    "relief": "sources/heights.tif --vintage 2020 --z-units ft",
    "topo": "sources/map.tif",
    "private": "sources/secret.tif --theme secret --vintage 2023 --private",
    "moved": "sources/archive/moved.tif --vintage 2021",
    "zip": "sources/delivery.zip --vintage 2021",
}
# It lies over other scenes, so withdrawing it cuts them again.
WITHDRAWN = "sources/2021/b.tif"
REPORTS = ["log -n 100", "token list", "places search 'old mill'", "places search 'canon gate'"]


class Released:
    def __init__(self, binary, warehouse):
        self.warehouse = Path(warehouse)
        self.command = [binary, "--warehouse", warehouse]

    def run(self, arguments, status=0):
        done = subprocess.run([*self.command, *shlex.split(arguments)], capture_output=True, text=True, check=False)
        assert done.returncode == status, f"{arguments}: {done.stderr}"
        return done.stdout

    def json(self, arguments):
        return json.loads(self.run(f"{arguments} --json"))

    def scenes(self, token):
        """Each scene's theme and name, by its id."""
        command = [*self.command, "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1].rstrip("/")
                with urllib.request.urlopen(f"{url}/stac/search?limit=100&token={token}") as reply:
                    items = json.load(reply)["features"]
            finally:
                server.terminate()
        return {item["id"]: f"{item['collection']} {item['properties']['title']}" for item in items}

    def contents(self, token):
        return {"scenes": self.scenes(token), "tiles": segments.tile_digests(self.warehouse / "mirror-1")}

    @contextmanager
    def copy(self):
        shutil.copytree(self.warehouse, "copy")
        yield Released(self.command[0], "copy")
        shutil.rmtree("copy")


def write_history(terra):
    """Gives the token of the private theme."""
    terra.run(f"load {LOADS['overlapping']} sources/broken.tif", status=SOME_REJECTED)
    for name in ["cutline", "options", "collar kept", "given stretch", "chosen stretch", "relief", "topo", "private"]:
        terra.run(f"load {LOADS[name]}")
    token = terra.run("token create client --theme secret").strip()
    terra.run("places import sources/places.csv")

    terra.run("load inbox/moved.tif --vintage 2021")
    os.renames("inbox/moved.tif", "sources/archive/moved.tif")
    assert terra.json(f"load {LOADS['moved']}")["scenes"][0]["action"] == "relinked"

    terra.run("load inbox/withdrawn.tif --vintage 2021")
    terra.run("withdraw inbox/withdrawn.tif")
    terra.run(f"load {LOADS['zip']}")
    terra.run("load inbox/undone.tif --vintage 2021")
    terra.run("undo")
    return token


def record_answers(terra, token):
    answers = {
        "token": token,
        "loads": [shlex.split(arguments) for arguments in LOADS.values()],
        "withdrawn": WITHDRAWN,
        "reports": [{"command": shlex.split(command), "output": terra.json(command)} for command in REPORTS],
        "themes": terra.json("status")["themes"],
        "as_written": terra.contents(token),
    }
    with terra.copy() as copy:
        copy.run(f"withdraw {WITHDRAWN}")
        answers["after_withdrawal"] = copy.contents(token)
    with terra.copy() as copy:
        # The first takes back the zip. The second restores a scene that was withdrawn.
        answers["after_each_undo"] = []
        for _ in range(2):
            copy.run("undo")
            answers["after_each_undo"].append(copy.contents(token))
    return answers


def contents_by_name(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def write_archive(out):
    """The three mirrors are alike, so it holds just the first."""
    first, *others = sorted(Path("warehouse").glob("mirror-*"))
    for other in others:
        assert contents_by_name(other) == contents_by_name(first), f"{other} differs from {first}"
    paths = [Path("warehouse/warehouse.json"), *first.rglob("*"), *Path("sources").rglob("*")]
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(paths):
            archive.write(path)


def main(binary, root, out):
    os.mkdir(root)
    os.chdir(root)
    sources.write_all()
    terra = Released(binary, "warehouse")
    token = write_history(terra)
    write_archive(f"{out}.zip")
    answers = record_answers(terra, token)
    Path(f"{out}.json").write_text(json.dumps(answers, indent=1, sort_keys=True, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
