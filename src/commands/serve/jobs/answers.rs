//! What a person said about single files of a delivery, as the table that `terra load --table` takes.

use std::collections::{BTreeMap, BTreeSet};

use terra_tileserver::FilePath;
use terra_tileserver::jobs::{BadValue, FileAnswer, given};

use super::arguments::{bad, file_settings, plain_settings};
use super::command_line::CommandLine;

const TABLE_NAME: &str = "answers.csv";
const FILE_HEADING: &str = "file";
/// Each row has a cell for each, so this bounds the table's size.
const MAX_COLUMNS: usize = 100;

/// Its cells that are not blank, by their headings.
type Row = BTreeMap<String, String>;

pub fn add_table(answers: &[FileAnswer], line: &mut CommandLine) -> Result<(), BadValue> {
    let mut rows = Vec::new();
    for (index, answer) in answers.iter().enumerate() {
        let file: FilePath = answer.file.parse().map_err(|cause| bad("answers", cause))?;
        let row = row_of(answer, index + 1, line)?;
        if !row.is_empty() {
            rows.push((file, row));
        }
    }
    let headings: BTreeSet<&str> = rows.iter().flat_map(|(_, row)| row.keys()).map(String::as_str).collect();
    if headings.len() > MAX_COLUMNS {
        return Err(bad("answers", format!("past a limit: they may give {MAX_COLUMNS} settings and fields in all")));
    }
    if !rows.is_empty() {
        line.file_option("table", TABLE_NAME, to_csv(&headings, &rows).map_err(|cause| bad("answers", cause))?);
    }
    Ok(())
}

/// The files that its cells name are added to `line`.
fn row_of(answer: &FileAnswer, number: usize, line: &mut CommandLine) -> Result<Row, BadValue> {
    let mut row = Row::new();
    let mut fill = |heading: String, cell: Option<&str>| row.extend(given(cell).map(|cell| (heading, cell.to_owned())));

    // Headed as its flag, a column is that setting whatever its cells are.
    for (flag, value) in plain_settings(&answer.settings)? {
        fill(format!("--{flag}"), value);
    }
    fill("--credit".into(), answer.settings.credit.as_deref());
    for (flag, file_name, content) in file_settings(&answer.settings) {
        let file_name = format!("{number}-{file_name}");
        line.input(&file_name, content);
        fill(format!("--{flag}"), Some(&file_name));
    }
    for (name, value) in &answer.settings.fields {
        fill(format!("field:{name}"), Some(value));
    }
    if let Some(rough) = &answer.rough {
        fill("longitude".into(), Some(&rough.longitude));
        fill("latitude".into(), Some(&rough.latitude));
        fill("heading".into(), rough.heading.as_deref());
        fill("resolution".into(), rough.resolution.as_deref());
        fill("scale".into(), rough.scale.as_deref());
        fill("dpi".into(), rough.dpi.as_deref());
    }
    Ok(row)
}

fn to_csv(headings: &BTreeSet<&str>, rows: &[(FilePath, Row)]) -> csv::Result<Vec<u8>> {
    let mut csv = Vec::new();
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut csv);
    writer.write_record([FILE_HEADING].iter().chain(headings))?;
    for (file, row) in rows {
        // With `./` before it, no name can be taken for a URL, a comment or a drive.
        writer.write_field(format!("./{file}"))?;
        writer.write_record(headings.iter().map(|heading| row.get(*heading).map_or("", String::as_str)))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(csv)
}
