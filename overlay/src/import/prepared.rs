//! An import whose file has been read, and which has yet to be stored.

use std::path::PathBuf;
use std::time::Instant;

use tempfile::NamedTempFile;
use terra_warehouse::{Action, Change, Committed, Opaque, Reject, Report};

use super::access::{self, AccessUpdate};
use super::{Error, Imported, RejectedRow, record_of};
use crate::{Builder, Record, Settings};

pub struct Prepared {
    pub report: Imported,
    pub(super) path: PathBuf,
    /// Of the overlay that it replaces.
    pub(super) former: Option<Record>,
    pub(super) settings: Settings,
    pub(super) access: AccessUpdate,
    pub(super) builder: Builder,
    /// What the builder writes.
    pub(super) file: NamedTempFile,
    pub(super) started: Instant,
}

impl Prepared {
    /// Cuts the tiles, and only then calls `begin`, so that other writers do not wait for that.
    pub fn commit<E: From<Error>>(self, begin: impl FnOnce() -> Result<Change, E>) -> Result<(Imported, Committed), E> {
        let Self { mut report, path, former, settings, access, builder, file, started } = self;
        let summary = builder.finish().map_err(Error::from)?;
        let source = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let record = Record { settings, source, summary };

        let change = begin()?;
        // Another import may have taken a field out of view, which this one would put back.
        if record_of(change.base(), &report.name)?.map(|record| record.settings) != former.map(|record| record.settings)
        {
            return Err(Error::from(terra_warehouse::Error::Conflict).into());
        }
        let access = access.for_import(&report.name, Some(change.base()))?;
        report.private = access.private;
        report.project = access.project.clone();
        change.set_overlay_access(&report.name, access);
        change.put_overlay(&report.name, file.path(), Opaque::of(&record)).map_err(Error::from)?;

        let logged = Report { seconds: started.elapsed().as_secs_f64(), ..logged(&report, &record, path) };
        let committed = change.commit(logged).map_err(Error::from)?;
        Ok((report, committed))
    }
}

fn logged(report: &Imported, record: &Record, path: PathBuf) -> Report {
    let reject = |rejected: &RejectedRow| {
        let cause = format!("{} {}: {}", report.row_noun, rejected.row, rejected.cause);
        Reject::new(path.display().to_string(), cause.clone(), cause)
    };
    let note = format!("the overlay {} has {} features, from {}", report.name, report.features, record.source);
    Report { rejects: report.rejections.iter().map(reject).collect(), ..access::report(Action::ImportOverlay, note) }
}
