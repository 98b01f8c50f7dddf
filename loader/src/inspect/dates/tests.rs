use super::*;

/// The readings of a scene's date, with `|` between them.
fn date_of(path: &str, tags: &[(&str, &str)]) -> String {
    let tags = tags.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    match of_path(Path::new(path), &tags, "2026-09-30".parse().unwrap()) {
        Some(evidence) => evidence.readings.iter().map(Vintage::to_string).collect::<Vec<_>>().join("|"),
        None => "undated".to_owned(),
    }
}

#[track_caller]
fn assert_dates(cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(path, date)| (path, date, date_of(path, &[])));
    let wrong: Vec<_> = found.filter(|(_, date, found)| *date != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_products_name_gives_its_capture_and_nothing_overrules_it() {
    assert_dates(&[
        ("/a/m_4709963_se_14_1_20090818.tif", "2009-08-18"),
        ("/2001/M_4709963_SE_14_060_20200831_20210104.JP2", "2020-08-31"),
        ("/2020-11-03/ortho_1-1_hn_s_nd093_2020_1.tif", "2020"),
        ("/a/IN_Pendleton_160123_1962_24000_geo.tif", "1962"),
        ("/a/13SED190110_201404_0x1500m_CL_1.tif", "2014-04"),
        ("/a/LC08_L2SP_016033_20200101_20200823_02_T1_SR_B4.TIF", "2020-01-01"),
    ]);
}

#[test]
fn a_folder_dates_a_scene_if_it_is_near_or_plainly_a_date() {
    assert_dates(&[
        ("/a/1958/x.tif", "1958"),
        ("/a/Itasca 2023/GeoTIFF/x.tif", "2023"),
        ("/a/Ortho2023/north/x.tif", "2023"),
        ("/a/2026/NAD83_2011/x.tif", "2026"),
        ("/a/Quarry May 2026/odm_orthophoto/x.tif", "2026-05"),
        ("/a/14Jun2026/pit/3_dsm_ortho/2_mosaic/tiles/x.tif", "2026-06-14"),
        ("/a/Quarry_2026-06-14.zip/pit/x.tif", "2026-06-14"),
        ("/a/2026/June/x.tif", "2026-06"),
        ("/a/2026/14 June/x.tif", "2026-06-14"),
        ("/a/2026/06/14/x.tif", "2026-06-14"),
        ("/a/1958/12/x.tif", "1958"),
        ("/a/2021/b/c/d/x.tif", "undated"),
        ("/a/taxes 2019/sheets/tile_2016_1141.tif", "undated"),
        ("/home/x/backup 2019/x.tif", "undated"),
        ("/home/john1985/x.tif", "undated"),
        ("/tmp/tmp_2019_x/x.tif", "undated"),
        ("/tmp/.tmpAbc2019/x.tif", "undated"),
        ("/a/Quarry-20240301T101500Z-001.zip/x.tif", "undated"),
        ("/a/OneDrive_2024-03-01.zip/x.tif", "undated"),
    ]);
}

#[test]
fn the_nearest_date_wins_and_one_within_it_makes_it_more_exact() {
    assert_dates(&[
        ("/2026-06-14/ortho_2026.tif", "2026-06-14"),
        ("/2026/site_20260614.tif", "2026-06-14"),
        ("/2026-07-01/site_20260614.tif", "2026-06-14"),
        ("/2024/ortho_2020.tif", "2020"),
        ("/2024/1958/x.tif", "1958"),
        ("/scans 2024/town_1958.tif", "1958"),
        ("/Delivery 2026-07-01/ortho_2026.tif", "2026"),
        ("/Delivery 2021/x.tif", "2021"),
        ("/1947/scans 2019/x.tif", "1947"),
        ("/2019/scans 1947/x.tif", "1947"),
        ("/2024/Itasca 2023/x.tif", "2023"),
        ("/a/site_20260701_20260614.tif", "2026-06-14"),
        ("/July 2026/07-08-2026.tif", "2026-07-08"),
        ("/2026/14.06.26/x.tif", "2026-06-14"),
        ("/2021/12-05-18.tif", "2021"),
    ]);
}

#[test]
fn what_nothing_settles_has_several_readings() {
    assert_dates(&[
        ("/2026/Quarry 07-08-2026/x.tif", "2026-07-08|2026-08-07"),
        ("/Ortho2023/area_1999.tif", "1999|2023"),
        ("/2024-06-02/1975 Main Street/x.tif", "1975|2024-06-02"),
        ("/Aerials 1998/Revit 2021/x.tif", "1998|2021"),
        ("/June 2023/Job_20110312.tif", "2011-03-12|2023-06"),
        ("/2018/20001005.tif", "2000-10-05|2018"),
        ("/a/town_1958_20240301.tif", "1958|2024-03-01"),
    ]);
}

#[test]
fn a_capture_tag_comes_before_the_name_and_a_plain_date_tag_after_it() {
    for (path, tag, date) in [
        ("/a/x.tif", ("ACQUISITION_DATE", "2019-07-04T10:00:00Z"), "2019-07-04"),
        ("/a/x.tif", ("Flight Date", "4 July 2019"), "2019-07-04"),
        ("/a/x.tif", ("EXIF_DateTimeOriginal", "2019:07:04 10:00:00"), "2019-07-04"),
        ("/a/x.tif", ("Flight Date", "04/07/2019"), "2019-04-07|2019-07-04"),
        ("/July 2019/x.tif", ("Flight Date", "04/07/2019"), "2019-07-04"),
        ("/a/x.tif", ("TIFFTAG_DATETIME", "2019:07:04 10:00:00"), "undated"),
        ("/2019/x.tif", ("CAPTURE_DATE", "1970-01-01"), "2019"),
        ("/2019/x.ntf", ("NITF_IDATIM", "20021216151629"), "2019"),
        ("/a/x_20190801.tif", ("CAPTURE_DATE", "2019-07-04"), "2019-07-04"),
        ("/a/x_20190801.tif", ("CAPTURE_DATE", "2018"), "2019-08-01"),
        ("/a/x_20190801.tif", ("DATE", "2019-09-04"), "2019-08-01"),
    ] {
        assert_eq!(date_of(path, &[tag]), date, "{path} {tag:?}");
    }
}
