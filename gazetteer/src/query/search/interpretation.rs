//! The ways to split a query into a name and qualifiers. "Port Washington" is a name, or a port in Washington.
//!
//! The words are read from the end. For each word, the cheapest ways are kept of reading it and all that follow as one
//! to three divisions. Each of those, with the words before it as the name, is an interpretation. It costs more if it
//! splits where there is no comma, or runs the name across one.

use std::rc::Rc;

use super::{
    numbers::TypedNumbers,
    qualifier::{Ending, Qualifier},
};
use crate::{
    database::Indexes,
    index::{ADMIN_LEVELS, AdminArea},
    score::Score,
    text,
};

/// For starting the qualifiers where there is no comma.
const MISSING_COMMA_COST: Score = 200;
/// For each comma that is taken as part of the name.
const COMMA_IN_NAME_COST: Score = 400;
/// For taking two qualifiers as one division. "Mill Creek, Utah, UT" is more likely in Utah County.
const REPEATED_DIVISION_COST: Score = 350;
/// For dropping what follows a comma, when it names no division that is known.
const IGNORED_QUALIFIER_COST: Score = 500;

// These bound the work on a long query.

/// Qualifiers are looked for only in this many words at the end.
const MAX_QUALIFIER_WORDS: usize = 14;
const MAX_TAILS_PER_WORD: usize = 2;
const MAX_INTERPRETATIONS: usize = 8;

/// With the commas of Chinese, Japanese and Arabic.
const COMMAS: [char; 5] = [',', ';', '，', '、', '،'];

pub struct Interpretation {
    /// Folded words. Never empty.
    pub name: Vec<String>,
    pub numbers: Option<TypedNumbers>,
    /// For the split, and for the likeliest meaning of each qualifier.
    pub cost: Score,
    qualifiers: Tail,
}

/// The end of a query as qualifiers, in the order in which they were typed.
type Tail = Vec<Rc<Qualifier>>;

impl Interpretation {
    /// What it costs, beyond `self.cost`, for the place to lie in this area. `None` if a qualifier rules that out.
    ///
    /// From the last qualifier back, each takes whichever of the area's county, region and country costs least.
    #[inline]
    pub fn area_cost(&self, area: &AdminArea) -> Option<Score> {
        let mut total = 0;
        let mut is_level_taken = [false; ADMIN_LEVELS];
        for qualifier in self.qualifiers.iter().rev() {
            let divisions = area.divisions();
            let cost_at = |level: usize| {
                let repeat_cost = if is_level_taken[level] { REPEATED_DIVISION_COST } else { 0 };
                Some((qualifier.cost_of(divisions[level])? + repeat_cost, level))
            };
            let (cost, level) = (0..ADMIN_LEVELS).filter_map(cost_at).min()?;
            total += cost - qualifier.min_cost;
            is_level_taken[level] = true;
        }
        Some(total)
    }
}

/// Cheapest first.
pub fn of_query(indexes: &Indexes, query: &str) -> Vec<Interpretation> {
    let QueryWords { words, after_commas } = QueryWords::of(without_landmark(query));
    if words.is_empty() {
        return Vec::new();
    }
    let tails = tails_by_start(indexes, &words);

    let mut interpretations = Vec::new();
    for (name_length, tails_from_here) in tails.iter().enumerate() {
        let commas_in_name = after_commas.iter().filter(|&&word| word < name_length).count();
        let mut split_cost = commas_in_name as Score * COMMA_IN_NAME_COST;
        if name_length < words.len() && !after_commas.contains(&name_length) {
            split_cost += MISSING_COMMA_COST;
        }
        for tail in tails_from_here {
            interpretations.push(Interpretation {
                name: words[..name_length].to_vec(),
                numbers: TypedNumbers::of(&words[..name_length], &[]),
                cost: split_cost + tail_cost(tail),
                qualifiers: tail.clone(),
            });
        }
    }
    if let Some(&name_length) = after_commas.first()
        && tails[name_length].is_empty()
    {
        // "Dublin, Nowhere County, Ohio" still has a region to go by.
        let tail_start = after_commas.iter().copied().find(|&word| !tails[word].is_empty()).unwrap_or(words.len());
        let known_tail = tails[tail_start][0].clone();
        interpretations.push(Interpretation {
            name: words[..name_length].to_vec(),
            numbers: TypedNumbers::of(&words[..name_length], &words[name_length..tail_start]),
            cost: IGNORED_QUALIFIER_COST + tail_cost(&known_tail),
            qualifiers: known_tail,
        });
    }
    interpretations.sort_by_key(|interpretation| interpretation.cost);
    interpretations.truncate(MAX_INTERPRETATIONS);
    interpretations
}

/// People paste labels back in, and a label may end in a landmark: "Mill Creek, Iowa (5.3 km N of Rockford)".
fn without_landmark(query: &str) -> &str {
    match query.rsplit_once(" (") {
        Some((label, _)) if label.contains(',') => label,
        _ => query,
    }
}

struct QueryWords {
    words: Vec<String>,
    /// The index of each word that follows a comma.
    after_commas: Vec<usize>,
}

impl QueryWords {
    fn of(query: &str) -> Self {
        let mut words = Vec::new();
        let mut after_commas = Vec::new();
        for part in query.split(COMMAS).map(text::words) {
            if !part.is_empty() && !words.is_empty() {
                after_commas.push(words.len());
            }
            words.extend(part);
        }
        Self { words, after_commas }
    }
}

/// For each index, the cheapest ways to read the words from there on as qualifiers. The first word is always part of
/// the name, so it has none. The index past the last word has the empty tail.
fn tails_by_start(indexes: &Indexes, words: &[String]) -> Vec<Vec<Tail>> {
    let count = words.len();
    let mut tails = vec![Vec::new(); count + 1];
    tails[count].push(Tail::new());
    let first_start = count.saturating_sub(MAX_QUALIFIER_WORDS).max(1);
    for start in (first_start..count).rev() {
        let mut from_here: Vec<Tail> = Vec::new();
        for end in start + 1..=count {
            let rests: Vec<&Tail> = tails[end].iter().filter(|rest| rest.len() < ADMIN_LEVELS).collect();
            if rests.is_empty() {
                continue;
            }
            let ending = if end == count { Ending::MayBeUnfinished } else { Ending::Finished };
            let Some(first) = Qualifier::of(indexes, &words[start..end], ending) else { continue };
            let first = Rc::new(first);
            for rest in rests {
                from_here.push(std::iter::once(&first).chain(rest).cloned().collect());
            }
        }
        from_here.sort_by_key(|tail| (tail_cost(tail), tail.len()));
        from_here.truncate(MAX_TAILS_PER_WORD);
        tails[start] = from_here;
    }
    tails
}

fn tail_cost(tail: &Tail) -> Score {
    tail.iter().map(|qualifier| qualifier.min_cost).sum()
}
