"""Seeded queries for the gazetteer benchmark, in each form that people type, with their right answers.

A name means the most populous place of that name within its qualifiers, and a query is drawn again if that leaves a
tie. Half the towns are drawn from the cities, and half from all of them. A typo is drawn again only if it spells a real
name: it may still be closer to some other place, and that counts as a miss.
"""

import bisect
import random
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyproj import Geod

from places_coordinates import spellings
from places_data import Corpus, Place, key, plain

GEOD = Geod(ellps="WGS84")
MIN_CITY_POPULATION = 50_000
# A city this large is the right answer to its name wherever the map is.
MIN_GREAT_CITY_POPULATION = 500_001
# How far an answer may be from the right place. GeoNames and GNIS can put one town some kilometres apart.
MAX_TOWN_MISS_M = 10_000
MAX_FEATURE_MISS_M = 100
MAX_COORDINATE_MISS_M = 5
# The shortest name that is still recognisable, by its number of typos.
MIN_LETTERS_FOR_TYPOS = {1: 5, 2: 8}
SWAPS = {"Saint": "St", "St.": "Saint", "St": "Saint", "Sainte": "Ste", "Mount": "Mt.", "Mt.": "Mount", "Fort": "Ft"}
LEADING_WORD = re.compile(r"(Sainte?|St\.?|Mount|Mt\.|Fort)(?=[ -])")


@dataclass(frozen=True)
class Answer:
    #: None for coordinates, and where the source's spelling may give way to another source's.
    name: str | None
    lon: float
    lat: float
    within_m: float

    def is_met_by(self, feature: dict[str, Any]) -> bool:
        _, _, metres = GEOD.inv(self.lon, self.lat, *feature["geometry"]["coordinates"])
        if metres > self.within_m:
            return False
        return self.name is None or key(feature["properties"]["name"]) == key(self.name)


@dataclass(frozen=True)
class Query:
    parameters: dict[str, str]
    #: None where only the time is measured.
    answer: Answer | None = None
    path: str = "/api/places"


def ask(text: str, place: Place, **more: str) -> Query:
    is_town = place.feature_class == "Populated Place"
    within_m = MAX_TOWN_MISS_M if is_town else MAX_FEATURE_MISS_M
    return Query({"q": text, **more}, Answer(place.name, place.lon, place.lat, within_m))


class Sampler:
    """Each form returns None to be drawn again."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.corpus = corpus
        self.rng = random.Random(seed)
        self.cities = [town for town in corpus.towns if town.population >= MIN_CITY_POPULATION]
        self.us_towns = [town for town in corpus.towns if town.country == "US"]
        self.accented = [town for town in corpus.towns if not town.name.isascii()]
        self.abbreviable = [town for town in corpus.towns if LEADING_WORD.match(town.name)]
        self.in_order = sorted(corpus.towns, key=lambda town: town.key)
        self.by_alternate: dict[str, list[Place]] = defaultdict(list)
        for town in corpus.towns:
            for name in town.alternates.split(","):
                self.by_alternate[name.lower()].append(town)

    def sample(self, each: int) -> dict[str, list[Query]]:
        forms: dict[str, Callable[[], Query | None]] = {
            "name": lambda: self.named(self.town(), str),
            "case and punctuation": lambda: self.named(self.town(), self.rng.choice([plain, str.upper])),
            "without accents": lambda: self.named(self.rng.choice(self.accented), plain),
            "prefix": self.prefix,
            "other script": partial(self.alternate, is_latin=False),
            "other language": partial(self.alternate, is_latin=True),
            "one typo": partial(self.misspelled, 1),
            "two typos": partial(self.misspelled, 2),
            "St, Mt, Ft": lambda: self.named(self.rng.choice(self.abbreviable), self.swap_abbreviation),
            "town, ST": lambda: self.in_region(self.rng.choice(self.us_towns), "{name}, {code}"),
            "town ST": lambda: self.in_region(self.rng.choice(self.us_towns), "{name} {code}"),
            "town state": lambda: self.in_region(self.rng.choice(self.us_towns), "{name} {region}", str.lower),
            "town, region": lambda: self.in_region(self.town(), "{name}, {region}"),
            "town, country": partial(self.in_country, by_code=False),
            "town, CC": partial(self.in_country, by_code=True),
            "typo, ST": self.misspelled_in_state,
            "feature, ST": lambda: self.in_region(self.rng.choice(self.corpus.features), "{name}, {code}"),
            "feature": lambda: self.named(self.rng.choice(self.corpus.features), str),
            "name, county": self.in_county,
            "near": self.near,
            "coordinates": self.coordinates,
            "one letter": lambda: self.unjudged(self.rng.choice(string.ascii_lowercase)),
            "keystroke": self.keystroke,
            "nonsense": self.nonsense,
            "filtered": self.filtered,
            "nearest": self.nearest,
        }
        return {name: [self.draw(form) for _ in range(each)] for name, form in forms.items()}

    @staticmethod
    def draw(form: Callable[[], Query | None]) -> Query:
        while (query := form()) is None:
            pass
        return query

    def town(self) -> Place:
        return self.rng.choice(self.rng.choice([self.cities, self.corpus.towns]))

    def is_meant(self, place: Place, within: Callable[[Place], bool] = lambda _: True) -> bool:
        rivals = (other for other in self.corpus.by_key[place.key] if other is not place and within(other))
        return all(other.population < place.population for other in rivals)

    def named(self, place: Place, typed: Callable[[str], str]) -> Query | None:
        return ask(typed(place.name), place) if self.is_meant(place) else None

    @staticmethod
    def swap_abbreviation(name: str) -> str:
        return LEADING_WORD.sub(lambda word: SWAPS[word[0]], name, count=1)

    def prefix(self) -> Query | None:
        town = self.town()
        text = town.name[: self.rng.randint(4, max(4, len(town.name) - 1))]
        start = key(text)
        first = bisect.bisect_left(self.in_order, start, key=lambda town: town.key)
        last = bisect.bisect_left(self.in_order, start + "\uffff", key=lambda town: town.key)
        rivals = (other for other in self.in_order[first:last] if other is not town)
        is_meant = start not in self.corpus.by_key and all(other.population < town.population for other in rivals)
        return ask(text, town) if is_meant else None

    def alternate(self, is_latin: bool) -> Query | None:
        town = self.town()
        name = self.rng.choice(town.alternates.split(","))
        if len(name) < 2 or key(name) in self.corpus.by_key:
            return None
        if unicodedata.name(name[0], "").startswith("LATIN") != is_latin:
            return None
        is_meant = all(other is town or other.population < town.population for other in self.by_alternate[name.lower()])
        return ask(name, town) if is_meant else None

    def with_typos(self, name: str, typos: int) -> str | None:
        text = plain(name)
        if len(text) < MIN_LETTERS_FOR_TYPOS[typos] or not text.isascii():
            return None
        for _ in range(typos):
            at = self.rng.randrange(len(text) - 1)
            letter = self.rng.choice(string.ascii_lowercase)
            here = text[at]
            after = text[at + 1]
            # A letter is dropped, replaced, inserted, or swapped with the next.
            mistyped = self.rng.choice([after, letter + after, letter + here + after, after + here])
            text = text[:at] + mistyped + text[at + 2 :]
        return None if key(text) in self.corpus.by_key else text

    def misspelled(self, typos: int) -> Query | None:
        town = self.town()
        text = self.with_typos(town.name, typos)
        return ask(text, town) if text and self.is_meant(town) else None

    def misspelled_in_state(self) -> Query | None:
        town = self.rng.choice(self.us_towns)
        text = self.with_typos(town.name, 1)
        return self.in_region(town, text + ", {code}") if text else None

    def in_region(self, place: Place, pattern: str, typed: Callable[[str], str] = str) -> Query | None:
        region = self.corpus.regions.get(f"{place.country}.{place.region}")
        if not region or not self.is_meant(
            place, lambda other: (other.country, other.region) == (place.country, place.region)
        ):
            return None
        return ask(typed(pattern.format(name=place.name, code=place.region, region=region)), place)

    def in_country(self, by_code: bool) -> Query | None:
        town = self.town()
        # Where the code is also a state's, a namesake in that state is as good an answer.
        is_meant = self.is_meant(town, lambda other: other.country == town.country)
        has_namesake_in_state = any(other.region == town.country for other in self.corpus.by_key[town.key])
        if not is_meant or (by_code and has_namesake_in_state):
            return None
        country = town.country if by_code else self.corpus.countries.get(town.country)
        return ask(f"{town.name}, {country}", town) if country else None

    def in_county(self) -> Query | None:
        place = self.rng.choice(self.corpus.features)
        has_counties = place.region not in ("", "AK", "CT", "DC", "LA") and "(" not in place.county
        if not has_counties or not self.is_meant(place, lambda other: other.county == place.county):
            return None
        pattern = self.rng.choice(["{0}, {1} County", "{0}, {1} County, {2}", "{0}, {1}, {2}", "{0} {1} county"])
        return ask(pattern.format(place.name, place.county, place.region), place)

    def near(self) -> Query | None:
        """A name with namesakes, none of them close or a great city, typed with the map a kilometre or two away."""
        place = self.rng.choice(self.rng.choice([self.corpus.towns, self.corpus.features]))
        rivals = [other for other in self.corpus.by_key[place.key] if other is not place]
        is_close = any(abs(other.lat - place.lat) < 1 and abs(other.lon - place.lon) < 1 for other in rivals)
        if not rivals or is_close or any(other.population >= MIN_GREAT_CITY_POPULATION for other in rivals):
            return None
        return ask(place.name, place, near=f"{place.lon},{place.lat + self.rng.uniform(-0.02, 0.02)}")

    def coordinates(self) -> Query | None:
        town = self.town()
        text = self.rng.choice(spellings(town.lon, town.lat))
        return Query({"q": text}, Answer(None, town.lon, town.lat, MAX_COORDINATE_MISS_M))

    def unjudged(self, text: str) -> Query:
        """Half of these come from a map, which sends its centre."""
        centre = self.town()
        return Query({"q": text} | self.rng.choice([{}, {"near": f"{centre.lon},{centre.lat}"}]))

    def nonsense(self) -> Query:
        letters = self.rng.choices("etaoinshrdlu ", k=self.rng.randint(5, 20))
        return self.unjudged("".join(letters) + "x")

    def keystroke(self) -> Query:
        place = self.rng.choice([self.town(), self.rng.choice(self.corpus.features)])
        text = f"{place.name}, {self.corpus.regions.get(f'{place.country}.{place.region}', '')}"
        return self.unjudged(text[: self.rng.randint(1, len(text))])

    def filtered(self) -> Query:
        town = self.town()
        box = f"{max(town.lon - 0.2, -180)},{town.lat - 0.1},{min(town.lon + 0.2, 180)},{town.lat + 0.1}"
        letter = self.rng.choice(string.ascii_lowercase)
        filters = [{"bbox": box}, {"kind": "glacier"}, {"imagery": "true"}]
        return Query(self.rng.choice([*({"q": letter} | each for each in filters), {"bbox": box, "limit": "50"}]))

    def nearest(self) -> Query:
        town = self.town()
        lon, lat = self.rng.choice(
            [(town.lon, town.lat + 0.03), (self.rng.uniform(-180, 180), self.rng.uniform(-90, 90))]
        )
        return Query({"lon": str(lon), "lat": str(lat)}, path="/api/places/nearest")
