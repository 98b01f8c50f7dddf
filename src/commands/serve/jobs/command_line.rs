//! The arguments of a job's command. A value is always joined to its flag, and operands follow `--`, so no text can
//! become a flag.

use std::error::Error as _;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use clap::Parser as _;
use clap::error::ContextKind;
use terra_tileserver::jobs::{BadValue, given};

use crate::commands::text::{printable, shell_word};

pub struct CommandLine {
    /// As in `overlay import`.
    name: &'static str,
    operands: Vec<Value>,
    flags: Vec<Flag>,
    inputs_folder: PathBuf,
    /// The files to write there, by name.
    inputs: Vec<(String, Vec<u8>)>,
}

struct Value {
    real: OsString,
    /// What a person would type who had the files in their working folder.
    shown: String,
}

struct Flag {
    /// Without its dashes.
    name: &'static str,
    value: Option<Value>,
    /// Those that only the server needs are not.
    is_shown: bool,
}

impl Value {
    fn text(text: &str) -> Self {
        Self { real: text.into(), shown: text.to_owned() }
    }

    fn path(real: &Path, shown: &str) -> Self {
        Self { real: real.into(), shown: shown.to_owned() }
    }
}

impl CommandLine {
    pub fn new(name: &'static str, inputs_folder: PathBuf) -> Self {
        Self { name, operands: Vec::new(), flags: Vec::new(), inputs_folder, inputs: Vec::new() }
    }

    pub fn operand(&mut self, text: &str) {
        self.operands.push(Value::text(text));
    }

    pub fn path_operand(&mut self, real: &Path, shown: &str) {
        self.operands.push(Value::path(real, shown));
    }

    pub fn switch(&mut self, name: &'static str, is_on: bool) {
        self.flags.extend(is_on.then_some(Flag { name, value: None, is_shown: true }));
    }

    /// A blank value says nothing.
    pub fn option(&mut self, name: &'static str, value: Option<&str>) {
        self.clearable(name, given(value));
    }

    /// A blank value is passed on, and clears the setting.
    pub fn clearable(&mut self, name: &'static str, value: Option<&str>) {
        self.flags.extend(value.map(|text| Flag { name, value: Some(Value::text(text)), is_shown: true }));
    }

    pub fn path_option(&mut self, name: &'static str, real: &Path, shown: &str) {
        self.flags.push(Flag { name, value: Some(Value::path(real, shown)), is_shown: true });
    }

    /// A flag that names a file with this content.
    pub fn file_option(&mut self, name: &'static str, file_name: &str, content: impl Into<Vec<u8>>) {
        self.path_option(name, &self.inputs_folder.join(file_name), file_name);
        self.input(file_name, content);
    }

    pub fn input(&mut self, file_name: &str, content: impl Into<Vec<u8>>) {
        self.inputs.push((file_name.to_owned(), content.into()));
    }

    /// A flag that is no part of what the person asked for.
    pub fn unshown(&mut self, name: &'static str, value: Option<OsString>) {
        let value = value.map(|real| Value { real, shown: String::new() });
        self.flags.push(Flag { name, value, is_shown: false });
    }

    pub fn write_inputs(&self) -> io::Result<()> {
        for (name, content) in &self.inputs {
            std::fs::create_dir_all(&self.inputs_folder)?;
            std::fs::write(self.inputs_folder.join(name), content)?;
        }
        Ok(())
    }

    pub fn for_child(&self) -> Vec<OsString> {
        let mut arguments: Vec<OsString> = self.name.split(' ').map(Into::into).collect();
        for Flag { name, value, .. } in &self.flags {
            let mut argument = OsString::from(format!("--{name}"));
            if let Some(value) = value {
                argument.push("=");
                argument.push(&value.real);
            }
            arguments.push(argument);
        }
        arguments.push("--".into());
        arguments.extend(self.operands.iter().map(|operand| operand.real.clone()));
        arguments
    }

    pub fn for_shell(&self) -> String {
        let flags = self.flags.iter().filter(|flag| flag.is_shown).map(|Flag { name, value, .. }| match value {
            Some(value) => format!("--{name}={}", shell_word(&value.shown)),
            None => format!("--{name}"),
        });
        let operands = self.operands.iter().map(|operand| shell_word(&operand.shown));
        let mut words = vec![format!("terra {}", self.name)];
        if self.operands.iter().any(|operand| operand.shown.starts_with('-')) {
            words.extend(flags.chain(["--".to_owned()]).chain(operands));
        } else {
            words.extend(operands.chain(flags));
        }
        let lines: Vec<String> = words.join(" ").lines().map(printable).collect();
        lines.join("\n")
    }

    /// Parses the arguments as the child will.
    pub fn check(&self) -> Result<(), BadValue> {
        let arguments = [OsString::from("terra")].into_iter().chain(self.for_child());
        let Err(error) = crate::Cli::try_parse_from(arguments) else { return Ok(()) };

        let bad_text = error.get(ContextKind::InvalidValue).map(ToString::to_string);
        let is_bad = |flag: &&Flag| flag.value.as_ref().is_some_and(|value| Some(&value.shown) == bad_text.as_ref());
        let field = self.flags.iter().find(is_bad).map_or("body", |flag| field_of(flag.name));
        let cause = error.source().map_or_else(|| first_paragraph(&error), ToString::to_string);
        Err(BadValue { field, cause })
    }
}

/// The field of a request that gives a flag.
fn field_of(flag: &'static str) -> &'static str {
    match flag {
        "z-units" => "z_units",
        "set" => "fields",
        same => same,
    }
}

/// The rest is the command's usage.
fn first_paragraph(error: &clap::Error) -> String {
    let message = error.to_string();
    let lines: Vec<&str> = message.trim_start_matches("error: ").lines().map(str::trim).collect();
    lines.split(|line| line.is_empty()).next().unwrap_or_default().join(" ")
}
