//! What can go wrong, and whose fault it is.

use std::io;

use crate::Selection;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Grid(#[from] terra_grid::Error),
    #[error("no imagery is loaded as {0}")]
    NotLoaded(Selection),
    #[error("{0} has no imagery in that area")]
    NothingThere(Selection),
    #[error(transparent)]
    Warehouse(#[from] terra_warehouse::Error),
    #[error(transparent)]
    Codec(#[from] terra_raster::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The request makes no sense.
    Request,
    /// What was asked for is not in the warehouse.
    Absent,
    /// It may be there, but could not be read or written.
    Storage,
}

impl Error {
    pub fn fault(&self) -> Fault {
        match self {
            Self::Invalid(_) | Self::Grid(_) => Fault::Request,
            Self::NotLoaded(_) | Self::NothingThere(_) => Fault::Absent,
            Self::Warehouse(_) | Self::Codec(_) | Self::Io(_) | Self::Database(_) => Fault::Storage,
        }
    }
}
