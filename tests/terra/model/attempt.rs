//! A command that has been run, and whether it was right to go ahead or to refuse.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::rules::Refusal;
use crate::harness::Ran;

pub const DONE: i32 = 0;
pub const REFUSED: i32 = 1;
pub const DONE_WITH_FAULTS: i32 = 3;

pub struct Attempt {
    pub ran: Ran,
    /// Whether the mirrors, as they were, gave cause to refuse it.
    pub for_mirrors: Refusal,
    pub were_mirrors_well: bool,
}

impl Attempt {
    /// Gives the command's report if it went ahead. `refusal` is for any cause but the mirrors.
    pub fn report(&self, refusal: Refusal) -> Result<Option<Value>> {
        let refusal = refusal.max(self.for_mirrors);
        match self.ran.status {
            REFUSED => {
                ensure!(refusal != Refusal::Never, "it was refused, with no cause that the docs give");
                Ok(None)
            }
            DONE | DONE_WITH_FAULTS => {
                ensure!(refusal != Refusal::Required, "it should have been refused");
                let report: Value = serde_json::from_str(&self.ran.stdout)?;
                let has_fault = !self.were_mirrors_well || !list(&report, "rejects").is_empty();
                ensure!(self.ran.status == DONE || has_fault, "it exited with 3, and nothing was wrong");
                Ok(Some(report))
            }
            status => bail!("it exited with {status}"),
        }
    }

    /// A change may be refused for a gone file that it would uncover, if it names the file and is not forced.
    pub fn refusal_for_gone_files(&self, at_risk: &BTreeSet<String>, is_forced: bool) -> Refusal {
        let is_named = at_risk.iter().any(|path| self.ran.stderr.contains(path));
        if is_named && !is_forced { Refusal::Allowed } else { Refusal::Never }
    }
}

pub fn list<'a>(report: &'a Value, field: &str) -> &'a [Value] {
    report[field].as_array().map_or(&[], Vec::as_slice)
}
