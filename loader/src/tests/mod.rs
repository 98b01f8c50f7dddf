//! Tests of whole changes, through the crate's entry points, on small generated scenes.

mod files;
mod identity;
mod mutation;
mod outlines;
mod planner;
mod records;
mod room;
mod shards;
mod site;
