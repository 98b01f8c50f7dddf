//! End-to-end tests: storage.

mod bucket;
mod commands;
mod contract;
mod files;
mod frozen_store;
mod live;
pub mod proxy;
mod recovery;
mod s3;
pub mod seaweed;
pub mod toy;
