"""The ways in which people type a position, worked out without Terra's help."""

from functools import cache

from pyproj import Transformer

# Each is 8° high, from 80° S. The last is 12°.
LATITUDE_BANDS = "CDEFGHJKLMNPQRSTUVWXX"
MGRS_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"
MGRS_SQUARE_M = 100_000
TENTHS_OF_A_SECOND_PER_MINUTE = 600


@cache
def to_utm(zone: int, is_north: bool) -> Transformer:
    return Transformer.from_crs(4326, (32600 if is_north else 32700) + zone, always_xy=True)


def degrees_minutes_seconds(degrees: float, positive: str, negative: str) -> str:
    all_tenths = round(abs(degrees) * (60 * TENTHS_OF_A_SECOND_PER_MINUTE))
    minutes, tenths = divmod(all_tenths, TENTHS_OF_A_SECOND_PER_MINUTE)
    hemisphere = negative if degrees < 0 else positive
    return f"{minutes // 60}°{minutes % 60:02}'{tenths / 10:04.1f}\"{hemisphere}"


def mgrs_square(zone: int, easting: int, northing: int) -> str:
    """Zones take turns at three sets of eight column letters. Rows use twenty, and start five on in even zones."""
    column = (zone - 1) % 3 * 8 + easting // MGRS_SQUARE_M - 1
    row = northing // MGRS_SQUARE_M
    if zone % 2 == 0:
        row += 5
    return MGRS_LETTERS[column] + MGRS_LETTERS[row % 20]


def spellings(lon: float, lat: float) -> list[str]:
    """In decimal degrees, with minutes and seconds, in UTM and in MGRS."""
    zone = int(lon + 180) // 6 + 1
    band = LATITUDE_BANDS[int(lat + 80) // 8]
    easting, northing = map(int, to_utm(zone, is_north=lat >= 0).transform(lon, lat))
    square = mgrs_square(zone, easting, northing)
    return [
        f"{lat}, {lon}",
        f"{degrees_minutes_seconds(lat, 'N', 'S')} {degrees_minutes_seconds(lon, 'E', 'W')}",
        f"{zone}{band} {easting} {northing}",
        f"{zone}{band}{square}{easting % MGRS_SQUARE_M:05}{northing % MGRS_SQUARE_M:05}",
    ]
