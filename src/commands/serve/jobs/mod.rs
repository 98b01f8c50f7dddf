//! Runs each of the console's jobs as a `terra` command, in a child process.
//!
//! | Module | Does |
//! |---|---|
//! | `arguments` | Says which command and flags each kind of request is |
//! | `answers` | Writes a load's answers about single files as a table |
//! | `command_line` | Holds those arguments, checks them, and quotes them for a shell |
//! | `supervision` | Follows the child, and holds it to its limits |

mod answers;
mod arguments;
mod command_line;
mod supervision;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use terra_tileserver::jobs::{BadValue, JobEnding, JobMonitor, JobOrder, JobOutcome, JobRunner};
use terra_tileserver::{Intake, UploadLimits};
use terra_warehouse::{Location, Warehouse};

use self::command_line::CommandLine;
use self::supervision::Limits;
use crate::commands::load::Machine;
use crate::commands::upkeep::parse_age;
use crate::commands::{child_process, job_process};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The most that one token may have uploaded and not yet loaded, and so also the largest file
    #[arg(long, default_value = "200GB", value_name = "SIZE")]
    max_upload: ByteSize,
    /// Delete an upload that nothing has been done with for this long, as in 12h or 30d
    #[arg(long, default_value = "7d", value_name = "TIME", value_parser = parse_age)]
    keep_uploads: Duration,
    /// End any job of the console that takes more memory than this
    #[arg(long, default_value = "4GB", value_name = "SIZE")]
    job_memory: ByteSize,
}

impl Options {
    pub fn intake(&self, folder: PathBuf, warehouse: &Warehouse, location: &Location, machine: &Machine) -> Intake {
        let limits = UploadLimits { max_bytes: self.max_upload.as_u64(), keep: self.keep_uploads };
        let runner = ChildRunner { warehouse: location.clone(), machine: machine.clone(), memory: self.job_memory };
        Intake::new(folder, limits, warehouse.clone(), Arc::new(runner))
    }
}

struct ChildRunner {
    warehouse: Location,
    machine: Machine,
    memory: ByteSize,
}

impl JobRunner for ChildRunner {
    fn command(&self, order: &JobOrder) -> Result<String, BadValue> {
        let line = arguments::of(order)?;
        line.check()?;
        Ok(line.for_shell())
    }

    fn run(&self, order: &JobOrder, report: &File, monitor: &JobMonitor) -> JobEnding {
        let line = match arguments::of(order) {
            Ok(line) => line,
            Err(BadValue { field, cause }) => return JobOutcome::Failed { cause: format!("{field}: {cause}") }.into(),
        };
        let limits = Limits::new(self.memory, order.request.is_dry_run());
        let ending =
            self.spawn(order, &line, report).and_then(|child| supervision::follow(child, report, limits, monitor));
        ending.unwrap_or_else(|cause| JobOutcome::Failed { cause: format!("the job cannot be run: {cause}") }.into())
    }
}

impl ChildRunner {
    fn spawn(&self, order: &JobOrder, line: &CommandLine, report: &File) -> io::Result<Child> {
        line.write_inputs()?;
        let mut command = child_process::command(&order.by);
        // Named by a flag, the warehouse's path would be in every command that a message suggests.
        let location = self.warehouse.path().map_or_else(|| self.warehouse.to_string().into(), PathBuf::from);
        command.env("TERRA_WAREHOUSE", location);
        command.env(job_process::VARIABLE, order.id.to_string());
        self.machine.pass_to(&mut command);
        command.args(line.for_child()).stdout(report.try_clone()?).stderr(Stdio::piped()).spawn()
    }
}
