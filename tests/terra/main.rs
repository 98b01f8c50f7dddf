//! Drives the `terra` binary from outside. One test binary, so that it links once.

mod aligning;
mod balancing;
mod console;
mod editing;
mod exports;
mod harness;
mod importing;
mod listing;
mod load;
mod measuring;
mod model;
mod originals;
mod places;
mod remote;
mod serving;
mod storage;
mod tables;
mod upgrade;
mod watch;
