"""A raster in memory with its place on the earth, and ways to write one as other programs do."""

import zipfile
from dataclasses import dataclass, replace

import numpy as np
from osgeo import gdal, gdal_array, osr
from PIL import Image, TiffImagePlugin, TiffTags

gdal.UseExceptions()
osr.UseExceptions()
gdal.PushErrorHandler("CPLQuietErrorHandler")

FOOT_M = 0.3048
US_FOOT_M = 1200 / 3937


def system(definition):
    """A coordinate system whose first coordinate is the one that files give first."""
    crs = osr.SpatialReference()
    crs.SetFromUserInput(definition)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def esri_wkt(definition):
    return system(definition).ExportToWkt(["FORMAT=WKT1_ESRI"])


@dataclass(frozen=True)
class Place:
    crs: str
    geotransform: tuple

    @staticmethod
    def at(crs, left, top, pixel=1.0):
        return Place(crs, (left, pixel, 0, top, 0, -pixel))

    @staticmethod
    def near(crs, longitude, latitude, pixel=1.0):
        """North up, with its first corner at a point of WGS 84."""
        left, top, _ = osr.CoordinateTransformation(system("EPSG:4326"), system(crs)).TransformPoint(
            longitude, latitude
        )
        return Place.at(crs, left, top, pixel)

    def point(self, column, row):
        left, x_by_column, x_by_row, top, y_by_column, y_by_row = self.geotransform
        return left + column * x_by_column + row * x_by_row, top + column * y_by_column + row * y_by_row

    def moved(self, columns, rows):
        left, top = self.point(columns, rows)
        return Place(self.crs, (left, *self.geotransform[1:3], top, *self.geotransform[4:]))

    def labelled(self, crs):
        """The same numbers, said to be in another system."""
        return Place(crs, self.geotransform)

    def world_file(self):
        _, x_by_column, x_by_row, _, y_by_column, y_by_row = self.geotransform
        terms = [x_by_column, y_by_column, x_by_row, y_by_row, *self.point(0.5, 0.5)]
        return "".join(f"{term:.14f}\n" for term in terms)


# Farmland in California, where a delivery lies unless its place matters.
DAVIS = Place.at("EPSG:32610", 608_000, 4_268_000)


@dataclass(frozen=True)
class Raster:
    pixels: np.ndarray
    place: Place = DAVIS
    # True where there is data. None means everywhere.
    valid: np.ndarray | None = None

    @property
    def shape(self):
        return self.pixels.shape[1:]

    @property
    def mask(self):
        return np.ones(self.shape, bool) if self.valid is None else self.valid

    def holding(self, pixels):
        return replace(self, pixels=pixels)

    def labelled(self, crs):
        return replace(self, place=self.place.labelled(crs))

    def filled(self, value):
        return self.holding(np.where(self.mask, self.pixels, value))

    def with_alpha(self, opaque=255):
        return self.holding(np.concatenate([self.pixels, self.mask[None] * opaque]))

    def tiles(self, down, across):
        """Its equal parts, row by row."""
        height = self.shape[0] // down
        width = self.shape[1] // across
        for top in range(0, self.shape[0], height):
            for left in range(0, self.shape[1], width):
                window = np.s_[..., top : top + height, left : left + width]
                yield Raster(self.pixels[window], self.place.moved(left, top), self.mask[window])


def in_memory(raster, dtype="u1", *, nodata=None, unit=None, names=(), colours=(), tags=None):
    """A GDAL dataset. `names` are the bands' descriptions, and `colours` their colour interpretations."""
    pixels = raster.pixels.round() if np.dtype(dtype).kind in "iu" else raster.pixels
    data_type = gdal_array.NumericTypeCodeToGDALTypeCode(np.dtype(dtype))
    dataset = gdal.GetDriverByName("MEM").Create("", raster.shape[1], raster.shape[0], len(pixels), data_type)
    if raster.place:
        dataset.SetGeoTransform(raster.place.geotransform)
    if raster.place and raster.place.crs:
        dataset.SetSpatialRef(system(raster.place.crs))
    dataset.SetMetadata(tags or {})
    for number, values in enumerate(pixels, 1):
        band = dataset.GetRasterBand(number)
        band.WriteArray(values.astype(dtype))
        if nodata is not None:
            band.SetNoDataValue(nodata)
        if unit:
            band.SetUnitType(unit)
    for number, name in enumerate(names, 1):
        dataset.GetRasterBand(number).SetDescription(name)
    for number, colour in enumerate(colours, 1):
        dataset.GetRasterBand(number).SetColorInterpretation(gdal.GetColorInterpretationByName(colour))
    return dataset


def save(path, dataset, driver="GTiff", options=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    gdal.GetDriverByName(driver).CreateCopy(str(path), dataset, strict=0, options=list(options)).Close()
    return path


def write(path, raster, dtype="u1", *, driver="GTiff", options=(), **metadata):
    return save(path, in_memory(raster, dtype, **metadata), driver, options)


def as_image(raster, dtype="u1"):
    pixels = raster.pixels.astype(dtype)
    return Image.fromarray(pixels[0] if len(pixels) == 1 else pixels.transpose(1, 2, 0))


def write_plain(path, raster, **options):
    """A picture that says nothing of its place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    as_image(raster).save(path, **options)
    return path


def write_sidecars(path, place, world_suffix):
    path.with_suffix(world_suffix).write_text(place.world_file())
    path.with_suffix(".prj").write_text(esri_wkt(place.crs))


def write_with_geokeys(path, raster, keys, dtype="u1"):
    """A north-up GeoTIFF with just these GeoKeys, which GDAL would tidy. A value is an int, a float or text."""
    directory = [1, 1, 0, len(keys)]
    doubles = []
    text = ""
    for key, value in sorted(keys.items()):
        if isinstance(value, str):
            directory += [key, 34737, len(value) + 1, len(text)]
            text += value + "|"
        elif isinstance(value, float):
            directory += [key, 34736, 1, len(doubles)]
            doubles.append(value)
        else:
            directory += [key, 0, 1, value]
    left, width, _, top, _, height = raster.place.geotransform
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    for tag, tag_type, value in [
        (33550, TiffTags.DOUBLE, (width, -height, 0)),
        (33922, TiffTags.DOUBLE, (0, 0, 0, left, top, 0)),
        (34735, TiffTags.SHORT, tuple(directory)),
        (34736, TiffTags.DOUBLE, tuple(doubles)),
        (34737, TiffTags.ASCII, text),
    ]:
        if value:
            tags.tagtype[tag] = tag_type
            tags[tag] = value
    as_image(raster, dtype).save(path, tiffinfo=tags)


def pack(folder, name):
    """Moves all the files of a folder into a zip there."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in files:
            archive.write(path, path.relative_to(folder))
            path.unlink()


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
