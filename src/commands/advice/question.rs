//! What to ask a person who has no command line about a rejected file: one question, whose answer is one setting.

use serde::Serialize;
use terra_grid::Vintage;
use terra_loader::{Rejection, RowFault, SettingName};

/// Files that are asked the same question have equal ones, so that one answer can serve them all.
#[derive(Serialize)]
pub struct Question {
    setting: Setting,
    text: String,
    /// The likely answers. A kind and a unit of height have no others.
    choices: Vec<Choice>,
}

/// What an answer sets. Each is named as its column in a table is, apart from the last two.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Setting {
    Date,
    Crs,
    Theme,
    Kind,
    Bands,
    ZUnits,
    /// A rough centre, with a resolution and a heading.
    Place,
    /// Consent to `--force`, which is for the whole load.
    Force,
}

#[derive(Serialize)]
struct Choice {
    value: String,
    label: String,
}

const KINDS: [(&str, &str); 4] = [
    ("relief", "Heights of the ground"),
    ("values", "Other measurements, such as temperature"),
    ("photo", "A photograph"),
    ("topo", "A map"),
];
const HEIGHT_UNITS: [(&str, &str); 4] =
    [("m", "Metres"), ("ft", "Feet"), ("us-ft", "US survey feet"), ("cm", "Centimetres")];
const HEIGHTS_OR_DEPTHS: [(&str, &str); 4] = [
    ("m-down", "Depths, in metres"),
    ("ft-down", "Depths, in feet"),
    ("m", "Heights, in metres"),
    ("ft", "Heights, in feet"),
];
const COLOUR_ORDERS: [(&str, &str); 2] = [("1,2,3", "Red comes first"), ("3,2,1", "Blue comes first")];

impl Question {
    fn new(setting: Setting, text: &str) -> Self {
        Self { setting, text: text.to_owned(), choices: Vec::new() }
    }

    fn or(mut self, value: impl ToString, label: impl ToString) -> Self {
        self.choices.push(Choice { value: value.to_string(), label: label.to_string() });
        self
    }

    fn one_of(self, choices: &[(&str, &str)]) -> Self {
        choices.iter().fold(self, |question, (value, label)| question.or(value, label))
    }
}

/// `None` where no setting would help, so that the file or its table has to be mended.
pub fn of(cause: &Rejection) -> Option<Question> {
    if cause.lacks_position() {
        return Some(Question::new(Setting::Place, "Roughly where is it?"));
    }
    Some(match cause {
        Rejection::Read(cause) | Rejection::Sidecar { cause, .. } if cause.is_about_crs() => crs(),
        Rejection::MissingCrs
        | Rejection::Crs(_)
        | Rejection::OffTheEarth { .. }
        | Rejection::FarOutsideArea { .. }
        | Rejection::DegreesInProjection { .. }
        | Rejection::LocalCoordinates { .. }
        | Rejection::UnknownDatum { .. }
        | Rejection::PixelsTooFine { .. }
        | Rejection::OtherScale { .. } => crs(),

        Rejection::AmbiguousDate { readings } => either_date(readings),
        Rejection::SamePictureOtherDate { layer, date: own_date } => date()
            .or(layer.vintage, format!("{}, in place of the published one", layer.vintage))
            .or(own_date, format!("{own_date}, beside the published one")),
        Rejection::UndatedUnderDated { .. } => date().or(Vintage::UNDATED, "Nobody knows: put it underneath"),
        Rejection::OverlapInOnePeriod { vintage, .. } if vintage.is_day() => theme(),
        Rejection::OverlapInOnePeriod { .. } => Question::new(Setting::Date, "On which day was it taken?"),
        Rejection::UndatedOverlap { .. }
        | Rejection::AnotherPicture { .. }
        | Rejection::OverEarlierFile { .. }
        | Rejection::SeveralPredecessors => date(),

        Rejection::KindInDoubt | Rejection::NotALength { .. } => kind(),
        Rejection::HeightsOrDepths => Question::new(Setting::ZUnits, "What are its values?").one_of(&HEIGHTS_OR_DEPTHS),
        Rejection::AmbiguousHeightUnit
        | Rejection::FeetInName
        | Rejection::NeighboursInFeet
        | Rejection::HeightUnitsConflict { .. }
        | Rejection::HeightsNotInMetres { .. }
        | Rejection::HeightsOffTheEarth { .. } => height_unit(),

        Rejection::BandsUnnamed { .. } | Rejection::NoSuchBand { .. } | Rejection::TwoBandsNeedIndex => colour_bands(),
        Rejection::InfraredBandsUnnamed => bands("near infrared, red and green"),
        Rejection::IndexBandsUnnamed { index } | Rejection::IndexNeedsTwoBands { index } => bands(index.band_names()),
        Rejection::ValueBandUnnamed { .. } | Rejection::ValuesNeedOneBand => {
            Question::new(Setting::Bands, "Which band holds the values?")
        }

        Rejection::NamesakeInOtherTheme { theme: held, .. } => {
            theme().or(held, format!("{held}, to replace that scene"))
        }
        Rejection::PrivatePath { private, .. } | Rejection::PublicRow { private, .. } => {
            theme().or(private, format!("{private}, which is private"))
        }
        Rejection::OtherKind { .. }
        | Rejection::OtherQuantity { .. }
        | Rejection::OtherUnit { .. }
        | Rejection::OutsideStretch { .. }
        | Rejection::SurfaceAndTerrain { .. }
        | Rejection::PrivateContent { .. }
        | Rejection::PrivateRow => theme(),

        Rejection::NamesakeCutOtherwise { .. }
        | Rejection::MaskLeftBehind { .. }
        | Rejection::LosesMostOfPicture { .. } => Question::new(Setting::Force, "Replace the published one anyway?"),

        Rejection::SettingContradicted(setting) | Rejection::SettingUnknown(setting) => return about(*setting),
        Rejection::Row(row) => match &row.fault {
            RowFault::Refused(cause) => return of(cause),
            _ => return None,
        },
        _ => return None,
    })
}

/// The cause in words that name no flag. For a file that has no question, they also say what to do.
pub fn problem(cause: &Rejection) -> String {
    match remedy(cause).filter(|_| of(cause).is_none()) {
        Some(remedy) => format!("{}; {remedy}", cause.public_cause()),
        None => cause.public_cause(),
    }
}

/// `None` where the cause says what to do.
fn remedy(cause: &Rejection) -> Option<&'static str> {
    use terra_reader::Error::{
        GdalBroken, MissingPart, NeedsDriver, NeedsGdal, PartOutOfReach, SeveralRasters, Unconfined, Unsupported,
        UnsupportedColourSpace,
    };
    Some(match cause {
        Rejection::Archive { .. } => "unpack it, and upload what it holds or a zip of that",
        Rejection::Read(Unsupported(_) | UnsupportedColourSpace | SeveralRasters { .. }) => "export it as a GeoTIFF",
        Rejection::Read(NeedsGdal { .. } | NeedsDriver { .. } | GdalBroken(_) | Unconfined(_)) => {
            "export it as a GeoTIFF, or ask whoever runs this server to see to GDAL"
        }
        Rejection::Read(MissingPart { .. } | PartOutOfReach { .. }) => "upload that file with it",
        Rejection::Placement(_) => "correct its control points, or upload it without them and place it here",
        _ => return None,
    })
}

fn about(setting: SettingName) -> Option<Question> {
    match setting {
        SettingName::Vintage => Some(date()),
        SettingName::Crs => Some(crs()),
        SettingName::Theme => Some(theme()),
        SettingName::Kind => Some(kind()),
        SettingName::Bands => Some(colour_bands()),
        SettingName::HeightUnit => Some(height_unit()),
        _ => None,
    }
}

fn date() -> Question {
    Question::new(Setting::Date, "When was it taken?")
}

fn either_date([first, second]: &[Vintage; 2]) -> Question {
    date().or(first, first).or(second, second)
}

fn crs() -> Question {
    Question::new(Setting::Crs, "Which coordinate system is it in?")
}

fn theme() -> Question {
    Question::new(Setting::Theme, "Which theme should it go into?")
}

fn kind() -> Question {
    Question::new(Setting::Kind, "What does it show?").one_of(&KINDS)
}

fn height_unit() -> Question {
    Question::new(Setting::ZUnits, "What is the unit of its heights?").one_of(&HEIGHT_UNITS)
}

fn colour_bands() -> Question {
    bands("red, green and blue").one_of(&COLOUR_ORDERS)
}

fn bands(names: &str) -> Question {
    Question::new(Setting::Bands, &format!("Which bands are {names}, in that order?"))
}
