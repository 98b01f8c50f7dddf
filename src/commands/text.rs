//! The wording that commands share.

use std::ffi::OsStr;

use bytesize::ByteSize;
use terra_loader::Progress;

use super::job_process;

pub fn announce_wait() {
    if job_process::monitor().is_some() {
        return job_process::tell_server(Progress::Waiting);
    }
    eprintln!("Waiting for another command that is changing the warehouse...");
}

pub fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// As in "1 scene" and "5,729 tiles".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}

pub fn moment(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// Text from a file's name or content, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub fn printable_lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| printable(&line)).collect::<Vec<_>>().join("\n")
}

/// Quoted, if a shell would not take it as one word.
pub fn shell_word(text: impl AsRef<OsStr>) -> String {
    let text = text.as_ref().to_string_lossy();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-:@".contains(letter));
    if is_plain && !text.is_empty() { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
