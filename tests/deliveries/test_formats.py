"""Deliveries in old or odd formats, and among files that are not scenes."""

import gzip

import numpy as np
from osgeo import gdal, ogr
from PIL import Image

import ground
import legacy_formats
from delivery import Delivery, heights, scenes, shows
from rasters import (
    DAVIS,
    Place,
    Raster,
    as_image,
    cut_in_half,
    in_memory,
    pack,
    save,
    write,
    write_plain,
    write_sidecars,
)

PHOTO = Raster(ground.photo(51))
MODEL = Raster(ground.terrain(51).round(2))


class Formats(Delivery):
    def test_usgs_gridfloat_comes_in_a_zip(self):
        model = Raster(MODEL.pixels, Place.at("EPSG:4269", -121.76, 38.55, 1 / 10800))
        legacy_formats.write_gridfloat(self.folder / "floatn39w122_13.flt", model)
        pack(self.folder, "n39w122.zip")
        self.expect(heights(model))

    def test_usgs_dem_is_in_feet_on_nad27(self):
        feet = ground.terrain(54, (100, 100), 700, 1900).round()
        place = Place.at("EPSG:26710", 607_995, 4_268_025, 30)
        (self.folder / "davis.dem").write_bytes(legacy_formats.usgs_dem(Raster(feet, place)))
        self.expect(heights(Raster(feet * 0.3048, place)))

    def test_usgs_doq_has_a_keyword_header(self):
        photo = Raster(ground.grey(ground.photo(55, (520, 520))), DAVIS.labelled("EPSG:26910"))
        (self.folder / "o3812127.nes").write_bytes(legacy_formats.usgs_doq(photo))
        self.expect(shows(photo))

    def test_dted_cell_has_its_posts_on_whole_degrees(self):
        place = Place.at("EPSG:4326", -122 - 1 / 240, 39 + 1 / 240, 1 / 120)
        model = Raster(ground.terrain(56, (121, 121), 10, 900).round(), place)
        write(self.folder / "dted/w122/n38.dt0", model, "i2", driver="DTED")
        self.expect(heights(model))

    def test_imagine_file_keeps_its_pixels_and_pyramids_in_other_files(self):
        path = write(self.folder / "-Comté d'Yolo [final].img", PHOTO, driver="HFA", options=["USE_SPILL=YES"])
        with gdal.config_option("HFA_USE_RRD", "YES"), gdal.Open(str(path), gdal.GA_Update) as dataset:
            dataset.BuildOverviews("AVERAGE", [2])
        self.expect(shows(PHOTO), scenes(1))

    def test_er_mapper_data_file_has_no_extension(self):
        write(self.folder / "ortho.ers", PHOTO, driver="ERS")
        self.expect(shows(PHOTO))

    def test_bil_is_cut_short(self):
        cut_in_half(write(self.folder / "ortho.bil", PHOTO, driver="EHdr"))
        self.expect_refusal("ortho.bil")

    def test_envi_file_is_cut_short(self):
        cut_in_half(write(self.folder / "ortho.img", PHOTO, driver="ENVI"))
        self.expect_refusal("ortho.img")

    def test_vrt_has_lost_one_of_its_tiles(self):
        tiles = [write(self.folder / f"tiles/{number}.tif", tile) for number, tile in enumerate(PHOTO.tiles(1, 2))]
        gdal.BuildVRT(str(self.folder / "mosaic.vrt"), [str(tile) for tile in tiles]).Close()
        tiles[1].unlink()
        self.expect_refusal(r"mosaic\.vrt", load="mosaic.vrt")

    def test_geopackage_holds_two_rasters(self):
        whole = Raster(ground.photo(57, (160, 320)))
        for table, half in zip(["west", "east"], whole.tiles(1, 2), strict=True):
            options = [f"RASTER_TABLE={table}", "APPEND_SUBDATASET=YES", "TILE_FORMAT=PNG"]
            write(self.folder / "orthos.gpkg", half, driver="GPKG", options=options)
        self.expect_or_refusal(shows(whole), naming=r"orthos\.gpkg")

    def test_google_earth_overlay_is_rotated(self):
        # On the equator a degree is as long either way, so the turned box is still a square.
        upright = Raster(PHOTO.pixels, Place.at("EPSG:4326", 37.07, 0.0008, 1e-5))
        write_plain(self.folder / "files/site.png", upright.holding(np.rot90(PHOTO.pixels, -1, (1, 2))))
        (self.folder / "doc.kml").write_text(legacy_formats.ground_overlay("files/site.png", upright, rotation=90))
        pack(self.folder, "site.kmz")
        self.expect_or_refusal(shows(upright), naming="rotat")

    def test_print_shop_saves_a_jpeg_as_cmyk(self):
        as_image(PHOTO).convert("CMYK").save(self.folder / "poster.jpg", quality=95)
        write_sidecars(self.folder / "poster.jpg", DAVIS, ".jgw")
        self.expect(shows(PHOTO))

    def test_gzipped_tile_is_not_passed_over_in_silence(self):
        west, east = MODEL.tiles(1, 2)
        write(self.folder / "west.tif", west, "f4")
        path = write(self.folder / "east.tif", east, "f4")
        (self.folder / "east.tif.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
        self.expect_loaded_or_named(heights(MODEL), r"\.gz")

    def test_zip_within_a_zip_is_not_passed_over_in_silence(self):
        west, east = PHOTO.tiles(1, 2)
        write(self.folder / "east.tif", east)
        pack(self.folder, "east.zip")
        write(self.folder / "west.tif", west)
        pack(self.folder, "order.zip")
        self.expect_loaded_or_named(shows(PHOTO), r"east\.zip|a zip")


class Traps(Delivery):
    def test_vrt_lies_beside_the_tiles_that_it_joins(self):
        tiles = [write(self.folder / f"{number}.tif", tile) for number, tile in enumerate(PHOTO.tiles(2, 2))]
        gdal.BuildVRT(str(self.folder / "mosaic.vrt"), [str(tile) for tile in tiles]).Close()
        self.expect(shows(PHOTO))

    def test_pix4d_writes_the_mosaic_and_its_tiles(self):
        mosaic = Raster(PHOTO.pixels, valid=ground.flown_area(58))
        folder = self.folder / "Pit 2024-03-18/3_dsm_ortho/2_mosaic"
        stored = mosaic.filled(0).with_alpha()
        write_sidecars(
            write(folder / "Pit_transparent_mosaic_group1.tif", stored, options=["ALPHA=YES"]), DAVIS, ".tfw"
        )
        for name, tile in zip(["1_1", "2_1"], stored.tiles(1, 2), strict=True):
            write(folder / f"tiles/Pit_transparent_mosaic_group1_{name}.tif", tile, options=["ALPHA=YES"])
        write_plain(self.folder / "Pit 2024-03-18/1_initial/report/html/orthomosaic_preview.png", PHOTO)
        self.expect(shows(mosaic))

    def test_pyramids_and_statistics_are_not_scenes(self):
        with gdal.Open(str(write(self.folder / "ortho.tif", PHOTO))) as dataset:
            dataset.BuildOverviews("AVERAGE", [2, 4])
            dataset.GetRasterBand(1).ComputeStatistics(False)
        self.expect(shows(PHOTO), scenes(1))

    def test_mac_zip_has_a_resource_fork_for_each_file(self):
        write(self.folder / "site/ortho.tif", PHOTO)
        (self.folder / "__MACOSX/site").mkdir(parents=True)
        (self.folder / "__MACOSX/site/._ortho.tif").write_bytes(b"\0\5\26\7\0\2\0\0Mac OS X        " + bytes(150))
        pack(self.folder, "site.zip")
        self.expect(shows(PHOTO), scenes(1))

    def test_vector_files_and_survey_notes_are_not_scenes(self):
        write(self.folder / "ortho.tif", PHOTO)
        for name, driver in [("index.gpkg", "GPKG"), ("parcels.tab", "MapInfo File"), ("flight.kml", "KML")]:
            with ogr.GetDriverByName(driver).CreateDataSource(str(self.folder / name)) as vectors:
                layer = vectors.CreateLayer("points", geom_type=ogr.wkbPoint)
                layer.CreateField(ogr.FieldDefn("name"))
                feature = ogr.Feature(layer.GetLayerDefn())
                feature.SetGeometry(ogr.CreateGeometryFromWkt("POINT (-121.7 38.5)"))
                layer.CreateFeature(feature)
        (self.folder / "gcp.txt").write_text("608010 4267990 21.4\n608150 4267985 22.0\n608080 4267850 20.7\n")
        (self.folder / "checkpoints.asc").write_text("1,608010.2,4267990.1,21.4,NAIL\n")
        as_image(PHOTO).save(self.folder / "report.pdf")
        self.expect(shows(PHOTO), scenes(1))

    def test_world_file_describes_the_stored_rows_whatever_exif_says(self):
        exif = Image.Exif()
        exif[0x0112] = 3
        write_sidecars(write_plain(self.folder / "frame.jpg", PHOTO, quality=92, exif=exif), DAVIS, ".jgw")
        self.expect_or_refusal(shows(PHOTO), naming="(?i)orientation")

    def test_sparse_model_leaves_out_its_blocks_of_sea_level(self):
        model = MODEL.holding((np.linspace(-12, 16, 160) + ground.terrain(59, lowest=-3, highest=3)).clip(0))
        options = ["TILED=YES", "BLOCKXSIZE=32", "BLOCKYSIZE=32", "SPARSE_OK=YES"]
        write(self.folder / "coast_dem.tif", model, "f4", options=options)
        self.expect(heights(model))

    def test_extension_is_not_the_format(self):
        save(self.folder / "ortho.img", in_memory(PHOTO), "GTiff")
        self.expect(shows(PHOTO))
