//! Takes the server's paths out of what a job has said. An uploaded file keeps its path within its delivery, and any
//! other only its name.

use std::path::Path;

use serde_json::Value;

use crate::intake::deliveries::FILES_FOLDER;

/// The whole value of one of these may be a path.
const PATH_KEYS: [&str; 3] = ["path", "source", "file"];
/// These tell of the whole warehouse, and so of other projects.
const OPERATORS_KEYS: [&str; 3] = ["commit", "mirrors_down", "degraded"];
/// In a message, a path begins after one of these. It may hold spaces, so it runs to the last slash before an end.
const PATH_LEADS: [char; 7] = [' ', '\n', '(', '`', '\'', '"', '='];
const PATH_ENDS: [&str; 5] = [": ", "; ", ", ", " /", "\n"];
const WHOLE_DELIVERY: &str = "the delivery";

pub struct Redaction {
    /// The folder of all deliveries. A scene may have come from an earlier one.
    deliveries: String,
}

impl Redaction {
    pub fn new(deliveries: &Path) -> Self {
        Self { deliveries: deliveries.to_string_lossy().into_owned() }
    }

    pub fn report(&self, report: &mut Value) {
        match report {
            Value::String(text) if text.contains('/') => *text = self.message(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.report(item)),
            Value::Object(members) => {
                for (key, member) in members {
                    match member {
                        Value::String(path) if PATH_KEYS.contains(&key.as_str()) => *path = self.path(path),
                        other => self.report(other),
                    }
                }
            }
            _ => {}
        }
    }

    pub fn message(&self, message: &str) -> String {
        let mut redacted = String::new();
        let mut rest = message;
        while let Some(start) = start_of_path(rest) {
            redacted += &rest[..start];
            let from_path = &rest[start..];
            rest = match self.after_delivery(from_path) {
                Some(after) => after.strip_prefix('/').unwrap_or_else(|| {
                    redacted += WHOLE_DELIVERY;
                    after
                }),
                None => after_folders(from_path),
            };
        }
        redacted + rest
    }

    fn path(&self, path: &str) -> String {
        if let Some(within) = self.after_delivery(path) {
            return within.trim_start_matches('/').to_owned();
        }
        if path.starts_with('/') || terra_reader::is_url(Path::new(path)) {
            return path.rsplit('/').next().unwrap_or_default().to_owned();
        }
        self.message(path)
    }

    /// What follows, if the text begins with the folder of some delivery's files.
    fn after_delivery<'a>(&self, text: &'a str) -> Option<&'a str> {
        let (_id, within) = text.strip_prefix(&self.deliveries)?.strip_prefix('/')?.split_once('/')?;
        within.strip_prefix(FILES_FOLDER)
    }
}

pub fn hide_from_uploader(report: &mut Value) {
    if let Value::Object(members) = report {
        members.retain(|key, _| !OPERATORS_KEYS.contains(&key.as_str()));
    }
}

fn start_of_path(text: &str) -> Option<usize> {
    text.match_indices('/').map(|(index, _)| index).find(|&index| {
        let is_led = index == 0 || text[..index].ends_with(PATH_LEADS);
        // "NAD83 / UTM" has none.
        is_led && text[index + 1..].starts_with(|next: char| !next.is_whitespace())
    })
}

/// The text begins with a slash.
fn after_folders(text: &str) -> &str {
    let end = PATH_ENDS.iter().filter_map(|end| text.find(end)).min().unwrap_or(text.len());
    &text[text[..end].rfind('/').unwrap_or_default() + 1..]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_names_and_paths_within_a_delivery_are_left() {
        let redaction = Redaction::new(Path::new("/srv/my maps/.deliveries"));
        let files = "/srv/my maps/.deliveries/abc/files.upload";
        let mut report = json!({
            "scenes": [{"path": format!("{files}/June 14/a.tif")}, {"path": "/data/x, y/b.tif"}, {"path": "s3://b/c.tif"}],
            "notes": [
                format!("{files}/f/a.tif replaces /data/Big Client/a.tif, in m/s"),
                format!("no imagery in {files}; see (/etc/terra/x.prj)"),
                "NAD83 / UTM zone 12N, 1/20 000",
            ],
        });
        redaction.report(&mut report);
        let expected = json!({
            "scenes": [{"path": "June 14/a.tif"}, {"path": "b.tif"}, {"path": "c.tif"}],
            "notes": ["f/a.tif replaces a.tif, in m/s", "no imagery in the delivery; see (x.prj)", "NAD83 / UTM zone 12N, 1/20 000"],
        });
        assert_eq!(report, expected);
    }
}
