//! The progress bar of a load. It is drawn only on a terminal.

use std::mem::discriminant;
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use terra_loader::{Observer, Progress};

pub struct Bar {
    bar: ProgressBar,
    latest: Mutex<Progress>,
}

impl Bar {
    pub fn during<T>(work: impl FnOnce(Observer) -> T) -> T {
        let bar = Self { bar: ProgressBar::no_length(), latest: Mutex::new(Progress::Waiting) };
        let result = work(&|progress| bar.show(progress));
        bar.bar.finish_and_clear();
        result
    }

    fn show(&self, progress: Progress) {
        let (template, done, total) = match progress {
            Progress::Waiting => return self.bar.suspend(crate::commands::text::announce_wait),
            Progress::Surveying { done, scenes } => {
                ("Reading {wide_bar} {human_pos}/{human_len} scenes, {eta} left", done, scenes)
            }
            Progress::Cutting { done, tiles } => {
                ("Cutting {wide_bar} {percent}%, {rate} tiles/s, {eta} left", done, tiles)
            }
            Progress::Publishing => ("Syncing the mirrors", 0, 1),
        };
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if discriminant(&std::mem::replace(&mut *latest, progress)) != discriminant(&progress)
            && let Ok(style) = ProgressStyle::with_template(template)
        {
            let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| _ = write!(out, "{:.0}", state.per_sec());
            self.bar.set_style(style.with_key("rate", rate));
            self.bar.reset();
        }
        self.bar.set_length(total);
        self.bar.set_position(done);
    }
}
