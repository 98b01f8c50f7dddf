//! Figures in columns, for people to read.

use indicatif::HumanCount;

use crate::commands::text::printable;

/// Stands for a figure that is not known.
pub const UNKNOWN: &str = "-";

/// The first column is names, and is set to the left.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        if column == 0 { format!("{text:<width$}") } else { format!("{text:>width$}") }
    };
    let line = |row: &Vec<String>| row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ");
    rows.iter().map(|row| printable(&line(row))).collect()
}

/// As in `23,884,170`, `412.6` and `0.38`.
pub fn figure(number: f64) -> String {
    match number.abs() {
        size if size >= 1000.0 => format!("{}{}", if number < 0.0 { "-" } else { "" }, HumanCount(size.round() as u64)),
        size if size >= 10.0 => format!("{number:.1}"),
        size if size >= 0.005 => format!("{number:.2}"),
        _ => "0.00".to_owned(),
    }
}

pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.1 => "<0.1%".to_owned(),
        percent if percent > 99.9 && percent < 100.0 => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}
