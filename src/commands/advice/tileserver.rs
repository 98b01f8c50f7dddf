//! Advice on the errors of the `tileserver` crate, and the remedies that the server's replies name.

use terra_tileserver::{Advice, TokenError};

pub const IN_REPLIES: Advice = Advice {
    operator_token: "use the one in the link that `terra serve` printed, or make one with `terra token create NAME --monitor`",
    proxy: "to put it behind a proxy, start it with --public-url",
    export: "use `terra export`",
    import_places: "Add a GeoNames, GNIS, GeoJSON or CSV file with `terra places import FILE`.",
    lost_files: "`terra scrub` tells which imagery that affects, and how to restore it",
    mirror: super::warehouse::mirror,
};

pub fn advice(error: &anyhow::Error) -> Option<String> {
    match error.downcast_ref()? {
        TokenError::Unknown(_) => Some("`terra token list` shows them".to_owned()),
        TokenError::NoProject(project) => Some(format!("load it first, with --project {project} --private")),
        TokenError::PublicProject { theme: Some(theme), .. } => {
            Some(format!("make each theme private, as with `terra theme {theme} --private`"))
        }
        TokenError::PublicProject { .. } => {
            Some("make it private with `terra overlay access NAME --private`".to_owned())
        }
        _ => None,
    }
}
