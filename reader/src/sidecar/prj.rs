//! The coordinate system in a `.prj`: well-known text, ArcInfo's older keywords, a PROJ string, a code or a name.

use std::sync::LazyLock;

use terra_grid::{Crs, Memo};

use super::prj_arcinfo;
use crate::{Error, Result};

/// The longest well-known text of a registered system is under 10 KB.
const MAX_PRJ_BYTES: usize = 64 << 10;

pub fn prj(text: &str) -> Result<Crs> {
    static READ: LazyLock<Memo<String, Result<Crs>>> = LazyLock::new(Memo::default);
    if text.len() > MAX_PRJ_BYTES {
        return Err(Error::unusable_crs(format!("past a limit: a .prj may hold {} KiB", MAX_PRJ_BYTES >> 10)));
    }
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    if lines.is_empty() {
        return Err(Error::unusable_crs("it is empty"));
    }
    let text = lines.join("\n");
    READ.get(&text, || match prj_arcinfo::read(&lines) {
        Some(crs) => crs,
        None => Ok(Crs::parse(&text)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prj_is_read_as_people_save_it() {
        let wkt = Crs::epsg(26910).unwrap().wkt().unwrap();
        for text in [
            format!("\u{feff}{}\r\n\0", wkt.replace(",PARAMETER", ",\r\n    PARAMETER")),
            "# The county's system\nEPSG:26910\n".to_owned(),
            "26910\r".to_owned(),
            "NAD83 / UTM zone 10N\n".to_owned(),
            r#"LOCAL_CS["NAD83 / UTM zone 10N",UNIT["metre",1]]"#.to_owned(),
            "\u{feff}projection utm\r\nzone 10\r\ndatum nad83\r\nunits meters\r\nparameters\r\n".to_owned(),
        ] {
            assert_eq!(prj(&text).unwrap().code(), Some(26910), "{text}");
        }
    }

    #[test]
    fn a_local_grid_is_known_for_one() {
        for text in [
            r#"LOCAL_CS["Local Coordinates (m)",LOCAL_DATUM["Local Datum",0],UNIT["metre",1]]"#,
            r#"ENGCRS["Site",EDATUM["Peg 1"],CS[Cartesian,2],AXIS["x",east],AXIS["y",north],LENGTHUNIT["metre",1]]"#,
            "Projection LOCAL\nUnits FEET",
        ] {
            assert!(matches!(prj(text), Err(Error::Crs(terra_grid::Error::LocalGrid { .. }))), "{text}");
        }
    }

    #[test]
    fn edited_text_loses_the_code_that_it_came_with() {
        let wkt = Crs::epsg(2226).unwrap().wkt().unwrap();
        assert_eq!(prj(&wkt).unwrap().code(), Some(2226));
        assert_eq!(prj(&wkt.replace("6561666.667", "561666.667")).unwrap().code(), None);
    }
}
