"""Seeded queries for the gazetteer benchmark, in each form that people type, with their right answers.

A name means the most populous place of that name within its qualifiers, and a query is drawn again if that leaves a tie.
Half the towns are drawn from those of 50,000 people or more, and half from all of them. A typo is drawn again only if it
spells a real name: it may still be closer to some other place, and that counts as a miss.
"""

import bisect
import random
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from pyproj import Geod, Transformer

from places_data import Corpus, Place, key, plain

GEOD = Geod(ellps="WGS84")
SWAPS = {"Saint": "St", "St.": "Saint", "St": "Saint", "Sainte": "Ste", "Mount": "Mt.", "Mt.": "Mount", "Fort": "Ft"}
LEADING_WORD = re.compile(r"(Sainte?|St\.?|Mount|Mt\.|Fort)(?=[ -])")


@dataclass(frozen=True)
class Answer:
    #: None for coordinates, and where the source's spelling may give way to another source's.
    name: str | None
    lon: float
    lat: float
    within_m: float

    def is_met_by(self, feature: Any) -> bool:
        metres = GEOD.inv(self.lon, self.lat, *feature["geometry"]["coordinates"])[2]
        return bool(metres <= self.within_m) and (self.name is None or key(feature["properties"]["name"]) == key(self.name))


@dataclass(frozen=True)
class Query:
    parameters: dict[str, str]
    #: None where only the time is measured.
    answer: Answer | None = None
    path: str = "/api/places"


def ask(text: str, place: Place, **more: str) -> Query:
    # GeoNames and GNIS can put one town some kilometres apart.
    is_town = place.feature_class == "Populated Place"
    return Query({"q": text, **more}, Answer(place.name, place.lon, place.lat, 10_000 if is_town else 100))


@cache
def to_utm(epsg: int) -> Transformer:
    return Transformer.from_crs(4326, epsg, always_xy=True)


class Sampler:
    """Each form returns None to be drawn again."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self.corpus = corpus
        self.rng = random.Random(seed)
        self.cities = [town for town in corpus.towns if town.population >= 50_000]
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
            "nonsense": lambda: self.unjudged("".join(self.rng.choices("etaoinshrdlu ", k=self.rng.randint(5, 20))) + "x"),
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
        first, last = (bisect.bisect_left(self.in_order, edge, key=lambda town: town.key) for edge in (start, start + "\uffff"))
        rivals = (other for other in self.in_order[first:last] if other is not town)
        is_meant = start not in self.corpus.by_key and all(other.population < town.population for other in rivals)
        return ask(text, town) if is_meant else None

    def alternate(self, is_latin: bool) -> Query | None:
        town = self.town()
        name = self.rng.choice(town.alternates.split(","))
        if len(name) < 2 or unicodedata.name(name[0], "").startswith("LATIN") != is_latin or key(name) in self.corpus.by_key:
            return None
        is_meant = all(other is town or other.population < town.population for other in self.by_alternate[name.lower()])
        return ask(name, town) if is_meant else None

    def with_typos(self, name: str, typos: int) -> str | None:
        text = plain(name)
        if len(text) < 3 + 2 * typos + (typos > 1) or not text.isascii():
            return None
        for _ in range(typos):
            at, letter = self.rng.randrange(len(text) - 1), self.rng.choice(string.ascii_lowercase)
            here, after = text[at], text[at + 1]
            text = text[:at] + self.rng.choice([after, letter + after, letter + here + after, after + here]) + text[at + 2 :]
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
        if not region or not self.is_meant(place, lambda other: (other.country, other.region) == (place.country, place.region)):
            return None
        return ask(typed(pattern.format(name=place.name, code=place.region, region=region)), place)

    def in_country(self, by_code: bool) -> Query | None:
        town = self.town()
        # Where the code is also a state's, a namesake in that state is as good an answer.
        is_meant = self.is_meant(town, lambda other: other.country == town.country)
        if not is_meant or by_code and any(other.region == town.country for other in self.corpus.by_key[town.key]):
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
        if not rivals or is_close or any(other.population > 500_000 for other in rivals):
            return None
        return ask(place.name, place, near=f"{place.lon},{place.lat + self.rng.uniform(-0.02, 0.02)}")

    def coordinates(self) -> Query | None:
        town = self.town()
        lon, lat = town.lon, town.lat
        zone, band = int(lon + 180) // 6 + 1, "CDEFGHJKLMNPQRSTUVWXX"[int(lat + 80) // 8]
        east, north = (int(metres) for metres in to_utm((32600 if lat >= 0 else 32700) + zone).transform(lon, lat))
        letters = "ABCDEFGHJKLMNPQRSTUVWXYZ"
        square = letters[(zone - 1) % 3 * 8 + east // 100_000 - 1] + letters[(north // 100_000 + 5 * (zone % 2 == 0)) % 20]

        def dms(degrees: float, sides: str) -> str:
            minutes, tenths = divmod(round(abs(degrees) * 36_000), 600)
            return f"{minutes // 60}°{minutes % 60:02}'{tenths / 10:04.1f}\"{sides[degrees < 0]}"

        texts = [
            f"{lat}, {lon}",
            f"{dms(lat, 'NS')} {dms(lon, 'EW')}",
            f"{zone}{band} {east} {north}",
            f"{zone}{band}{square}{east % 100_000:05}{north % 100_000:05}",
        ]
        return Query({"q": self.rng.choice(texts)}, Answer(None, lon, lat, 5))

    def unjudged(self, text: str) -> Query:
        """Half of these come from a map, which sends its centre."""
        centre = self.town()
        return Query({"q": text} | self.rng.choice([{}, {"near": f"{centre.lon},{centre.lat}"}]))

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
        lon, lat = self.rng.choice([(town.lon, town.lat + 0.03), (self.rng.uniform(-180, 180), self.rng.uniform(-90, 90))])
        return Query({"lon": str(lon), "lat": str(lat)}, path="/api/places/nearest")
