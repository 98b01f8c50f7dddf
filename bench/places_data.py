"""The GeoNames and GNIS rows that give the gazetteer benchmark its right answers, read without Terra's help."""

import io
import random
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

# The fraction of queries whose first answer must be the right one.
MIN_ACCURACY = 0.97
# Above every real id, so that each copy of a row gets a new one.
ID_STEP = 20_000_000
LONG_FORMS = {"st": "saint", "ste": "sainte", "mt": "mount", "ft": "fort"}
NOT_A_WORD = re.compile(r"[\W_]+")
MARKS = re.compile("[\u0300-\u036f'’‘ʻ`]")


class GeoNames(IntEnum):
    """Columns of cities500.zip."""

    ID = 0
    NAME = 1
    ASCII_NAME = 2
    ALTERNATE_NAMES = 3
    LAT = 4
    LON = 5
    FEATURE_CODE = 7
    COUNTRY = 8
    REGION = 10
    POPULATION = 14


class Gnis(IntEnum):
    """Columns of DomesticNames.zip."""

    ID = 0
    NAME = 1
    FEATURE_CLASS = 2
    STATE = 3
    COUNTY = 5
    LAT = 15
    LON = 16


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


def town_of(row: list[str]) -> Place:
    return Place(
        name=row[GeoNames.NAME],
        key=key(row[GeoNames.NAME]),
        lon=float(row[GeoNames.LON]),
        lat=float(row[GeoNames.LAT]),
        population=int(row[GeoNames.POPULATION]),
        country=row[GeoNames.COUNTRY],
        region=row[GeoNames.REGION],
        county="",
        feature_class=row[GeoNames.FEATURE_CODE],
        alternates=row[GeoNames.ALTERNATE_NAMES],
    )


def feature_of(row: list[str], state_codes: dict[str, str]) -> Place:
    return Place(
        name=row[Gnis.NAME],
        key=key(row[Gnis.NAME]),
        lon=float(row[Gnis.LON]),
        lat=float(row[Gnis.LAT]),
        population=0,
        country="US",
        region=state_codes.get(row[Gnis.STATE], ""),
        county=row[Gnis.COUNTY],
        feature_class=row[Gnis.FEATURE_CLASS],
    )


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.countries = code_names(folder / "geonames/countryInfo.txt", column=4)
        self.regions = code_names(folder / "geonames/admin1CodesASCII.txt", column=1)
        states = {name: code.removeprefix("US.") for code, name in self.regions.items() if code.startswith("US.")}
        self.towns = [town_of(row) for row in zipped_rows(folder / "geonames/cities500.zip", "\t")]
        self.features = [feature_of(row, states) for row in zipped_rows(folder / "DomesticNames.zip", "|")]
        self.by_key: dict[str, list[Place]] = defaultdict(list)
        for place in self.towns + self.features:
            self.by_key[place.key].append(place)


def write_grown(folder: Path, scratch: Path, times: int, seed: int) -> list[Path]:
    """Files of further rows that bring the total to `times` the real ones. Their names are spliced from real ones."""
    if times == 1:
        return []
    rng = random.Random(seed)

    def splice(name: str, ending: str) -> str:
        first, space, rest = name.partition(" ")
        return first[: max(3, len(first) * 2 // 3)] + ending + space + rest

    def moved(degrees: str, limit: float) -> str:
        return f"{max(-limit, min(limit, float(degrees) + rng.uniform(-0.5, 0.5))):.5f}"

    towns = folder / "geonames/cities500.zip"
    last_letters = (row[GeoNames.ASCII_NAME][-3:] for row in zipped_rows(towns, "\t"))
    endings = [letters.lower() for letters in last_letters if letters.isalpha()]

    grown_towns = scratch / "grown-geonames.txt"
    with grown_towns.open("w") as out:
        for row in zipped_rows(towns, "\t"):
            for copy in range(1, times):
                ending = rng.choice(endings)
                cells = row.copy()
                cells[GeoNames.ID] = str(int(row[GeoNames.ID]) + copy * ID_STEP)
                for column in (GeoNames.NAME, GeoNames.ASCII_NAME, GeoNames.ALTERNATE_NAMES):
                    cells[column] = ",".join(splice(name, ending) for name in row[column].split(",") if name)
                cells[GeoNames.LAT] = moved(row[GeoNames.LAT], 90)
                cells[GeoNames.LON] = moved(row[GeoNames.LON], 180)
                cells[GeoNames.POPULATION] = str(int(row[GeoNames.POPULATION]) // rng.randint(2, 50))
                out.write("\t".join(cells) + "\n")

    grown_features = scratch / "grown-gnis.txt"
    with grown_features.open("w") as out:
        out.write("feature_id|feature_name|feature_class|state_name|county_name|prim_lat_dec|prim_long_dec\n")
        for row in zipped_rows(folder / "DomesticNames.zip", "|"):
            for copy in range(1, times):
                cells = [
                    str(int(row[Gnis.ID]) + copy * ID_STEP),
                    splice(row[Gnis.NAME], rng.choice(endings)),
                    row[Gnis.FEATURE_CLASS],
                    row[Gnis.STATE],
                    row[Gnis.COUNTY],
                    moved(row[Gnis.LAT], 90),
                    moved(row[Gnis.LON], 180),
                ]
                out.write("|".join(cells) + "\n")
    return [grown_towns, grown_features]
