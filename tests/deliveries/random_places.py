"""Coordinate systems that deliveries come in, and random places in them."""

import math
from dataclasses import dataclass

from rasters import Place, system

METRES_PER_DEGREE = 111_000


@dataclass(frozen=True)
class Site:
    name: str
    crs: str
    longitude: float
    latitude: float
    # Its datum is one of several realisations of a national one.
    is_realisation: bool = False


SITES = [
    Site("UTM north", "EPSG:32612", -111.9, 40.7),
    Site("UTM south", "EPSG:32735", 28.2, -25.8),
    Site("UTM on the equator", "EPSG:32636", 32.5, 0.03),
    Site("UTM beyond its zone", "EPSG:32610", -119.6, 38.0),
    Site("degrees", "EPSG:4326", 11.3, 47.2),
    Site("degrees south", "EPSG:4326", -70.6, -33.4),
    Site("degrees in the far north", "EPSG:4326", 18.9, 69.6),
    Site("Web Mercator", "EPSG:3857", -87.7, 41.9),
    Site("NAD83 degrees", "EPSG:4269", -93.2, 44.9, True),
    Site("NAD83 UTM", "EPSG:26915", -93.2, 44.9, True),
    Site("NAD83(2011) UTM", "EPSG:6346", -80.8, 35.2, True),
    Site("Lambert in US feet", "EPSG:2264", -78.6, 35.8, True),
    Site("Lambert in international feet", "EPSG:2913", -122.7, 45.4, True),
    Site("transverse Mercator in US feet", "EPSG:6455", -88.2, 41.8, True),
    Site("Albers", "EPSG:5070", -98.5, 39.1, True),
    Site("Hotine", "EPSG:3078", -84.5, 42.7, True),
    Site("NAD83(CSRS) MTM", "EPSG:2950", -73.6, 45.5, True),
    Site("GDA94", "EPSG:28355", 145.1, -37.7, True),
    Site("GDA2020", "EPSG:7856", 151.0, -33.8, True),
    Site("NAD27 UTM", "EPSG:26713", -105.0, 39.7),
    Site("NAD27 State Plane", "EPSG:26742", -121.7, 38.6),
    Site("NAD27 degrees", "EPSG:4267", -86.2, 39.8),
    Site("ETRS89 UTM", "EPSG:25832", 9.9, 51.5),
    Site("Europe equal-area", "EPSG:3035", 14.4, 50.1),
    Site("British grid", "EPSG:27700", -1.5, 52.4),
    Site("Lambert-93", "EPSG:2154", 2.4, 47.1),
    Site("Paris meridian in grads", "EPSG:27572", 2.4, 47.1),
    Site("Swiss", "EPSG:2056", 7.5, 46.9),
    Site("Dutch stereographic", "EPSG:28992", 5.1, 52.1),
    Site("Gauss-Kruger, northing first", "EPSG:31467", 9.2, 48.8),
    Site("Swedish, northing first", "EPSG:3006", 16.5, 59.6),
    Site("Krovak", "EPSG:5514", 15.6, 49.4),
    Site("New Zealand", "EPSG:2193", 175.3, -37.8),
    Site("polar stereographic", "EPSG:3413", -50.7, 67.0),
    Site("custom transverse Mercator", "+proj=tmerc +lat_0=46 +lon_0=8.3 +k=1.0001 +x_0=2e5 +datum=WGS84", 8.4, 46.5),
    Site(
        "custom Lambert in feet",
        "+proj=lcc +lat_1=44 +lat_0=44 +lon_0=-121 +k_0=1.00012 +x_0=80000 +y_0=130000 +datum=NAD83 +units=ft",
        -121.3,
        44.1,
        True,
    ),
    Site("custom Albers", "+proj=aea +lat_1=-18 +lat_2=-32 +lon_0=24 +datum=WGS84", 25.0, -26.0),
    Site("custom Cassini", "+proj=cass +lat_0=10.4 +lon_0=-61.3 +x_0=86501 +y_0=65379 +datum=WGS84", -61.2, 10.5),
    Site("three-parameter shift", "+proj=utm +zone=37 +south +ellps=clrk80 +towgs84=-160,-6,-302", 36.8, -1.3),
    Site(
        "seven-parameter shift",
        "+proj=tmerc +lon_0=12 +x_0=4500000 +ellps=bessel +towgs84=598.1,73.7,418.2,0.202,0.045,-2.455,6.7",
        11.6,
        48.2,
    ),
]


def random_place(dice, site, can_turn):
    """A place within a kilometre or so of the site, and a word for the shape of its pixels."""
    crs = system(site.crs)
    pixel_m = dice.choice([0.05, 0.15, 0.3, 0.5, 0.6, 1, 1, 2, 3.7, 10, 30])
    width = pixel_m / (METRES_PER_DEGREE if crs.IsGeographic() else crs.GetLinearUnits())
    longitude = site.longitude + dice.uniform(-0.01, 0.01)
    latitude = site.latitude + dice.uniform(-0.01, 0.01)
    left, top = Place.near(site.crs, longitude, latitude).point(0, 0)
    shape = dice.choice(["north-up"] * 5 + ["oblong", "rotated", "rotated", "south-up"]) if can_turn else "north-up"
    height = width * {"oblong": 1.4, "south-up": -1}.get(shape, 1)
    angle = dice.uniform(-math.pi, math.pi) if shape == "rotated" else 0
    cosine = math.cos(angle)
    sine = math.sin(angle)
    return Place(site.crs, (left, width * cosine, height * sine, top, width * sine, -height * cosine)), shape
