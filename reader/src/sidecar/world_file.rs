//! World files, however their numbers were typed.

use crate::typed_number::{starts_like_a_number, typed_number};
use crate::{Error, Geotransform, Result};

/// Six numbers, the last two being the centre of the first pixel. Lines that do not begin with a number are titles.
pub fn world_file(text: &str) -> Result<Geotransform> {
    let lines = text.split(['\n', '\r']);
    let words: Vec<&str> =
        lines.flat_map(|line| line.split_whitespace().take_while(|word| starts_like_a_number(word))).collect();
    let file_uses_points = words.iter().any(|word| word.contains('.') && !word.contains(','));
    let numbers: Vec<f64> = words.iter().map(|word| typed_number(word, file_uses_points)).collect::<Result<_>>()?;
    let [x_per_column, y_per_column, x_per_row, y_per_row, x, y] = numbers[..] else {
        let count = numbers.len();
        return Err(Error::MalformedSidecar(format!("a world file holds six numbers, and this one has {count}")));
    };
    Ok(Geotransform::from_first_centre([x, y], [x_per_column, y_per_column], [x_per_row, y_per_row]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_file_reads_the_same_however_it_was_typed() {
        for text in [
            "0.5\n0\n0\n-0.5\n424000.25\n4513999.75\n",
            "0,5\r\n0,0\r\n0,0\r\n-0,5\r\n424000,25\r\n4513999,75",
            "World file\r\r  5.0E-1\r0\r0\r−0.5\r424,000.25\r4,513,999.75\r",
            "0,5\n\n0\n0\n-0,5\n424.000,25\n4.513.999,75\n\n",
            "0.5, 0, 0, -0.5, 424000.25, 4513999.75",
            "0.5 pixel 1\n0\n0\n-0.5\n424000.25 east\n4513999.75 north\n",
        ] {
            assert_eq!(world_file(text), Ok(Geotransform([424_000.0, 0.5, 0.0, 4_514_000.0, 0.0, -0.5])), "{text:?}");
        }
    }

    #[test]
    fn a_doubtful_world_file_is_refused_with_the_cause() {
        for (text, cause) in [
            ("0.5\n0\n0\n-0.5\n424,000\n4513999.75", "decimals or thousands"),
            ("0.5\n0\n0\n-0.5\n424000", "has 5"),
            ("1e999\n0\n0\n-1\n0\n0", "not a number"),
        ] {
            assert!(world_file(text).unwrap_err().to_string().contains(cause), "{text:?}");
        }
    }
}
