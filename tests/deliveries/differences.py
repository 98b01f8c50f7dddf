"""Where Terra is meant to show a file otherwise than GDAL reads it. Nothing else may differ."""

import enum


class Difference(enum.Enum):
    METRES = "Heights are scaled, offset and converted to metres, so that the scenes of a theme can be compared."
    DEPTHS = "Depths on a vertical axis that points down become negative heights, unless they are negative already."
    VERTICAL_UNIT_KEY = "The GeoKey for vertical units outweighs the unit of the vertical code, as USGS means it to."
    STRETCH = "Imagery of more than 8 bits goes through one rising curve, because tiles have 8."
    NODATA_IN_ALL_BANDS = (
        "A pixel is clear only if every band has the nodata value. GDAL masks each band alone, which tints shadows."
    )
    HALF_OPACITY = "A pixel is clear under half opacity and opaque from there up, because a tile's mask has one bit."
    UNTAGGED_VOIDS = "NaN and the customary void values are clear in heights, tagged or not. No ground has them."
    UNTAGGED_COLLAR = (
        "Black or white fill around a photo is clear, though no tag says so. It would hide its neighbours."
    )
    UNTAGGED_ALPHA = "A fourth band that is all on or off is transparency, though no tag says so."
    INFRARED_AS_ALPHA = "A fourth band that holds a picture is infrared, though it is tagged as alpha, as in much NAIP."
    BAND_NAMES = "Bands that are described as red, green and blue are shown so, in whatever order they are stored."
    PRJ_BESIDE_A_PICTURE = "A .prj gives the system of a TIFF, JPEG, PNG or the like, as in ArcGIS. GDAL ignores it."
    REALISATION = (
        "A realisation of NAD83 or GDA may lie up to 2.5 m from where PROJ's default puts it in WGS 84, so that "
        "realisations lie rightly to each other. Exported in its own system, it must be where it was."
    )
