"""What a file shows according to GDAL, with only those deliberate differences that were written into it."""

import numpy as np
from osgeo import gdal, osr

from comparison import Values
from differences import Difference
from random_contents import UNITS_M
from rasters import Place, Raster, system

# A format may round a place or drop a datum. Beyond this, it has lost the system.
MAX_DRIFT_M = 3


class NotKept(Exception):
    """The format has lost part of what was written, so GDAL's reading of the file is no standard."""


def read(sample):
    differences = sample.contents.differences
    with gdal.Open(sample.readable) as dataset:
        crs = read_crs(dataset, sample)
        stored = dataset.ReadAsArray().astype("f8").reshape(-1, dataset.RasterYSize, dataset.RasterXSize)
        valid = read_mask(dataset, stored, sample.contents)
        if sample.contents.values is Values.HEIGHTS:
            pixels = read_heights(dataset, np.where(valid, stored, 0), crs, sample.contents)
        else:
            if dataset.GetRasterBand(1).DataType != sample.contents.dataset.GetRasterBand(1).DataType:
                raise NotKept("sample type")
            pixels = read_colours(dataset, stored, differences)
        crs.StripVertical()
        place = Place(crs.ExportToWkt(["FORMAT=WKT2"]), dataset.GetGeoTransform())
    require_same_place(place, sample.place, valid.shape)
    return Raster(pixels, place, valid)


def read_crs(dataset, sample):
    if Difference.PRJ_BESIDE_A_PICTURE in sample.contents.differences:
        return system(sample.path.with_suffix(".prj").read_text())
    crs = dataset.GetSpatialRef()
    if crs is None or crs.IsLocal():
        raise NotKept("system")
    return crs.Clone()


def require_same_place(found, written, shape):
    """Some formats store the rows in another order, so this compares the middles."""
    middles = []
    for place in (found, written):
        to_earth = osr.CoordinateTransformation(system(place.crs), system("EPSG:4326"))
        middles.append(to_earth.TransformPoint(*place.point(shape[1] / 2, shape[0] / 2))[:2])
    if not np.hypot(*np.subtract(*middles)) * 111_000 < MAX_DRIFT_M:
        raise NotKept("place")


def bands_of(dataset):
    return [dataset.GetRasterBand(number + 1) for number in range(dataset.RasterCount)]


def read_mask(dataset, stored, contents):
    differences = contents.differences
    if Difference.INFRARED_AS_ALPHA in differences:
        return np.ones(stored.shape[1:], bool)
    if Difference.UNTAGGED_ALPHA in differences:
        if len(stored) != 4:
            raise NotKept("alpha")
        return stored[3] > 0
    masks = np.array([band.GetMaskBand().ReadAsArray() for band in bands_of(dataset)[:3]])
    if len(masks) == 2:
        masks = masks[:1]
    opaque = masks >= 128 if Difference.HALF_OPACITY in differences else masks > 0
    valid = opaque.any(axis=0) if Difference.NODATA_IN_ALL_BANDS in differences else opaque.all(axis=0)
    if differences & {Difference.UNTAGGED_COLLAR, Difference.UNTAGGED_VOIDS}:
        valid &= ~np.isclose(stored[:3], contents.fill, rtol=1e-6, equal_nan=True).all(axis=0)
    if abs(valid.mean() - contents.valid_share) > 0.01:
        raise NotKept("mask")
    return valid


def read_colours(dataset, stored, differences):
    bands = bands_of(dataset)
    if palette := bands[0].GetColorTable():
        colours = np.array([palette.GetColorEntry(index)[:3] for index in range(palette.GetCount())], "f8")
        return colours[stored[0].astype(int)].transpose(2, 0, 1)
    if Difference.BAND_NAMES in differences:
        names = [band.GetDescription() for band in bands]
        if "Red" not in names:
            raise NotKept("band names")
        return stored[[names.index(name) for name in ("Red", "Green", "Blue")]]
    return stored[:3] if len(stored) >= 3 else stored[:1]


def read_heights(dataset, stored, crs, contents):
    band = dataset.GetRasterBand(1)
    unit_m = UNITS_M.get(band.GetUnitType(), 1)
    if crs.IsCompound():
        unit_m = crs.GetTargetLinearUnits("VERT_CS")
        if Difference.DEPTHS in contents.differences and crs.GetAxisOrientation(None, 2) == osr.OAO_Down:
            unit_m = -unit_m
    scale = band.GetScale() or 1
    if not np.isclose(unit_m * scale, contents.step_m, rtol=1e-4):
        raise NotKept("unit or scale")
    if crs.GetLinearUnits() != 1 and not crs.IsCompound() and not band.GetUnitType():
        raise NotKept("unit")
    return (stored * scale + (band.GetOffset() or 0)) * unit_m
