//! What was decided about a scene, and why. Findings are for people: no code acts on their text.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    File,
    Position,
    System,
    Datum,
    Scale,
    Kind,
    Heights,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The decision, and its reason unless it was given.
    pub text: String,
}

/// Every scene has a dozen findings, so a record leaves out the names of their fields.
type StoredFinding = (Subject, Basis, String);

impl From<StoredFinding> for Finding {
    fn from((subject, basis, text): StoredFinding) -> Self {
        Self { subject, basis, text }
    }
}

impl From<Finding> for StoredFinding {
    fn from(finding: Finding) -> Self {
        (finding.subject, finding.basis, finding.text)
    }
}

/// At most one finding for each subject, in the order of deciding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub(crate) fn set(&mut self, subject: Subject, basis: Basis, text: impl Into<String>) {
        let finding = Finding { subject, basis, text: text.into() };
        match self.0.iter_mut().find(|earlier| earlier.subject == subject) {
            Some(earlier) => *earlier = finding,
            None => self.0.push(finding),
        }
    }

    /// Adds to the text of a finding that has been set.
    pub(crate) fn add_to(&mut self, subject: Subject, more: &str) {
        if let Some(finding) = self.0.iter_mut().find(|finding| finding.subject == subject) {
            finding.text += more;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }
}
