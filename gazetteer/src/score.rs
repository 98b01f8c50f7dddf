//! The one unit in which places are ranked.

/// Importance, and every boost and cost in ranking, in hundredths of a power of ten. A town of 1,000 people scores 300,
/// and a cost of 100 takes ten times the people to overcome.
pub type Score = i32;

const SCORE_PER_TENFOLD: f64 = 100.0;

/// The score for being `ratio` times as large: 0 for 1, and 100 for 10.
pub fn from_ratio(ratio: f64) -> Score {
    (ratio.log10() * SCORE_PER_TENFOLD) as Score
}
