"""Generates a county's parcels: towns of small lots on winding streets, among farms.

Each parcel has a number, an address and an owner, as in an assessor's file. Neighbours share their edges.
"""

import itertools
import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Position = tuple[float, float]

ORIGIN = (-93.9, 44.6)
METRES_PER_DEGREE = 111_320
# The land is divided into squares of this side. Each is part of a town, or farms.
SECTION_M = 800
STREET_M = 14
# On average, so that the county comes out square.
PARCELS_PER_SECTION = 200
NAME_STARTS = ["Oak", "Elm", "Pine", "Mill", "Stone", "Fox", "Bear", "Maple", "Birch", "Ash", "Deer", "Fair", "Green"]
NAME_ENDS = ["wood", "field", "ton", "dale", "hurst", "brook", "crest", "view", "mont", " Lake", " Ridge", " Park"]
COMMON_NAMES = ["Main", "Washington", "Lincoln", "St Anne", "Mt Hope", "1st", "2nd", "3rd", "4th", "5th", "21st"]
STREET_TYPES = ["St", "Ave", "Rd", "Dr", "Ln", "Ct", "Blvd"]
DIRECTIONS = ["", "", "N ", "S ", "E ", "W "]


@dataclass(frozen=True)
class Parcel:
    number: str
    address: str
    ring: list[Position]

    def feature(self, rng: random.Random) -> str:
        owner = f"{rng.choice(NAME_STARTS)}son, {rng.choice('ABCDEFGHJKLM')}"
        properties = {"PIN": self.number, "ADDRESS": self.address, "OWNER": owner, "VALUE": rng.randrange(10**6)}
        geometry = {"type": "Polygon", "coordinates": [[*self.ring, self.ring[0]]]}
        return json.dumps({"type": "Feature", "properties": properties, "geometry": geometry}, separators=(",", ":"))


def in_degrees(east_m: float, north_m: float) -> Position:
    """Bends the grid, so that streets wind and no edge runs due north."""
    bent_east = east_m + 60 * math.sin(north_m / 310) + 0.1 * north_m
    bent_north = north_m + 45 * math.sin(east_m / 170) - 0.1 * east_m
    lon = ORIGIN[0] + bent_east / METRES_PER_DEGREE / math.cos(math.radians(ORIGIN[1]))
    return round(lon, 7), round(ORIGIN[1] + bent_north / METRES_PER_DEGREE, 7)


def street_name(rng: random.Random) -> str:
    name = rng.choice(COMMON_NAMES) if rng.random() < 0.2 else rng.choice(NAME_STARTS) + rng.choice(NAME_ENDS)
    return f"{rng.choice(DIRECTIONS)}{name} {rng.choice(STREET_TYPES)}"


def section(column: int, row: int, number: int, rng: random.Random) -> Iterator[Parcel]:
    is_town = math.sin(column / 3.1) + math.sin(row / 2.3) + rng.uniform(-0.5, 0.5) > 0.3
    lots_across, rows_of_lots = (rng.randint(22, 40), 16) if is_town else (rng.randint(2, 6), 4)
    width = (SECTION_M - STREET_M) / lots_across
    depth = SECTION_M / rows_of_lots
    for lot_row in range(rows_of_lots):
        street = street_name(rng)
        first_house = rng.randrange(1, 200) * 100
        # Rows stand back to back, with a street in front of each.
        back = row * SECTION_M + (lot_row // 2 * 2 + 1) * depth
        front = back + (depth - STREET_M / 2) * (1 if lot_row % 2 else -1)
        for lot in range(lots_across):
            west = column * SECTION_M + lot * width
            steps = rng.choice([1, 1, 2, 4, 12])
            frontage = [(west + width * step / steps, front) for step in range(steps + 1)]
            corners = [*frontage, (west + width, back), (west, back)]
            pin = f"{number // 1000 + 10}-{number % 1000:03}-{lot_row:02}{lot:02}"
            yield Parcel(pin, f"{first_house + 2 * lot + lot_row % 2} {street}", [in_degrees(*at) for at in corners])


def parcels(count: int, seed: int) -> Iterator[Parcel]:
    rng = random.Random(seed)
    across = math.ceil(math.sqrt(count / PARCELS_PER_SECTION))
    sections = (section(number % across, number // across, number, rng) for number in itertools.count())
    return itertools.islice(itertools.chain.from_iterable(sections), count)


def write(folder: Path, count: int, seed: int, sample_size: int) -> list[Parcel]:
    """Writes them as `parcels.geojson`, and a feature to a line as `parcels.geojsonl`. Returns a sample."""
    rng = random.Random(seed)
    sampled = set(rng.sample(range(count), min(sample_size, count)))
    sample = []
    with (folder / "parcels.geojson").open("w") as collection, (folder / "parcels.geojsonl").open("w") as lines:
        collection.write('{"type":"FeatureCollection","features":[\n')
        for index, parcel in enumerate(parcels(count, seed)):
            feature = parcel.feature(rng)
            collection.write(feature + (",\n" if index < count - 1 else "\n]}\n"))
            lines.write(feature + "\n")
            if index in sampled:
                sample.append(parcel)
    return sample


def write_island(path: Path, vertices: int, seed: int) -> list[Position]:
    """Writes one polygon with a coast that is ragged at every scale. Returns its ring."""
    rng = random.Random(seed)
    waves = [(3 * 2**octave + 1, rng.uniform(0, math.tau), 0.1 / 2**octave) for octave in range(16)]
    ring = []
    for step in range(vertices):
        angle = math.tau * step / vertices
        radius_m = 30_000 * (1 + sum(size * math.sin(count * angle + phase) for count, phase, size in waves))
        ring.append(in_degrees(radius_m * math.cos(angle), radius_m * math.sin(angle)))
    geometry = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
    path.write_text(json.dumps({"type": "Feature", "properties": {}, "geometry": geometry}))
    return ring
