//! The progress bar of a load. It is drawn only on a terminal.

use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use terra_loader::{Monitor, Progress};

use crate::commands::job_process;

const INSPECTING: &str = "Reading {wide_bar} {human_pos}/{human_len} scenes, {eta} left";
const PREVIEWING: &str = "Drawing {wide_bar} {human_pos}/{human_len} thumbnails, {eta} left";
const MATCHING: &str = "Matching {wide_bar} {human_pos}/{human_len}, {eta} left";
const BALANCING: &str = "Balancing {wide_bar} {percent}%, {eta} left";
const COPYING: &str = "Copying originals {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left";
const CARRYING: &str = "Carrying tiles over {wide_bar} {percent}%, {eta} left";
const CUTTING: &str = "Cutting {wide_bar} {percent}%, {rate} tiles/s, {eta} left";
const COMMITTING: &str = "Syncing the mirrors";

pub struct Bar {
    bar: ProgressBar,
    /// That of the step being shown.
    template: Mutex<&'static str>,
}

impl Bar {
    pub fn during<T>(work: impl FnOnce(&Monitor) -> T) -> T {
        if let Some(monitor) = job_process::monitor() {
            return work(monitor);
        }
        let bar = Self { bar: ProgressBar::no_length(), template: Mutex::new("") };
        let result = work(&Monitor::new(|progress| bar.show(progress)));
        bar.bar.finish_and_clear();
        result
    }

    fn show(&self, progress: Progress) {
        match progress {
            Progress::Waiting => self.bar.suspend(crate::commands::text::announce_wait),
            Progress::Inspecting { done, files } => self.show_step(INSPECTING, done, files),
            Progress::Previewing { done, files } => self.show_step(PREVIEWING, done, files),
            Progress::Matching { done, groups } => self.show_step(MATCHING, done, groups),
            Progress::Balancing { done, steps } => self.show_step(BALANCING, done, steps),
            Progress::CopyingOriginals { done, bytes } => self.show_step(COPYING, done, bytes),
            Progress::Carrying { done, segments } => self.show_step(CARRYING, done, segments),
            Progress::Cutting { done, tiles } => self.show_step(CUTTING, done, tiles),
            Progress::Committing => self.show_step(COMMITTING, 0, 1),
        }
    }

    fn show_step(&self, template: &'static str, done: u64, total: u64) {
        let mut shown = self.template.lock().unwrap_or_else(PoisonError::into_inner);
        if *shown != template
            && let Ok(style) = ProgressStyle::with_template(template)
        {
            *shown = template;
            self.bar.set_style(style.with_key("rate", write_rate));
            self.bar.reset();
        }
        self.bar.set_length(total);
        self.bar.set_position(done);
    }
}

fn write_rate(state: &ProgressState, out: &mut dyn std::fmt::Write) {
    // It is written to a string, which cannot fail.
    let _ = write!(out, "{:.0}", state.per_sec());
}
