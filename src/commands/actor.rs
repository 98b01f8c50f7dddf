//! Whom the log names for a command's changes.

/// The server sets this for its children, and a script may too.
pub const VARIABLE: &str = "TERRA_ACTOR";

pub fn name() -> String {
    let read = |variable: &str| std::env::var(variable).ok().filter(|value| !value.is_empty());
    if let Some(actor) = read(VARIABLE) {
        return actor;
    }
    // Under `sudo -u terra`, every person would be the same user.
    match read("SUDO_USER").or_else(|| read("USER")) {
        Some(user) => format!("{user} (command line)"),
        None => "the command line".to_owned(),
    }
}
