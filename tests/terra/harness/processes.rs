//! Holding up, finding and signalling the processes that a server starts.

use std::process::Command;

use terra_warehouse::{Change, Warehouse};

use super::{Ran, Server, Terra};

pub fn signal(name: &str, process: &str) {
    Ran::of(Command::new("sh").args(["-c", &format!("kill -{name} {process}")])).exits(0);
}

impl Terra {
    /// Every other change waits until this is dropped.
    pub fn lock_warehouse(&self) -> Change {
        Warehouse::open_or_create(&self.path("warehouse").as_path().into()).unwrap().begin(|| ()).unwrap()
    }
}

impl Server {
    /// The id of the process that is making its change.
    pub fn only_child(&self) -> String {
        let parent = format!("PPid:\t{}\n", self.child.id());
        let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
        let is_child = |process: &std::fs::DirEntry| {
            std::fs::read_to_string(process.path().join("status")).is_ok_and(|status| status.contains(&parent))
        };
        processes.find(is_child).unwrap().file_name().into_string().unwrap()
    }
}
