//! The attributes of a vector file's layers.

use super::budget::{self, Budget};
use super::{KnownHeadings, Row, Table, TableFormat};
use crate::gdal::database_has_tiles;
use crate::vectors::{PointOptions, Purpose, Value, Wanted, layers_of_file};
use crate::{Result, Scratch, Source};

pub fn read(source: &Source, known: KnownHeadings, budget: &mut Budget, scratch: &Scratch) -> Result<Vec<Table>> {
    let format = TableFormat::of(source.path());
    if format != Some(TableFormat::Shapefile) {
        let file = source.open(scratch)?;
        // One that holds a picture has no attributes to give.
        if format == Some(TableFormat::GeoPackage) && database_has_tiles(&*file)? {
            return Ok(Vec::new());
        }
        budget::check_size(&*file)?;
    }

    let mut tables = Vec::new();
    for listed in layers_of_file(source, Purpose::Attributes, scratch)? {
        let layer = listed.open_for(Purpose::Attributes, &PointOptions::default(), scratch)?;
        let fields: Vec<usize> = (0..layer.fields.len()).filter(|&field| !layer.fields[field].is_key).collect();
        let headings: Vec<String> = fields.iter().map(|&field| layer.fields[field].name.clone()).collect();
        if known(&headings) == 0 {
            continue;
        }
        budget::check_columns(headings.len())?;
        let mut rows = Vec::new();
        layer.read(Wanted { fields: &fields, shapes: false }, &mut |feature| {
            let cells: Vec<String> = feature.values.iter().map(Value::to_string).collect();
            budget.add_row(&cells)?;
            rows.push(Row::new(feature.row, cells));
            Ok(())
        })?;
        rows.retain(|row| row.filled_cells() > 0);
        tables.push(Table { name: listed.is_table().then_some(listed.name), headings, rows });
    }
    Ok(tables)
}
