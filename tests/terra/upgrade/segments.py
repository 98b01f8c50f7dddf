"""Reads a mirror's tiles as docs/format.md describes them, with none of Terra's code."""

import hashlib
import json
import sqlite3
from contextlib import closing

SQUARE_TILES = 16
HASH_DIGITS = 32
DIGEST_BYTES = 8


def rows(database, query):
    with closing(sqlite3.connect(f"file:{database}?immutable=1", uri=True)) as connection:
        return connection.execute(query).fetchall()


def catalog_entries(mirror, node):
    for key, value, child in rows(mirror / f"catalog/{node}.sqlite", "SELECT key, value, child FROM catalog"):
        if child:
            yield from catalog_entries(mirror, child)
        else:
            yield key, value


def digest(parts):
    """Over the number, length and bytes of each part that is present. `digest` in fixture.rs is the same."""
    sha256 = hashlib.sha256()
    for number, part in enumerate(parts):
        if part is not None:
            sha256.update(f"{number} {len(part)} ".encode() + part)
    return sha256.digest()[:DIGEST_BYTES].hex()


def tile_digests(mirror):
    """By layer and key, as in `photo@2021 10/12N/2100/22548`."""
    first_line = (mirror / "head").read_text().splitlines()[0]
    commit_hash = json.loads(first_line[HASH_DIGITS:])["commit"].split("-")[1]
    root = json.loads((mirror / f"commits/{commit_hash}.json").read_text())["catalog"]
    digests = {}
    for key, value in catalog_entries(mirror, root):
        if not key.startswith("square/"):
            continue
        _, theme, vintage, scale, zone, square_x, square_y = key.split("/")
        name = json.loads(value)["segment"]
        segment = mirror / f"segments/{name[0]}/{name}.sqlite"
        for slot, *parts in rows(segment, "SELECT slot, jpeg, mask, native, heights, reduced FROM tiles"):
            x = int(square_x) * SQUARE_TILES + slot % SQUARE_TILES
            y = int(square_y) * SQUARE_TILES + slot // SQUARE_TILES
            digests[f"{theme}@{vintage} {scale}/{zone}/{x}/{y}"] = digest(parts)
    return digests
