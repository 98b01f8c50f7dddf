"""Elevation models delivered as text."""

import ground
from delivery import Delivery, heights
from rasters import DAVIS, Place, Raster, cut_in_half, esri_wkt, write

MODEL = Raster(ground.terrain(51).round(2))


def grid_rows(model, separator=" "):
    return [separator.join(f"{height:.2f}" for height in row) for row in model.pixels[0]]


class TextGrids(Delivery):
    def write_grid(self, name, lines):
        (self.folder / name).write_text("\r\n".join(lines) + "\r\n")
        (self.folder / name).with_suffix(".prj").write_text(esri_wkt(DAVIS.crs))

    def test_ascii_grid_gives_cell_centres_and_wraps_its_rows(self):
        header = ["NCOLS\t160", "NROWS\t160", "XLLCENTER\t608000.5", "YLLCENTER\t4267840.5", "CELLSIZE\t1"]
        values = " ".join(grid_rows(MODEL)).split()
        self.write_grid("dtm.asc", header + [" ".join(values[at : at + 11]) for at in range(0, len(values), 11)])
        self.expect(heights(MODEL))

    def test_arcgis_writes_an_ascii_grid_as_txt_with_decimal_commas(self):
        model = Raster(MODEL.pixels, valid=ground.flown_area(52))
        header = ["ncols 160", "nrows 160", "xllcorner 608000.0", "yllcorner 4267840.0", "cellsize 1.0"]
        lines = [*header, "NODATA_value -9999", *grid_rows(model.filled(-9999))]
        self.write_grid("rastert_dgm1.txt", [line.replace(".", ",") for line in lines])
        self.expect(heights(model))

    def test_ascii_grid_has_only_whole_numbers_at_first(self):
        model = MODEL.holding(ground.terrain(53, lowest=2, highest=6).round(2))
        model.pixels[0, :140] = model.pixels[0, :140].round()
        header = ["ncols 160", "nrows 160", "xllcorner 608000", "yllcorner 4267840", "cellsize 1"]
        self.write_grid("0868.asc", header + [row.replace(".00", "") for row in grid_rows(model)])
        self.expect(heights(model))

    def test_ascii_grid_is_cut_short(self):
        cut_in_half(write(self.folder / "dtm.asc", MODEL, "f4", driver="AAIGrid"))
        self.expect_refusal("dtm.asc")

    def test_german_terrain_model_is_a_list_of_points(self):
        model = Raster(MODEL.pixels, Place.at("EPSG:25832", 565_000, 5_933_000))
        write(self.folder / "dgm1_32_565_5932_1_hh.xyz", model.labelled(None), "f4", driver="XYZ")
        self.expect_or_refusal(heights(model), naming=r"\.xyz", load=". --crs EPSG:25832")

    def test_grass_writes_its_own_header(self):
        header = ["north: 4268000", "south: 4267840", "east: 608160", "west: 608000", "rows: 160", "cols: 160"]
        (self.folder / "dem.asc").write_text("\n".join(header + grid_rows(MODEL)) + "\n")
        self.expect(heights(MODEL), loads=[f". --crs {DAVIS.crs}"])
