"""Files for through_gdal.rs."""

import os
import zipfile
from pathlib import Path

import numpy as np
from osgeo import gdal
from PIL import Image

from harness.rasters import DEFAULT_CRS, ground, north_up, system, write, write_text
from load.formats import Vintages

# MapInfo's name for UTM zone 12N on WGS 84.
MAPINFO_SYSTEM = 'CoordSys Earth Projection 8, 104, "m", -111, 0, 0.9996, 500000, 0'


def convert(source, path, driver, options=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    gdal.Translate(path, source, format=driver, creationOptions=options.split()).Close()


def zip_folder(path):
    """Puts all the files beside `path` into a zip, in their place."""
    folder = Path(path).parent
    files = list(folder.iterdir())
    with zipfile.ZipFile(folder / "delivery.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.name)
            file.unlink()


def write_plain(path, pixels):
    write(path, pixels, crs=None, at=None)


def positioning_vrt(path, picture):
    gdal.Translate(path, picture, outputSRS=DEFAULT_CRS, outputBounds=[420000, 4510000, 420400, 4509600]).Close()


def mapinfo_table(picture, west=420000):
    corners = [(0, 0), (400, 0), (0, 400)]
    points = ",\n".join(f'  ({west + x},{4510000 - y}) ({x},{y}) Label "Pt"' for x, y in corners)
    definition = f'Definition Table\n  File "{picture}"\n  Type "RASTER"\n{points}\n  {MAPINFO_SYSTEM}\n  Units "m"\n'
    return f"!table\n!version 300\n\n{definition}"


def photos():
    vintages = Vintages()
    vintages.write("plain.tif", ground())
    source = "in/1901/plain.tif"
    convert(source, vintages.path("-o 'a b'.img"), "HFA", "COMPRESSED=YES")
    convert(source, vintages.path("spilled.img"), "HFA", "USE_SPILL=YES")
    convert(source, vintages.path("bands.bil"), "EHdr")
    convert(source, vintages.path("bands.dat"), "ENVI")
    convert(source, vintages.path("ortho.gpkg"), "GPKG", "TILE_FORMAT=PNG")
    convert(source, vintages.path("codec.tif"), "GTiff", "COMPRESS=LZMA")
    convert(source, path := vintages.path("zipped.bip"), "ENVI", "INTERLEAVE=BIP")
    zip_folder(path)

    write_plain(path := vintages.path("scan.png"), ground())
    positioning_vrt(path.replace("scan.png", "placed.vrt"), path)
    write_plain(path := vintages.path("zipped.png"), ground())
    positioning_vrt(path.replace(".png", ".vrt"), path)
    zip_folder(path)
    write_plain(path := vintages.path("scan.png"), ground())
    write_text(path.replace("scan.png", "other name.TAB"), mapinfo_table("C:\\scans\\SCAN.PNG"))

    convert(source, vintages.path("mapper.ers"), "ERS")
    write_plain(path := vintages.path("scan.tif"), ground())
    options = ["AUX=YES", "DEPENDENT_FILE=scan.tif"]
    with gdal.GetDriverByName("HFA").Create(path.replace(".tif", ".aux"), 400, 400, 3, options=options) as aux:
        aux.SetGeoTransform(north_up(420000, 4510000))
        aux.SetSpatialRef(system(DEFAULT_CRS))

    folder = Path(vintages.path("stack.vrt")).parent
    bands = [f"{folder}/{colour}.tif" for colour in "rgb"]
    for path, band in zip(bands, ground(), strict=True):
        write(path, band[None])
    gdal.BuildVRT(f"{folder}/stack.vrt", bands, separate=True).Close()
    return vintages.files


def masked_palettes():
    indices = ground(bands=1) // 32
    palette = [(30 * index, 200 - 20 * index, 90, 255) for index in range(8)]
    mask = np.add(*np.mgrid[:400, :400]) > 200
    vintages = Vintages()
    vintages.write("plain.tif", indices, palette=palette, mask=mask)
    vintages.write("codec.tif", indices, "COMPRESS=LZMA", palette=palette, mask=mask)
    vintages.write("nodata.tif", np.where(mask, indices, 7).astype("u1"), palette=palette, nodata=7)
    convert("in/1903/nodata.tif", vintages.path("nodata.img"), "HFA")
    return vintages.files


def inks():
    """Black ink is a fifth everywhere."""
    colours = (ground() * 0.8).astype("u1")
    cmyk = np.array([*(255 - ground()), np.full((400, 400), 51, "u1")])
    vintages = Vintages()
    vintages.write("plain.tif", colours)
    vintages.write("inks.tif", cmyk, "PHOTOMETRIC=CMYK")
    vintages.write("deep.tif", cmyk.astype("u2") * 257, "PHOTOMETRIC=CMYK INTERLEAVE=BAND COMPRESS=LZW")
    path = vintages.path("inks.jpg")
    write(path, colours)
    Image.merge("CMYK", [Image.fromarray(ink) for ink in cmyk]).save(path, quality=98)
    return vintages.files


def heights():
    metres = (ground(bands=1).astype("i2") - 60) * 3
    vintages = Vintages()
    vintages.write("plain.tif", metres)
    source = "in/1901/plain.tif"
    convert(source, vintages.path("grid.asc"), "AAIGrid")
    convert(source, path := vintages.path("grid.asc"), "AAIGrid")
    os.rename(path, path.replace(".asc", ".txt"))
    convert(source, vintages.path("model.img"), "HFA")
    convert(source, vintages.path("model.bil"), "EHdr")
    vintages.write("big-endian.tif", metres, "COMPRESS=LERC ENDIANNESS=BIG")

    def in_scaled_feet(scene):
        band = scene.GetRasterBand(1)
        band.SetUnitType("ft")
        band.SetScale(0.5 / 0.3048)
        band.SetOffset(-100 / 0.3048)

    vintages.write("scaled.tif", (metres + 100) * 2, "COMPRESS=LZMA", edit=in_scaled_feet)
    return vintages.files


def srtm_cell():
    rows, columns = np.mgrid[:1201, :1201]
    half = 0.5 / 1200
    write(
        "cell.tif",
        (rows + 2 * columns).astype("i2")[None],
        crs="EPSG:4326",
        at=north_up(-112 - half, 41 + half, 1 / 1200),
    )
    convert("cell.tif", "in/N40W112.hgt", "SRTMHGT")
    Path("in/N40W112.hgt.aux.xml").unlink(missing_ok=True)


def raw_bands(path, west, seed):
    write("source.tif", ground(seed=int(seed)), at=north_up(int(west), 4510000))
    convert("source.tif", path, "EHdr")


def scan_and_table(west):
    if not Path("in/2020/scan.png").exists():
        write_plain("in/2020/scan.png", ground())
    write_text("in/2020/scan.tab", mapinfo_table("scan.png", int(west)))


def tiles_and_mosaic():
    """The tiles have world files, and only the mosaic names their system."""
    tiles = [f"in/2020/tiles/{number}.png" for number in range(2)]
    for number, tile in enumerate(tiles):
        write(tile, ground(seed=number), "WORLDFILE=YES", crs=None, at=north_up(420000 + 400 * number, 4510000))
    gdal.BuildVRT("in/2020/mosaic.vrt", tiles, outputSRS=DEFAULT_CRS).Close()


def vrt(picture, band_attributes=""):
    source = f'<SimpleSource><SourceFilename relativeToVRT="1">{picture}</SourceFilename></SimpleSource>'
    return vrt_with_band(f'<VRTRasterBand dataType="Byte" band="1" {band_attributes}>{source}</VRTRasterBand>')


def vrt_with_band(band):
    place = f"<SRS>{DEFAULT_CRS}</SRS><GeoTransform>420000, 1, 0, 4510000, 0, -1</GeoTransform>"
    return f'<VRTDataset rasterXSize="400" rasterYSize="400">{place}{band}</VRTDataset>'


def kmz(path, *targets, rotation=0):
    edges = "<north>40.737</north><south>40.7333</south><east>-111.9426</east><west>-111.9474</west>"
    box = f"{edges}<rotation>{rotation}</rotation>"
    overlays = [
        f"<GroundOverlay><Icon><href>{to}</href></Icon><LatLonBox>{box}</LatLonBox></GroundOverlay>" for to in targets
    ]
    write_plain("overlay.png", ground())
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("doc.kml", f"<kml><Document>{''.join(overlays)}</Document></kml>")
        archive.write("overlay.png")


def files_that_reach_out(port):
    """Each names a private client's file, or a listener on this machine."""
    write("client/site.tif", ground())
    secret = Path("client/site.tif").resolve()
    url = f"/vsicurl/http://127.0.0.1:{port}/site.tif"
    write_plain("in/own.png", ground())
    write_text("in/relative.vrt", vrt("../client/site.tif"))
    write_text("in/absolute.vrt", vrt(secret))
    write_text("in/remote.vrt", vrt(url))
    write_text("in/nested.vrt", vrt("relative.vrt"))
    write_text("in/itself.vrt", vrt("itself.vrt"))
    write_text("in/disguised.img", vrt(secret))
    write_text("in/raw.vrt", vrt("own.png", 'subClass="VRTRawRasterBand"'))
    write_text("in/python.vrt", vrt("own.png", 'SUBCLASS="VRTDerivedRasterBand"'))
    # GDAL takes an attribute for an element, so these two get past Terra's own reading and meet the sandbox.
    for name, target in [("attribute", secret), ("remote-attribute", url)]:
        band = f'<VRTRasterBand dataType="Byte" band="1"><SimpleSource SourceFilename="{target}"/></VRTRasterBand>'
        write_text(f"in/{name}.vrt", vrt_with_band(band))
    kmz("in/local.kmz", "../../client/site.tif")
    kmz("in/remote.kmz", f"http://127.0.0.1:{port}/site.png")
    write_text("in/table.tab", mapinfo_table("../client/site.tif"))


def vrt_into_a_client_folder():
    write("in/client/2020/site.tif", ground())
    write_text("in/view-2020.vrt", vrt("client/2020/site.tif"))


def several_and_none():
    write("source.tif", ground())
    convert("source.tif", "in/two.gpkg", "GPKG", "RASTER_TABLE=first")
    convert("source.tif", "in/two.gpkg", "GPKG", "RASTER_TABLE=second APPEND_SUBDATASET=YES")
    kmz("in/two.kmz", "overlay.png", "overlay.png")
    kmz("in/turned.kmz", "overlay.png", rotation=30)
    kmz("in/2020/upright.kmz", "overlay.png")
    convert("source.tif", "in/lost.bil", "EHdr")
    os.remove("in/lost.hdr")
    convert("source.tif", "in/short.dat", "ENVI")
    os.truncate("in/short.dat", 400 * 400 * 2)

    kmz("in/path.kmz")
    Image.new("RGB", (40, 40)).save("in/report.pdf")
    index = gdal.GetDriverByName("GPKG").Create("in/index.gpkg", 0, 0, 0, gdal.GDT_Unknown)
    index.CreateLayer("sheets", system(DEFAULT_CRS))
    index.Close()
    write_text("in/cloud.las", "LASF")
    write_text("in/checkpoints.asc", "1,420010.2,4509990.1,21.4,NAIL\n")
    write_plain("in/raw/DJI_0001.jpg", ground(1100, 40))
    write_plain("in/scan.png", ground())
    write_plain("in/.old.png", ground())
    write_plain("in/thumbnail.png", ground())
    write_text("in/notes.txt", "words")
    write_text("in/log.dat", "words")


def two_rasters_in_a_zip():
    path = "in/-it's 2019-05-04.gpkg"
    for number in range(2):
        write("source.tif", ground(seed=number), at=north_up(420000 + 400 * number, 4510000))
        convert("source.tif", path, "GPKG", f"RASTER_TABLE=t{number} APPEND_SUBDATASET=YES")
    zip_folder(path)


def overlays():
    vintages = Vintages()
    kmz(packed := vintages.path("packed.kmz"), "overlay.png")
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(Path(vintages.path("overlay.png")).parent)
    return vintages.files


def vrts_that_correct():
    write("in/2020/moved.tif", ground(), at=north_up(420030, 4510000))
    positioning_vrt("in/2020/moved.vrt", "in/2020/moved.tif")
    write("in/2021/other-zone.tif", ground(), crs="EPSG:32611")
    positioning_vrt("in/2021/other-zone.vrt", "in/2021/other-zone.tif")


def large_picture():
    """Too large to be one piece, and quick to cut: it has data only across the corner where four pieces meet."""
    side = 8400
    halves = ["in/west.tif", "in/east.tif"]
    for number, half in enumerate(halves):
        write(half, ground(200, 400, seed=number), at=north_up(423900 + 200 * number, 4506100))
    bounds = [420000, 4510000 - side, 420000 + side, 4510000]
    gdal.BuildVRT("in/large.vrt", halves, outputBounds=bounds, addAlpha=True).Close()
