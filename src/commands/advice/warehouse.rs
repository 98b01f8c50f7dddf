//! Advice on the errors of the `warehouse` crate, and on what it finds wrong with the mirrors.

use terra_warehouse::{Error, FolderUse, MirrorCondition, MirrorProblem, MirrorStatus, OwnChange, RebuildRefusal};

use crate::commands::{Context, Outcome};

const SCRUB: &str = "`terra scrub`";

pub fn advice(error: &anyhow::Error) -> Option<String> {
    let advice = match error.chain().find_map(as_warehouse_error)? {
        Error::NoWarehouse { .. } => "make one with `terra load`, or name another with --warehouse",
        Error::Occupied { intended: FolderUse::NewWarehouse, .. } => "name a new or empty folder with --warehouse",
        Error::Occupied { intended: FolderUse::NewMirror, .. } => "name a new or empty folder with --mirror",
        Error::Occupied { intended: FolderUse::RebuiltMirror, .. } => "name a new or empty folder with --at",
        Error::Unreadable { .. } => "run `terra status` and `terra scrub`",
        Error::DamagedManifest { .. } => "name them again with `terra init --mirror DIR...`",
        Error::NoQuorum { problems } => return commands_for(problems),
        Error::Unconfirmed { .. } => "`terra log` shows whether the change was made",
        Error::OutOfRoom => "make room, or run `terra gc`",
        Error::Behind { survivor, .. } => return Some(to_accept_loss(*survivor)),
        Error::Withheld { .. } => "run `terra status`",
        Error::WitnessUnwritable { .. } => {
            "if it cannot be, name the mirrors from a new folder: terra --warehouse NEW init --mirror DIR..."
        }
        Error::Unwitnessed { .. } => "make room or mend the disk, and run `terra status`",
        Error::PastRedo { .. } => "load the files again",
        Error::WouldPublish { theme } => return Some(format!("first run `terra theme {theme} --private`")),
        Error::WouldPublishOverlay { overlay, project } => {
            let project = project.as_ref().map(ToString::to_string).unwrap_or_default();
            return Some(format!("first run `terra overlay access {overlay} --private --project \"{project}\"`"));
        }
        Error::UnknownTheme { .. } => "`terra status` lists the themes",
        Error::Diverged { change, .. } => return Some(to_take_back(change)),
        Error::WouldWorsenBackup { .. } => "run `terra scrub --from DEST`, and then sync again",
        Error::Conflict => "run the command again",
        Error::PastUndo { .. } => "use `terra withdraw`",
        Error::LossNotAccepted { .. } => "to go on from this commit, add --accept-loss",
        Error::CannotRebuild { cause: RebuildRefusal::Foreign, .. } => "name an empty folder with --at",
        Error::CannotRebuild { cause: RebuildRefusal::UnknownCommits, .. } => {
            "move it aside, or name an empty folder with --at"
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

pub fn to_accept_loss(survivor: usize) -> String {
    format!("to go on without the later changes, run `terra mirror rebuild {survivor} --accept-loss`")
}

/// How to make the destination of a sync acceptable again.
fn to_take_back(change: &OwnChange) -> String {
    let remedy = match change {
        OwnChange::Contents => "take them back there: terra --warehouse DEST undo".to_owned(),
        OwnChange::Tokens => {
            "revoke its own there, and here those that it revoked, with `terra token revoke`".to_owned()
        }
        OwnChange::OverlayAccess { overlay } => {
            format!("do the same here with `terra overlay access {overlay}`, or take it back there")
        }
        OwnChange::Privacy { theme, is_private } => {
            let flag = if *is_private { "--private" } else { "--public" };
            format!("do the same here with `terra theme {theme} {flag}`, or take it back there")
        }
    };
    format!("{remedy}, or sync to a new place")
}

/// The other crates wrap a warehouse error transparently, which leaves it out of the chain of causes.
fn as_warehouse_error<'a>(error: &'a (dyn std::error::Error + 'static)) -> Option<&'a Error> {
    if let Some(terra_loader::Error::Warehouse(wrapped)) = error.downcast_ref() {
        return Some(wrapped);
    }
    if let Some(terra_mosaic::Error::Warehouse(wrapped)) = error.downcast_ref() {
        return Some(wrapped);
    }
    if let Some(terra_gazetteer::Error::Warehouse(wrapped)) = error.downcast_ref() {
        return Some(wrapped);
    }
    if let Some(terra_overlay::import::Error::Warehouse(wrapped)) = error.downcast_ref() {
        return Some(wrapped);
    }
    if let Some(terra_tileserver::TokenError::Warehouse(wrapped)) = error.downcast_ref() {
        return Some(wrapped);
    }
    error.downcast_ref()
}

/// Prints a loud line for each problem.
pub fn warn_of(problems: &[MirrorProblem], context: &Context) -> Outcome {
    for problem in problems {
        let command = match problem {
            MirrorProblem::Mirror { number, condition, .. } => command_for(*number, condition),
            MirrorProblem::NoGoodCopy { .. } | MirrorProblem::DamagedAtSource { .. } => Some(SCRUB.to_owned()),
        };
        context.warn(&format!("WARNING: {}", with_command(problem, command)));
    }
    if problems.is_empty() { Outcome::Done } else { Outcome::DoneWithFaults }
}

/// What is wrong with a mirror, if anything, and the command that puts it right.
pub fn mirror(status: &MirrorStatus) -> Option<String> {
    let condition = status.detail.as_ref()?;
    Some(with_command(condition, command_for(status.number, condition)))
}

/// The warehouse's text ends with the remedy in plain words, such as "rebuild it".
fn with_command(text: impl std::fmt::Display, command: Option<String>) -> String {
    match command {
        Some(command) => format!("{text} with {command}"),
        None => text.to_string(),
    }
}

/// The command that carries out the remedy for mirror `number`.
fn command_for(number: usize, condition: &MirrorCondition) -> Option<String> {
    match condition {
        MirrorCondition::Blank | MirrorCondition::Diverged { .. } | MirrorCondition::FullAndLagging => {
            Some(format!("`terra mirror rebuild {number}`"))
        }
        MirrorCondition::Foreign | MirrorCondition::Full => Some(format!("`terra mirror rebuild {number} --at DIR`")),
        MirrorCondition::HeadLost | MirrorCondition::Repaired | MirrorCondition::DamagedFiles { .. } => {
            Some(SCRUB.to_owned())
        }
        _ => None,
    }
}

/// The commands for all of the mirrors that an error has listed.
fn commands_for(problems: &[MirrorProblem]) -> Option<String> {
    let mut commands = Vec::new();
    for problem in problems {
        if let MirrorProblem::Mirror { number, condition, .. } = problem
            && let Some(command) = command_for(*number, condition)
        {
            commands.push(format!("for mirror {number} the command is {command}"));
        }
    }
    if commands.is_empty() { None } else { Some(commands.join(", and ")) }
}
