"""The GeoNames and GNIS rows that the gazetteer benchmark takes its right answers from, read without Terra's help."""

import io
import random
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

LONG_FORMS = {"st": "saint", "ste": "sainte", "mt": "mount", "ft": "fort"}
NOT_A_WORD = re.compile(r"[\W_]+")
MARKS = re.compile("[\u0300-\u036f'’‘ʻ`]")


@dataclass(slots=True)
class Place:
    name: str
    key: str
    lon: float
    lat: float
    population: int
    country: str
    region: str
    county: str
    feature_class: str = ""
    alternates: str = ""


def plain(text: str) -> str:
    """As typed in a hurry: lower case, without accents or punctuation."""
    return NOT_A_WORD.sub(" ", MARKS.sub("", unicodedata.normalize("NFKD", text.lower()))).strip()


def key(text: str) -> str:
    return " ".join(LONG_FORMS.get(word, word) for word in plain(text).split())


def zipped_rows(path: Path, delimiter: str) -> Iterator[list[str]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            for line in io.TextIOWrapper(archive.open(member), "utf-8-sig"):
                if line[:1].isdigit():
                    yield line.rstrip("\r\n").split(delimiter)


def code_names(path: Path, column: int) -> dict[str, str]:
    rows = (line.split("\t") for line in path.read_text("utf-8-sig").splitlines() if not line.startswith("#"))
    return {row[0]: row[column].strip() for row in rows}


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.countries = code_names(folder / "geonames/countryInfo.txt", 4)
        self.regions = code_names(folder / "geonames/admin1CodesASCII.txt", 1)
        states = {name: code[3:] for code, name in self.regions.items() if code.startswith("US.")}
        self.towns = [
            Place(row[1], key(row[1]), float(row[5]), float(row[4]), int(row[14]), row[8], row[10], "", row[7], row[3])
            for row in zipped_rows(folder / "geonames/cities500.zip", "\t")
        ]
        self.features = [
            Place(row[1], key(row[1]), float(row[16]), float(row[15]), 0, "US", states.get(row[3], ""), row[5], row[2])
            for row in zipped_rows(folder / "DomesticNames.zip", "|")
        ]
        self.by_key: dict[str, list[Place]] = defaultdict(list)
        for place in self.towns + self.features:
            self.by_key[place.key].append(place)


def write_grown(folder: Path, scratch: Path, times: int, seed: int) -> list[Path]:
    """Files of further rows that bring the total to `times` the real ones. Their names are new, spliced from real ones."""
    rng = random.Random(seed)
    paths = [scratch / "grown-geonames.txt", scratch / "grown-gnis.txt"]
    if times == 1:
        return []

    def splice(name: str, ending: str) -> str:
        first, space, rest = name.partition(" ")
        return first[: max(3, len(first) * 2 // 3)] + ending + space + rest

    def moved(degrees: str, limit: float) -> str:
        return f"{max(-limit, min(limit, float(degrees) + rng.uniform(-0.5, 0.5))):.5f}"

    towns = folder / "geonames/cities500.zip"
    endings = [row[2][-3:].lower() for row in zipped_rows(towns, "\t") if row[2][-3:].isalpha()]
    with paths[0].open("w") as out:
        for row in zipped_rows(towns, "\t"):
            for copy in range(1, times):
                ending = rng.choice(endings)
                names = [",".join(splice(name, ending) for name in cell.split(",") if name) for cell in row[1:4]]
                position = [moved(row[4], 90), moved(row[5], 180)]
                people = str(int(row[14]) // rng.randint(2, 50))
                print(int(row[0]) + copy * 20_000_000, *names, *position, *row[6:14], people, *row[15:], sep="\t", file=out)
    with paths[1].open("w") as out:
        print("feature_id|feature_name|feature_class|state_name|county_name|prim_lat_dec|prim_long_dec", file=out)
        for row in zipped_rows(folder / "DomesticNames.zip", "|"):
            for copy in range(1, times):
                name = splice(row[1], rng.choice(endings))
                cells = [name, row[2], row[3], row[5], moved(row[15], 90), moved(row[16], 180)]
                out.write(f"{int(row[0]) + copy * 20_000_000}|{'|'.join(cells)}\n")
    return paths
