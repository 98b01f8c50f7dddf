//! A shapefile: the shapes in its `.shp`, in the order of its `.shx`, with its `.dbf`, `.cpg` and `.prj`.

use std::io::{BufReader, Cursor, ErrorKind, Read};
use std::sync::Arc;

use geo::{Coord, Geometry, LineString, MultiLineString, MultiPoint, Point};
use shapefile::record::traits::HasXY;
use shapefile::{PolygonRing, ReadableShape, Shape, ShapeReader};

use super::dbf::Dbf;
use super::feature::{BadShape, Feature, Field};
use super::layer::{FeatureSource, Layer, StatedCrs, Visit, Wanted};
use super::rings;
use crate::sources::RangeStream;
use crate::{Error, RangeReader, Result, Scratch, Source, extension_of, sidecar};

/// Of the `.shp` and of the `.shx`.
const FILE_HEADER_BYTES: u64 = 100;
/// A record's header, and an entry of the `.shx`, are each two big-endian numbers.
const PAIR_BYTES: u64 = 8;
/// Lengths and offsets count these.
const WORD_BYTES: u64 = 2;

struct Shapefile {
    /// `None` if only the attributes are read.
    shapes: Option<Shapes>,
    dbf: Option<Dbf>,
}

struct Shapes {
    shp: Arc<dyn RangeReader>,
    /// Where the last record ends.
    end: u64,
    /// An editor puts a changed shape at the end of the `.shp`, and leaves the old one there. Only this tells.
    shx: Option<Arc<dyn RangeReader>>,
}

pub fn open(source: &Source, shp: Arc<dyn RangeReader>, scratch: &Scratch) -> Result<Layer> {
    let reader = ShapeReader::new(RangeStream::whole(&*shp)).map_err(|_| Error::corrupt("it is not a shapefile"))?;
    let end = u64::from(reader.header().file_length.cast_unsigned()) * WORD_BYTES;
    drop(reader);
    if end > shp.size() {
        return Err(Error::Truncated);
    }
    let shx = beside(source, "shx", scratch)?.map(|(_, shx)| shx);
    let dbf = dbf_of(source, scratch)?;
    let crs = match beside(source, "prj", scratch)? {
        Some((prj, _)) => StatedCrs::Named(sidecar::read_text(&prj, scratch)?),
        None => StatedCrs::Unstated,
    };
    let fields = dbf.as_ref().map(Dbf::fields).unwrap_or_default();
    Ok(Layer::new(fields, crs, Shapefile { shapes: Some(Shapes { shp, end, shx }), dbf }))
}

/// `source` is the `.shp` or the `.dbf`.
pub fn open_attributes(source: &Source, scratch: &Scratch) -> Result<Layer> {
    let dbf = dbf_of(source, scratch)?.ok_or_else(|| Error::MissingPart { name: "its .dbf".to_owned() })?;
    Ok(Layer::new(dbf.fields(), StatedCrs::Unstated, Shapefile { shapes: None, dbf: Some(dbf) }))
}

fn dbf_of(source: &Source, scratch: &Scratch) -> Result<Option<Dbf>> {
    let file = if extension_of(source.path()) == "dbf" {
        source.open(scratch)?
    } else {
        let Some((_, file)) = beside(source, "dbf", scratch)? else { return Ok(None) };
        file
    };
    let code_page = beside(source, "cpg", scratch)?.map(|(cpg, _)| sidecar::read_text(&cpg, scratch)).transpose()?;
    Dbf::open(file, code_page.as_deref()).map(Some)
}

/// The sidecar with this extension, in lower or upper case, and its bytes. An empty one counts as none.
fn beside(source: &Source, extension: &str, scratch: &Scratch) -> Result<Option<(Source, Arc<dyn RangeReader>)>> {
    for spelling in [extension.to_owned(), extension.to_uppercase()] {
        let path = source.path().with_extension(spelling);
        let sidecar = source.with_file_name(path.file_name().unwrap_or_default());
        match sidecar.open(scratch) {
            Ok(bytes) if bytes.size() > 0 => return Ok(Some((sidecar, bytes))),
            Ok(_) | Err(Error::Io { kind: ErrorKind::NotFound, .. }) => {}
            // A bucket that may not be listed denies a file that it lacks.
            Err(error) if source.is_remote() && !error.may_pass() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

impl FeatureSource for Shapefile {
    fn read(&self, _fields: &[Field], wanted: Wanted, visit: Visit) -> Result<()> {
        let mut shapes = self.shapes.as_ref().filter(|_| wanted.shapes).map(ShapeRecords::new);
        let mut records = self.dbf.as_ref().map(Dbf::records);
        let record_count = self.dbf.as_ref().map(|dbf| dbf.record_count);
        for row in 1.. {
            let has_record = record_count.map(|count| row <= count);
            let shape = match &mut shapes {
                Some(shapes) => shapes.next_shape()?,
                None => has_record.unwrap_or(false).then_some(Err(BadShape::Missing)),
            };
            if has_record.is_some_and(|has_record| has_record != shape.is_some()) {
                return Err(Error::corrupt("its .shp and its .dbf have different numbers of records"));
            }
            let Some(shape) = shape else { break };
            let values = match &mut records {
                Some(records) => records.next_values(wanted.fields)?,
                None => Some(Vec::new()),
            };
            if let Some(values) = values {
                visit(Feature { row, shape, values })?;
            }
        }
        Ok(())
    }
}

type Stream<'a> = BufReader<RangeStream<&'a dyn RangeReader>>;

/// Each record is parsed by itself, so a damaged one spoils no other.
struct ShapeRecords<'a> {
    shapes: &'a Shapes,
    shp: Stream<'a>,
    /// Of `shp`.
    position: u64,
    index: Option<Stream<'a>>,
    record: Vec<u8>,
}

impl<'a> ShapeRecords<'a> {
    fn new(shapes: &'a Shapes) -> Self {
        let after_header =
            |file: &'a Arc<dyn RangeReader>| RangeStream::buffered(&**file, FILE_HEADER_BYTES..file.size());
        let index = shapes.shx.as_ref().map(after_header);
        Self { shapes, shp: after_header(&shapes.shp), position: FILE_HEADER_BYTES, index, record: Vec::new() }
    }

    /// `None` after the last.
    fn next_shape(&mut self) -> Result<Option<Result<Geometry, BadShape>>> {
        let start = match &mut self.index {
            Some(index) => match read_pair(index) {
                Ok([offset, _]) => offset * WORD_BYTES,
                Err(Error::Truncated) => return Ok(None),
                Err(error) => return Err(error),
            },
            None if self.position + PAIR_BYTES > self.shapes.end => return Ok(None),
            None => self.position,
        };
        if start < FILE_HEADER_BYTES {
            return Ok(Some(Err(BadShape::Missing)));
        }
        self.shp.seek_relative(start.cast_signed() - self.position.cast_signed())?;
        let [_number, words] = read_pair(&mut self.shp)?;
        self.position = start + PAIR_BYTES;

        let length = words * WORD_BYTES;
        if self.position + length > self.shapes.shp.size() {
            let cause = BadShape::malformed("it runs past the end of the file");
            return if self.index.is_some() { Ok(Some(Err(cause))) } else { Err(Error::Truncated) };
        }
        self.record.resize(length as usize, 0);
        self.shp.read_exact(&mut self.record)?;
        self.position += length;
        let shape = Shape::read_from(&mut Cursor::new(&self.record), i32::try_from(length).unwrap_or(i32::MAX));
        Ok(Some(shape.map_err(|_| BadShape::malformed("its record is damaged")).and_then(geometry)))
    }
}

fn read_pair(stream: &mut Stream) -> Result<[u64; 2]> {
    let mut pair = [[0; 4]; 2];
    stream.read_exact(pair.as_flattened_mut())?;
    Ok(pair.map(|number| u32::from_be_bytes(number).into()))
}

/// Heights and measures are dropped.
fn geometry(shape: Shape) -> Result<Geometry, BadShape> {
    Ok(match shape {
        Shape::NullShape => return Err(BadShape::Missing),
        Shape::Multipatch(_) => return Err(BadShape::Unsupported("a multipatch")),
        Shape::Point(point) => Point(corner(&point)).into(),
        Shape::PointM(point) => Point(corner(&point)).into(),
        Shape::PointZ(point) => Point(corner(&point)).into(),
        Shape::Multipoint(shape) => points(shape.points()),
        Shape::MultipointM(shape) => points(shape.points()),
        Shape::MultipointZ(shape) => points(shape.points()),
        Shape::Polyline(shape) => lines(shape.parts()),
        Shape::PolylineM(shape) => lines(shape.parts()),
        Shape::PolylineZ(shape) => lines(shape.parts()),
        Shape::Polygon(shape) => polygons(shape.rings())?,
        Shape::PolygonM(shape) => polygons(shape.rings())?,
        Shape::PolygonZ(shape) => polygons(shape.rings())?,
    })
}

fn corner(point: &impl HasXY) -> Coord {
    Coord { x: point.x(), y: point.y() }
}

fn line(points: &[impl HasXY]) -> LineString {
    points.iter().map(corner).collect()
}

fn points(points: &[impl HasXY]) -> Geometry {
    MultiPoint(line(points).into_points()).into()
}

fn lines(parts: &[Vec<impl HasXY>]) -> Geometry {
    MultiLineString(parts.iter().map(|part| line(part)).collect()).into()
}

fn polygons(rings: &[PolygonRing<impl HasXY>]) -> Result<Geometry, BadShape> {
    rings::polygons(rings.iter().map(|ring| line(ring.points())).collect()).map(Geometry::from)
}
