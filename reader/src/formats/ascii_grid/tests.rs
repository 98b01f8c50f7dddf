use std::sync::Arc;

use crate::{Geotransform, Result, open_image};

const CLEAN: &str = "ncols 3\nnrows 2\nxllcorner 600000.5\nyllcorner 5026000\ncellsize 2.5\nNODATA_value -9999\n1.5 2 -9999\n4 -5.25 6\n";

fn read(text: &str) -> Result<(Option<Geotransform>, Option<f64>, Vec<f32>)> {
    let image = open_image(Arc::new(text.as_bytes().to_vec()))?;
    let mut values = Vec::new();
    for block in image.decoder.layout().blocks() {
        image.decoder.read(block, &mut |slab| {
            values.extend(bytemuck::pod_collect_to_vec::<u8, f32>(slab.bytes));
            Ok(())
        })?;
    }
    Ok((image.metadata.geotransform, image.metadata.nodata, values))
}

#[test]
fn a_grid_reads_the_same_however_it_was_saved() {
    let geotransform = Geotransform([600_000.5, 2.5, 0.0, 5_026_005.0, 0.0, -2.5]);
    let expected = (Some(geotransform), Some(-9999.0), vec![1.5, 2.0, -9999.0, 4.0, -5.25, 6.0]);
    for text in [
        CLEAN.to_owned(),
        CLEAN.to_uppercase().replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n").replace(' ', " \t "),
        CLEAN.replace('.', ","),
        CLEAN.replace('.', ",").replace(' ', ";"),
        CLEAN.replace(' ', ","),
        CLEAN.replace(' ', ", "),
        CLEAN.replace('-', "−"),
        CLEAN.replace("xllcorner 600000.5", "xllcenter 600001.75").replace("yllcorner 5026000", "yllcentre 5026001.25"),
        CLEAN.replace("cellsize 2.5", "dx 2.5\ndy 2.5"),
        CLEAN.replace("2 -9999\n4 ", "2\n-9999 4\n"),
        CLEAN.replace("1.5 ", "0.15D1 ").trim_end().to_owned(),
        format!("\u{feff}{CLEAN}\u{1a}"),
        format!("North county\n2021 lidar\n\n{CLEAN}"),
        "north: 5026005\nsouth: 5026000\neast: 600008\nwest: 600000.5\nrows: 2\ncols: 3\nnull: -9999\ntype: float\n\
         1.5 2 -9999\n4 -5.25 6\n"
            .to_owned(),
    ] {
        assert_eq!(read(&text), Ok(expected.clone()), "{text:?}");
    }
}

#[test]
fn a_doubtful_grid_is_refused_with_the_cause() {
    for (old, new, cause) in [
        (" 6\n", "\n", "truncated"),
        (" 6\n", " 6 7\n", "promises 6 numbers, and it holds 7"),
        (" 6\n", " six\n", "\"six\" in row 2 is not a number"),
        ("1.5 2", "1,500 2", "decimals or thousands"),
        ("cellsize 2.5\n", "", "lacks cellsize"),
        ("cellsize 2.5", "cellsize 0", "no size"),
        ("ncols 3", "ncols 900000", "truncated"),
    ] {
        let error = read(&CLEAN.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains(cause), "{new:?}: {error}");
    }
}

#[test]
fn a_grid_in_utf_16_is_refused_as_that() {
    let bytes = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(open_image(Arc::new(bytes)).err(), Some(crate::Error::Utf16Grid));
}

#[test]
fn missing_values_are_nan_in_any_spelling() {
    for missing in ["nan", "-nan", "NULL", "-1.#IND", "1.#QNAN", "-1.7976931348623157e+308"] {
        let (_, nodata, values) = read(&CLEAN.replace("-9999", missing)).unwrap();
        assert!(nodata.is_none() && values[2].is_nan() && values[3] == 4.0, "{missing}");
    }
}

#[test]
fn random_grids_wrapped_at_random_give_their_values() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        // The larger ones are several chunks, and so are their blocks.
        let columns = random.usize(1..3000);
        let rows = random.usize(1..140);
        let values: Vec<f32> = (0..columns * rows).map(|_| random.f32() * 9000.0 - 400.0).collect();
        let mut text = format!("ncols {columns}\nnrows {rows}\nxllcorner 0\nyllcorner 0\ncellsize 1\n");
        for value in &values {
            text += &value.to_string();
            text += [" ", "  ", "\r\n", "\t"][random.usize(..4)];
        }
        assert!(read(&text).unwrap().2 == values, "seed {seed}");
    }
}
