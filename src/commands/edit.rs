//! `terra edit`.

use anyhow::{Result, bail};
use terra_grid::ThemeName;
use terra_loader::{Correction, EditOptions, Error, Loader, SettingName, Settings, Shift};
use terra_warehouse::{Privacy, Warehouse};

use super::load::report;
use super::load::{Bar, finish};
use super::selected_scenes::SelectedScenes;
use super::setting_flags::{SettingFlags, parse_setting_name};
use super::text::printable_lines;
use super::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Correct loaded scenes: their date, theme, credit, position, fields or any other setting
    Edit(Box<Arguments>),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The theme to move them to
    #[arg(long)]
    theme: Option<ThemeName>,
    #[command(flatten)]
    settings: SettingFlags,
    /// Move them from where they are now, by so many metres east, north and, for heights, up
    #[arg(long, value_name = "E,N[,UP]", allow_hyphen_values = true)]
    shift: Option<Shift>,
    /// Put them over the other scenes of their vintage
    #[arg(long)]
    top: bool,
    /// Drop a setting, named as its flag is, such as cutline or shift
    #[arg(long, value_name = "SETTING", value_delimiter = ',', value_parser = parse_setting_name)]
    unset: Vec<SettingName>,
    /// Drop their fields, and all their settings but the theme, the cutline and a rough centre
    #[arg(long)]
    reset: bool,
    /// Serve their theme only to holders of its tokens
    #[arg(long, conflicts_with = "publish")]
    private: bool,
    /// Let private scenes move to a public theme
    #[arg(long)]
    publish: bool,
    #[arg(long, hide = true)]
    project: Option<String>,
    #[command(flatten)]
    scenes: SelectedScenes,
}

impl Arguments {
    fn options(&self, loader: &Loader) -> Result<EditOptions> {
        if self.project.is_some() {
            bail!("a project is made of whole themes; put one into it with `terra theme NAME --project PROJECT`");
        }
        let correction = self.correction(loader)?;
        if correction == Correction::default() && !self.private {
            bail!("say what to change, as in --date 2021-06-14; `terra edit --help` lists all that can be");
        }
        let privacy = self.private.then_some(Privacy::Private).or(self.publish.then_some(Privacy::Public));
        Ok(EditOptions { selectors: self.scenes.selectors.clone(), correction, privacy, guards: self.scenes.guards() })
    }

    fn correction(&self, loader: &Loader) -> Result<Correction> {
        let mut correction = Correction {
            resets: self.reset,
            unset: self.unset.iter().copied().collect(),
            settings: Settings { theme: self.theme.clone(), ..self.settings.resolve(loader)? },
            fields: self.settings.fields(),
            added_shift: self.shift,
            goes_on_top: self.top,
        };
        if correction.settings.attribution.take_if(|credit| credit.trim().is_empty()).is_some() {
            correction.unset.insert(SettingName::Attribution);
        }
        Ok(correction)
    }
}

pub fn run(Command::Edit(arguments): Command, context: &Context) -> Result<Outcome> {
    let loader = arguments.scenes.machine.loader_for(context)?;
    let options = arguments.options(&loader)?;
    let detail = arguments.scenes.detail();
    let warehouse = Warehouse::open(&context.warehouse)?;
    let edited = Bar::during(|monitor| {
        if arguments.scenes.dry_run {
            loader.preview_edit(&warehouse.snapshot(), &options, monitor)
        } else {
            loader.edit(&warehouse, &options, monitor)
        }
    });
    if let Err(Error::Refused(rejects)) = &edited
        && rejects.len() > 1
    {
        context.warn(&printable_lines(report::reject_lines(rejects, detail)));
    }
    let summary = edited?;
    let describe = if arguments.scenes.dry_run { report::edits::planned } else { report::edits::done };
    finish(&summary, context, describe(&summary, detail), detail)
}
