//! Numbers as colours: colour relief, differences and values.
//!
//! A [`Style`] is what a person asks for, and may leave things open. Applied to a selection it gives a [`StyledLayer`],
//! whose [`Colouring`] is settled, so that every tile of it agrees with every other and with its [`Legend`].

mod colouring;
mod fit;
mod legend;
mod legend_picture;
mod ramp;
mod range;
mod style;

pub use colouring::Colouring;
pub use fit::sample_view;
pub use legend::Legend;
pub use legend_picture::LEGEND_PIXELS;
pub use ramp::Ramp;
pub use range::ValueRange;
pub use style::{Look, Style, StyledLayer};
