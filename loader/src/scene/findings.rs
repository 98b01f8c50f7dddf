//! What was decided about a scene, and why. Findings are for people: no code acts on their text.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a finding is about, in the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    File,
    Position,
    System,
    Datum,
    Scale,
    Kind,
    Theme,
    Heights,
    Unit,
    Stretch,
    Bands,
    Alpha,
    Nodata,
    Vintage,
    Margin,
    Collar,
}

impl fmt::Display for Subject {
    /// The same word as in a record.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// How far a finding can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// A setting says so.
    Given,
    /// The file or a sidecar says so, or it follows from what they say.
    Read,
    /// Terra inferred it from names, values or custom.
    Guessed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredFinding", into = "StoredFinding")]
pub struct Finding {
    pub subject: Subject,
    pub basis: Basis,
    /// What was decided, as in "2021-06-14".
    pub answer: String,
    /// The kind of evidence, as in "from its name". It holds none of the scene's own names or numbers, so that a report
    /// can count the scenes that share it. Empty if there is nothing to explain.
    pub reason: String,
}

impl Finding {
    pub(crate) fn new(subject: Subject, basis: Basis, answer: impl Into<String>, reason: &str) -> Self {
        Self { subject, basis, answer: answer.into(), reason: reason.to_owned() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.answer)?;
        if self.reason.is_empty() { Ok(()) } else { write!(f, ", {}", self.reason) }
    }
}

/// Every scene has a dozen findings, so a record leaves out the names of their fields.
#[derive(Serialize, Deserialize)]
struct StoredFinding(Subject, Basis, String, #[serde(default, skip_serializing_if = "String::is_empty")] String);

impl From<StoredFinding> for Finding {
    fn from(StoredFinding(subject, basis, answer, reason): StoredFinding) -> Self {
        Self { subject, basis, answer, reason }
    }
}

impl From<Finding> for StoredFinding {
    fn from(finding: Finding) -> Self {
        Self(finding.subject, finding.basis, finding.answer, finding.reason)
    }
}

/// At most one finding for each subject, in the order of deciding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// For an answer that needs no reason.
    pub(crate) fn set(&mut self, subject: Subject, basis: Basis, answer: impl Into<String>) {
        self.explain(subject, basis, answer, "");
    }

    pub(crate) fn explain(&mut self, subject: Subject, basis: Basis, answer: impl Into<String>, reason: &str) {
        self.record(Finding::new(subject, basis, answer, reason));
    }

    pub(crate) fn record(&mut self, finding: Finding) {
        match self.0.iter_mut().find(|earlier| earlier.subject == finding.subject) {
            Some(earlier) => *earlier = finding,
            None => self.0.push(finding),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }
}
