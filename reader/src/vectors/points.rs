//! A table of points: delimited text or a workbook, with a column for each coordinate.

use geo::{Geometry, Point};

use super::feature::{BadShape, Feature, Field, FieldType, Value};
use super::layer::{FeatureSource, Layer, StatedCrs, Visit, Wanted};
use super::point_columns::{self, Axis, Pair};
use crate::point_pairs::DecimalMark;
use crate::tables::{self, Row, TableFormat};
use crate::{Error, Result, Scratch, Source};

#[derive(Clone, Copy)]
pub struct PointOptions {
    /// Whether a person has named a projected system. A table that has both x and longitude is then read by its x.
    pub is_projected: bool,
    /// Reads a longitude or latitude that is not a plain number, such as 47°14′N.
    pub parse_angle: fn(&str, Axis) -> Option<f64>,
}

impl Default for PointOptions {
    fn default() -> Self {
        Self { is_projected: false, parse_angle: |_, _| None }
    }
}

struct Points {
    rows: Vec<Row>,
    columns: Pair,
    mark: DecimalMark,
    /// `None` if the columns are not headed as degrees.
    parse_angle: Option<fn(&str, Axis) -> Option<f64>>,
}

pub fn open(source: &Source, options: &PointOptions, scratch: &Scratch) -> Result<Layer> {
    let has_points = |headings: &[String]| {
        usize::from(point_columns::in_degrees(headings).or_else(|| point_columns::on_grid(headings)).is_some())
    };
    let mut tables = tables::read(source, &has_points, scratch)?;
    if tables.len() > 1 {
        return Err(Error::Ambiguous(
            "several of its sheets hold points; save the one that you want as CSV".to_owned(),
        ));
    }
    let table = tables.pop().ok_or(Error::NoPointColumns)?;

    let on_grid = point_columns::on_grid(&table.headings);
    let in_degrees = point_columns::in_degrees(&table.headings).filter(|_| !options.is_projected || on_grid.is_none());
    let columns = in_degrees.or(on_grid).ok_or(Error::NoPointColumns)?;
    let mut rows = table.rows;
    rows.retain(|row| row.cells != table.headings);

    let mark = match DecimalMark::of(rows.iter().flat_map(|row| columns.map(|column| row.cell(column)))) {
        // Degrees have no thousands.
        DecimalMark::Unknown if in_degrees.is_some() && has_comma(&rows, columns) => DecimalMark::Comma,
        mark => mark,
    };
    drop_totals(&mut rows, columns[0], mark);
    let field = |(column, heading): (usize, &String)| Field::new(heading, type_of(&rows, column, mark));
    let fields = table.headings.iter().enumerate().map(field).collect();
    let crs = if in_degrees.is_some() { StatedCrs::Degrees } else { StatedCrs::Unstated };
    let parse_angle = in_degrees.map(|_| options.parse_angle);
    let mut layer = Layer::new(fields, crs, Points { rows, columns, mark, parse_angle });
    layer.row_noun = TableFormat::of(source.path()).unwrap_or(TableFormat::Delimited).row_noun();
    Ok(layer)
}

/// Those at the foot of the table. A point may be called Total too, so a row goes only if it has no coordinate in
/// `column`, or has the sum or the mean of those above.
fn drop_totals(rows: &mut Vec<Row>, column: usize, mark: DecimalMark) {
    /// As a fraction: a spreadsheet rounds what it shows.
    const TOLERANCE: f64 = 1e-6;
    let coordinate = |row: &Row| mark.read(row.cell(column), row.line).ok();
    let first_total = rows.iter().rposition(|row| !row.is_sum()).map_or(0, |last_point| last_point + 1);
    let foot = rows.split_off(first_total);
    if foot.is_empty() {
        return;
    }
    let sum: f64 = rows.iter().filter_map(coordinate).sum();
    let totals = [sum, sum / rows.len() as f64];
    let is_total = |value: f64| totals.iter().any(|total| (value / total - 1.0).abs() < TOLERANCE);
    let is_point = |row: &Row| !row.cell(column).is_empty() && !coordinate(row).is_some_and(is_total);
    rows.extend(foot.into_iter().filter(is_point));
}

fn has_comma(rows: &[Row], columns: Pair) -> bool {
    rows.iter().any(|row| columns.iter().any(|&column| row.cell(column).contains(',')))
}

/// A column holds numbers only if each would be shown just as it is written. So parcel 00123 and lot 2.10 stay text.
fn type_of(rows: &[Row], column: usize, mark: DecimalMark) -> FieldType {
    let cells = || rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
    let is_all = |of_type| cells().next().is_some() && cells().all(|cell| number(cell, of_type, mark).is_some());
    [FieldType::Integer, FieldType::Real].into_iter().find(|&of_type| is_all(of_type)).unwrap_or(FieldType::Text)
}

fn number(cell: &str, of_type: FieldType, mark: DecimalMark) -> Option<Value> {
    let written =
        if mark == DecimalMark::Comma && !cell.contains('.') { cell.replace(',', ".") } else { cell.to_owned() };
    let value = match of_type {
        FieldType::Integer => Value::Integer(written.parse().ok()?),
        FieldType::Real => Value::real(written.parse().ok()?),
        FieldType::Text | FieldType::Boolean => return None,
    };
    (value.to_string() == written).then_some(value)
}

impl FeatureSource for Points {
    fn read(&self, fields: &[Field], wanted: Wanted, visit: Visit) -> Result<()> {
        for row in &self.rows {
            let value = |&column: &usize| {
                let cell = row.cell(column);
                number(cell, fields[column].of_type, self.mark).unwrap_or_else(|| Value::text(cell))
            };
            let values = wanted.fields.iter().map(value).collect();
            visit(Feature { row: row.line, shape: self.point(row, fields), values })?;
        }
        Ok(())
    }
}

impl Points {
    fn point(&self, row: &Row, fields: &[Field]) -> Result<Geometry, BadShape> {
        if let Some(flaw) = row.flaw {
            return Err(BadShape::NoPoint(flaw.to_string()));
        }
        let coordinate = |column: usize, axis: Axis| {
            let cell = row.cell(column);
            let as_angle = self.parse_angle.and_then(|parse| parse(cell, axis));
            as_angle.or_else(|| self.mark.read(cell, row.line).ok()).ok_or_else(|| {
                let heading = &fields[column].name;
                BadShape::NoPoint(match cell {
                    "" => format!("its {heading} is empty"),
                    _ if self.mark == DecimalMark::Unknown && cell.contains(',') => {
                        format!("the comma in its {heading} may mark decimals or thousands; write it with a point")
                    }
                    _ => format!("its {heading} is not a coordinate"),
                })
            })
        };
        let [east, north] = self.columns;
        Ok(Point::new(coordinate(east, Axis::East)?, coordinate(north, Axis::North)?).into())
    }
}
