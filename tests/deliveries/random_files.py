"""Writes random contents in a random format, layout and codec, with their place in the file or in sidecars."""

import enum
import io
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from osgeo import gdal
from PIL import Image

from differences import Difference
from random_contents import MASKS, Contents, Mask, Subject, random_contents
from random_places import SITES, Site, random_place
from rasters import Place, save

PICTURES = (Subject.COLOUR, Subject.GREY)
EIGHT_BITS = (*PICTURES, Subject.PALETTE)
ANYTHING = (*EIGHT_BITS, Subject.DEEP, Subject.HEIGHTS, Subject.HEIGHTS)
HEIGHTS = (Subject.HEIGHTS,)
GEOJP2_UUID = bytes.fromhex("b14bf8bd083d4b43a5ae8cd7d5a6ce03")


class Georeference(enum.Enum):
    OWN = "in the format's own way"
    AUX_XML = ".aux.xml"
    AUX_XML_OVER_OWN = ".aux.xml over a stale place in the file"
    WORLD_AND_PRJ = "world file and .prj"
    WORLD_AND_AUX_XML = "world file and .aux.xml"


SIDECARS = (Georeference.AUX_XML, Georeference.WORLD_AND_PRJ, Georeference.WORLD_AND_AUX_XML)


@dataclass(frozen=True)
class Format:
    driver: str
    suffix: str
    # How often it is drawn.
    weight: int
    subjects: tuple
    georeferences: tuple = (Georeference.OWN,)
    can_turn: bool = True


FORMATS = [
    Format(
        "GTiff", ".tif", 46, (*ANYTHING, Subject.COLOUR, Subject.BILEVEL), (Georeference.OWN,) * 6 + (*Georeference,)
    ),
    Format("COG", ".tif", 7, ANYTHING),
    Format("PNG", ".png", 6, (*EIGHT_BITS, Subject.DEEP), SIDECARS),
    Format("JPEG", ".jpg", 5, PICTURES, SIDECARS),
    Format("GeoJP2", ".jp2", 3, PICTURES),
    Format("GIF", ".gif", 1, (Subject.PALETTE,), SIDECARS),
    Format("BMP", ".bmp", 2, EIGHT_BITS, SIDECARS),
    Format("WEBP", ".webp", 2, (Subject.COLOUR,), SIDECARS),
    Format("AAIGrid", ".asc", 5, HEIGHTS, can_turn=False),
    Format("HFA", ".img", 6, ANYTHING),
    Format("EHdr", ".bil", 3, ANYTHING, can_turn=False),
    Format("ENVI", ".dat", 2, ANYTHING),
    Format("VRT", ".vrt", 3, ANYTHING),
    Format("GPKG", ".gpkg", 3, (*PICTURES, Subject.HEIGHTS), can_turn=False),
    Format("ERS", ".ers", 1, ANYTHING, can_turn=False),
    Format("PCIDSK", ".pix", 1, ANYTHING),
    Format("NITF", ".ntf", 1, PICTURES),
    Format("SAGA", ".sdat", 1, HEIGHTS, can_turn=False),
    Format("GS7BG", ".grd", 1, HEIGHTS, can_turn=False),
]


@dataclass
class Sample:
    path: Path
    contents: Contents
    site: Site
    place: Place
    # What GDAL is to read. That is the file itself, unless this GDAL has no driver for it.
    readable: str

    @property
    def traits(self):
        return self.contents.traits


def write_sample(dice, folder, file_format):
    subject = dice.choice(file_format.subjects)
    mask = dice.choice(MASKS[subject])
    site = dice.choice(SITES)
    place, pixel_shape = random_place(dice, site, file_format.can_turn)
    contents = random_contents(dice, subject, mask, place)
    georeference = dice.choice(file_format.georeferences)
    options = creation_options(dice, file_format.driver, contents, mask)
    contents.traits += [file_format.driver, site.name, pixel_shape, georeference.value, *options]
    if site.is_realisation:
        contents.differences.add(Difference.REALISATION)

    path = folder / (("dem" if subject is Subject.HEIGHTS else "scene") + file_format.suffix)
    sample = Sample(path, contents, site, place, str(path))
    dataset = contents.dataset
    crs = dataset.GetSpatialRef().Clone()
    if georeference is Georeference.AUX_XML_OVER_OWN:
        dataset.SetGeoTransform(place.moved(31, -17).geotransform)
    elif georeference is not Georeference.OWN:
        dataset.SetSpatialRef(None)
        dataset.SetGeoTransform((0, 1, 0, 0, 0, 1))
    elif file_format.driver in ("GTiff", "COG") and dice.random() < 0.3:
        dataset.SetMetadataItem("AREA_OR_POINT", "Point")
        contents.traits.append("pixel is point")

    if file_format.driver == "GeoJP2":
        sample.readable = write_geojp2(dice, path, dataset)
    elif file_format.driver == "VRT":
        write_vrt(path, dataset)
    else:
        is_internal = dice.random() < 0.6
        with gdal.config_option("GDAL_TIFF_INTERNAL_MASK", "YES" if is_internal else "NO"):
            save(path, dataset, file_format.driver, options)
    if georeference is not Georeference.OWN:
        write_georeference(dice, sample, georeference, crs)
    return sample


def creation_options(dice, driver, contents, mask):
    if driver in ("GTiff", "COG"):
        return tiff_options(dice, driver, contents, mask)
    # Lossy coding would smear a value that marks fill, and GDAL's reading of that is no standard.
    is_exact = mask in (Mask.NODATA, Mask.NODATA_VALUES, Mask.UNTAGGED)
    if driver == "JPEG" and (is_exact or contents.dataset.RasterCount in (2, 4)):
        raise Unwritable
    choices = {
        "JPEG": [["QUALITY=90"], ["QUALITY=80", "PROGRESSIVE=ON"]],
        "WEBP": [["LOSSLESS=YES"]] + [["QUALITY=90"]] * (not is_exact),
        "HFA": [[], ["COMPRESSED=YES"]],
        "ENVI": [["INTERLEAVE=BSQ"], ["INTERLEAVE=BIL"], ["INTERLEAVE=BIP"]],
        "AAIGrid": [[], ["DECIMAL_PRECISION=3"]],
        "GPKG": [[]] if contents.subject is Subject.HEIGHTS else [["TILE_FORMAT=PNG"]],
    }
    return dice.choice(choices.get(driver, [[]]))


class Unwritable(Exception):
    """The choices do not go together."""


def tiff_options(dice, driver, contents, mask):
    dataset = contents.dataset
    data_type = dataset.GetRasterBand(1).DataType
    is_float = data_type in (gdal.GDT_Float32, gdal.GDT_Float64)
    codecs = ["NONE", "LZW", "LZW", "DEFLATE", "DEFLATE", "ZSTD"] + ["PACKBITS"] * (driver == "GTiff")
    if contents.subject is Subject.BILEVEL:
        codecs += ["CCITTFAX4", "CCITTFAX4", "CCITTFAX3", "CCITTRLE"]
    elif contents.subject is not Subject.PALETTE:
        codecs += ["LERC", dice.choice(["LERC_DEFLATE", "LERC_ZSTD", "LZMA"])]
    if contents.subject in PICTURES and mask in (Mask.NONE, Mask.BAND):
        codecs += ["JPEG"] * 6
    if contents.subject is Subject.COLOUR and mask in (Mask.NONE, Mask.BAND, Mask.ALPHA):
        codecs += ["WEBP"] * 2
    codec = dice.choice(codecs)
    options = [f"COMPRESS={codec}"]

    def sometimes(chance, *choices):
        if dice.random() < chance:
            options.extend(dice.choice(choices).split())

    sometimes(0.15, "BIGTIFF=YES")
    sometimes(0.3, "GEOTIFF_VERSION=1.0", "GEOTIFF_VERSION=1.1")
    if driver == "COG":
        sometimes(0.7, "BLOCKSIZE=128")
        return options
    if contents.subject is Subject.BILEVEL:
        options.append("NBITS=1")
    elif contents.subject is Subject.PALETTE:
        sometimes(0.3, "NBITS=4")
    elif "u2 x16" in contents.traits and mask is Mask.NONE and not codec.startswith("LERC"):
        sometimes(0.7, "NBITS=12")
    if codec in ("LZW", "DEFLATE", "ZSTD") and not any(option.startswith("NBITS") for option in options):
        sometimes(0.5, "PREDICTOR=3" if is_float else "PREDICTOR=2")
    if codec == "JPEG" and dataset.RasterCount == 3:
        sometimes(0.7, "PHOTOMETRIC=YCBCR")
    elif codec != "WEBP":
        sometimes(0.25, "INTERLEAVE=BAND")
    if contents.subject is Subject.GREY and mask is Mask.NONE:
        sometimes(0.3, "PHOTOMETRIC=MINISWHITE")
    sometimes(0.6, "TILED=YES", "TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=32 SPARSE_OK=YES", "BLOCKYSIZE=16")
    sometimes(0.2, "ENDIANNESS=BIG")
    sometimes(0.2, "GEOTIFF_KEYS_FLAVOR=ESRI_PE")
    sometimes(0.1, "PROFILE=GeoTIFF")
    return options


def write_georeference(dice, sample, georeference, crs):
    path = sample.path
    wkt = crs.ExportToWkt([f"FORMAT={dice.choice(['WKT1_ESRI', 'WKT1_ESRI', 'WKT1', 'WKT2'])}"])
    if georeference in (Georeference.WORLD_AND_PRJ, Georeference.WORLD_AND_AUX_XML):
        suffix = dice.choice([f".{path.suffix[1]}{path.suffix[-1]}w", f"{path.suffix}w", ".wld"])
        path.with_suffix(suffix).write_text(sample.place.world_file())
    aux_xml = Path(f"{path}.aux.xml")
    document = "<PAMDataset></PAMDataset>"
    if aux_xml.exists():
        # Some drivers record even a geotransform that only counts pixels.
        document = re.sub("<GeoTransform>.*</GeoTransform>|<SRS.*</SRS>", "", aux_xml.read_text())
        aux_xml.write_text(document)
    if georeference is Georeference.WORLD_AND_PRJ:
        path.with_suffix(".prj").write_text(wkt)
        sample.contents.differences.add(Difference.PRJ_BESIDE_A_PICTURE)
        return
    elements = f"<SRS>{wkt}</SRS>"
    if georeference is not Georeference.WORLD_AND_AUX_XML:
        elements += f"<GeoTransform>{', '.join(map(repr, sample.place.geotransform))}</GeoTransform>"
    aux_xml.write_text(document.replace("<PAMDataset>", f"<PAMDataset>{elements}"))


def write_vrt(path, dataset):
    """A VRT over a GeoTIFF that has no place of its own."""
    source = save(path.with_name("pixels.tif"), dataset)
    with gdal.Open(str(source), gdal.GA_Update) as tiff:
        gdal.Translate(str(path), tiff, format="VRT").Close()
        tiff.SetSpatialRef(None)
        tiff.SetGeoTransform((0, 0, 0, 0, 0, 0))


def write_geojp2(dice, path, dataset):
    """Lossless JPEG 2000 from Pillow, with GDAL's GeoTIFF box. Gives the path of a GeoTIFF with the same contents."""
    band = dataset.GetRasterBand(1)
    has_alpha = dataset.GetRasterBand(dataset.RasterCount).GetColorInterpretation() == gdal.GCI_AlphaBand
    if band.GetMaskFlags() not in (gdal.GMF_ALL_VALID, gdal.GMF_ALPHA | gdal.GMF_PER_DATASET):
        raise Unwritable
    if dataset.RasterCount == 4 and not has_alpha:
        raise Unwritable
    pixels = dataset.ReadAsArray()
    stream = io.BytesIO()
    image = Image.fromarray(pixels if pixels.ndim == 2 else pixels.transpose(1, 2, 0))
    image.save(stream, "JPEG2000", tile_size=dice.choice([None, (128, 128)]), num_resolutions=3)

    twin = save(path.parent.with_name("twin.tif"), dataset)
    one_pixel = twin.with_name("box.tif")
    gdal.Translate(str(one_pixel), str(twin), srcWin=[0, 0, 1, 1], bandList=[1]).Close()
    payload = GEOJP2_UUID + one_pixel.read_bytes()
    box = struct.pack(">I4s", 8 + len(payload), b"uuid") + payload
    codestream_at = stream.getvalue().index(b"jp2c") - 4
    path.write_bytes(stream.getvalue()[:codestream_at] + box + stream.getvalue()[codestream_at:])
    return str(twin)
