use super::*;

const ENGLISH_MONTHS: &str = "January February March April May June July August September October November December";

fn fixed_today() -> Vintage {
    "2026-09-30".parse().unwrap()
}

/// The dates in some text, with `|` between the readings of one.
fn dates_in(text: &str) -> String {
    let readings = |mention: &Mention| mention.readings.iter().map(Vintage::to_string).collect::<Vec<_>>().join("|");
    find(&Words::of(text), fixed_today()).iter().map(readings).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_all_give(dates: &str, texts: &[&str]) {
    let found = texts.iter().map(|text| (text, dates_in(text)));
    let wrong: Vec<_> = found.filter(|(_, found)| found != dates).collect();
    assert!(wrong.is_empty(), "not {dates:?}: {wrong:?}");
}

#[test]
fn a_day_is_read_however_it_is_spelt() {
    let in_digits = [
        "20260614",
        "mar_20260614_dsm",
        "mar_2026-06-14",
        "site2026.6.14",
        "2026_06_14",
        "2026:06:14 19:30:00",
        "2026-06-14T19:30:00Z",
        "DJI_202606141030_001",
        "DJI_20260614103059_0001_D",
        "20260614_1930",
        "20260614T193000",
        "14.06.2026",
        "6_14_2026",
        "Quarry14-06-2026",
        "06142026",
        "6-14-26",
        "Job 1987 2026-06-14",
        "01-2026-06-14",
    ];
    assert_all_give("2026-06-14", &in_digits);
    let in_words = [
        "14Jun2026",
        "Quarry14JUN2026",
        "14-Jun-26",
        "14Jun26_dsm",
        "June 14, 2026",
        "Jun14th_2026",
        "14th of June 2026",
        "2026-Jun-14",
        "14. Juni 2026",
        "14 juin 2026",
        "14 de junio de 2026",
        "14 giu 2026",
        "14 czerwca 2026",
    ];
    assert_all_give("2026-06-14", &in_words);
    assert_all_give("1958-03-01", &["1Mar58", "1er mars 1958", "1. März 1958", "1. Ma\u{308}rz 1958"]);
}

#[test]
fn a_month_or_a_year_stays_one() {
    let months = ["May 2026", "QuarryMay2026", "site3_May2026", "2026_05", "2026-05_10cm", "05-2026", "ortho_202605"];
    assert_all_give("2026-05", &months);
    assert_all_give("2026-05", &["mayo de 2026", "County May 2026", "2026 May", "Block 3 May 2026", "2026_May_10cm"]);
    let years = [
        "Ortho2023",
        "2023Ortho",
        "County (2023)",
        "ortho_2023_06in",
        "ortho_2023_1",
        "ortho_2023_03_45",
        "2023_0412",
        "2023-2024",
        "Cape May 2023",
        "del_mar_2023",
        "ortho_NAD83_2023",
        "NAD83(2011)_2023",
        "GDA2020_2023",
        "EPSG_2011_2023",
        "dop20_32_565_5932_1_ni_2023",
        "DEM_BS28_2023_1000_1141",
        "ortho_2023_565000_4192000",
        "Ortho2023_7445",
    ];
    assert_all_give("2023", &years);
}

#[test]
fn numbers_that_only_look_like_dates_are_passed_over() {
    let systems = [
        "NAD83_2011",
        "NAD_1983_2011_StatePlane",
        "NAD 1983",
        "GDA2020",
        "MGA 2020 z55",
        "ETRS_1989",
        "ITRF2014",
        "Geoid2018",
        "AUSGeoid2020",
        "EGM2008",
        "WGS_1984",
        "NZTM2000",
        "CH1903+",
        "EPSG_2011",
        "epsg2019",
    ];
    assert_all_give("", &systems);
    let counts = ["Job 2019", "job_2019-06", "#2019", "frame_1958", "IMG_2015", "1999_7445", "7445_1999", "SU1999"];
    assert_all_give("", &counts);
    let measures = ["1920x1080", "1080x1920", "1-2000", "1to2000", "2000m", "2000 dpi", "44.2015", "202006_4192000"];
    assert_all_give("", &measures);
    let codes =
        ["parcel12019", "13SED201410", "f3a2019bc", "7a69f947-2019-4b49-a744-a0d6d3379cfd", "341.322.052", "JPEG2000"];
    assert_all_give("", &codes);
    assert_all_give("", &["2027", "2026-10-01", "Oct 2026", "20310614", "1799", "20261341", "scanned_2024-03-01"]);
}

#[test]
fn a_date_that_could_be_either_way_round_has_both_readings() {
    assert_all_give("2026-08-07|2026-07-08", &["07-08-2026", "7.8.2026", "07082026"]);
    assert_all_give("2014-06-26|2026-06-14", &["14.06.26"]);
    assert_all_give("2026-07-07", &["07-07-2026"]);
    // The other reading is in the future.
    assert_all_give("2026-01-12", &["12-01-2026"]);
}

#[test]
fn any_day_in_any_spelling_is_found_among_other_words() {
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..2000 {
        let Some(date) = day_of(random.u16(1900..2026), random.u16(1..=12), random.u16(1..=31)) else { continue };
        let text = date.to_string();
        let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else { unreachable!() };
        let name = ENGLISH_MONTHS.split(' ').nth(month.parse::<usize>().unwrap() - 1).unwrap();
        let spellings = [
            text.clone(),
            format!("{year}{month}{day}"),
            format!("{year}_{month}_{day}"),
            format!("{day}{}{year}", &name[..3]),
            format!("{name} {day}, {year}"),
            format!("{day}.{month}.{year}"),
            format!("{month}-{day}-{year}"),
        ];
        let before = random.choice(["", "Quarry ", "site_", "NAD83_2011_ortho_", "Job 2019 - "]).unwrap();
        let after = random.choice(["", "_dsm", " 10cm", "_GDA2020", "_0001"]).unwrap();
        let name = format!("{before}{}{after}", random.choice(spellings).unwrap());

        let mentions = find(&Words::of(&name), fixed_today());
        assert!(matches!(&mentions[..], [only] if only.readings.contains(&date)), "{name}: {mentions:?}");
        assert!(mentions[0].readings.len() == 1 || day <= "12", "{name}");
    }
}

#[test]
fn a_typed_date_is_one_date_and_nothing_else() {
    for text in ["2021-06-14", "14 Jun 2021", " June 14, 2021", "14/06/2021", "6/14/21", "2021-06-14T10:30:00Z"] {
        assert_eq!(parse_vintage(text).unwrap().to_string(), "2021-06-14", "{text}");
    }
    assert_eq!(parse_vintage("Mai 1790").unwrap().to_string(), "1790-05");
    assert_eq!(parse_vintage("undated"), Ok(Vintage::UNDATED));
    assert!(matches!(parse_vintage("04/06/2021"), Err(DateError::Ambiguous(..))));
    for text in ["", "21", "June", "2021-13", "2021-02-30", "31 June 2021", "2021 or so", "about 2021", "2021-2022"] {
        assert_eq!(parse_vintage(text), Err(DateError::NotADate), "{text}");
    }
}
