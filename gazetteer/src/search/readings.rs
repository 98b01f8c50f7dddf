//! The ways to read a query as a name followed by qualifiers. "Port Washington" is a name, or a port in Washington.

use std::rc::Rc;

use crate::{
    gazetteer::Names,
    index::{Area, Automaton, Match},
    kind::Score,
    text,
};

const QUALIFIER_WITHOUT_COMMA: Score = 200;
const NAME_ACROSS_COMMA: Score = 400;
const UNFINISHED_QUALIFIER: Score = 250;
/// For taking a qualifier that is whole as unfinished: "Munich, Ge" on the way to Germany, although GE is Georgia.
pub const CODE_AS_PREFIX: Score = 500;
/// For taking two qualifiers as one division. "Mill Creek, Utah, UT" is more likely in Utah County.
const REPEATED_QUALIFIER: Score = 350;
const MISSPELLED_QUALIFIER: Score = 400;
/// For dropping what follows a comma, when it names no division that is known.
const IGNORED_QUALIFIER: Score = 500;
/// Qualifiers are looked for only in this many words at the end, and only this many readings are tried.
const LONGEST_TAIL: usize = 14;
const MOST_READINGS: usize = 8;

pub struct Reading {
    /// Never empty.
    pub name: Vec<String>,
    pub cost: Score,
    qualifiers: Vec<Rc<Qualifier>>,
}

/// The cost of each division as the meaning of some words.
struct Qualifier {
    costs: Vec<i16>,
    lowest: Score,
}

const NOT_MEANT: i16 = i16::MAX;

impl Reading {
    pub fn is_qualified(&self) -> bool {
        !self.qualifiers.is_empty()
    }

    /// The cost of this area beyond the reading's own. `None` if a qualifier rules it out.
    #[inline]
    pub fn area_cost(&self, area: &Area) -> Option<Score> {
        let (mut total, mut used) = (0, [false; 3]);
        for qualifier in self.qualifiers.iter().rev() {
            let costs = (0..3).map(|level| (qualifier.costs[area[level] as usize], level));
            let costs = costs.filter(|&(cost, _)| cost != NOT_MEANT);
            let cost_of = |(cost, level): (i16, usize)| {
                (Score::from(cost) + if used[level] { REPEATED_QUALIFIER } else { 0 }, level)
            };
            let (cost, level) = costs.map(cost_of).min()?;
            total += cost - qualifier.lowest;
            used[level] = true;
        }
        Some(total)
    }
}

/// Cheapest first.
pub fn of(names: &Names, query: &str) -> Vec<Reading> {
    // A label ends in a bracket where it needs a landmark, and people paste labels back in.
    let query = query.rsplit_once(" (").filter(|(before, _)| before.contains(',')).map_or(query, |(before, _)| before);
    let (mut words, mut commas) = (Vec::new(), Vec::new());
    for part in query.split([',', ';', '，', '、', '،']).map(text::words).filter(|part| !part.is_empty()) {
        commas.extend((!words.is_empty()).then_some(words.len()));
        words.extend(part);
    }
    let count = words.len();
    if count == 0 {
        return Vec::new();
    }

    // tails[start]: each way to read the words from `start` on as a county, a region and a country, or fewer.
    let mut tails: Vec<Vec<Vec<Rc<Qualifier>>>> = vec![Vec::new(); count + 1];
    tails[count].push(Vec::new());
    for start in (count.saturating_sub(LONGEST_TAIL).max(1)..count).rev() {
        for end in start + 1..=count {
            let rests: Vec<_> = tails[end].iter().filter(|rest| rest.len() < 3).cloned().collect();
            if rests.is_empty() {
                continue;
            }
            if let Some(first) = qualifier(names, &words[start..end], end == count) {
                tails[start].extend(rests.into_iter().map(|rest| [vec![first.clone()], rest].concat()));
            }
        }
        tails[start].sort_by_key(|tail| (cost(tail), tail.len()));
        tails[start].truncate(2);
    }

    let mut readings = Vec::new();
    for (start, tails) in tails.iter().enumerate() {
        let commas_in_name = commas.iter().filter(|&&comma| comma < start).count() as Score;
        let split = if start == count || commas.contains(&start) { 0 } else { QUALIFIER_WITHOUT_COMMA };
        readings.extend(tails.iter().map(|tail| Reading {
            name: words[..start].to_vec(),
            cost: commas_in_name * NAME_ACROSS_COMMA + split + cost(tail),
            qualifiers: tail.clone(),
        }));
    }
    if let Some(&comma) = commas.first().filter(|&&comma| tails[comma].is_empty()) {
        // "Dublin, Nowhere County, Ohio" still has a region to go by.
        let known = commas.iter().find_map(|&later| tails[later].first()).cloned().unwrap_or_default();
        readings.push(Reading {
            name: words[..comma].to_vec(),
            cost: IGNORED_QUALIFIER + cost(&known),
            qualifiers: known,
        });
    }
    readings.sort_by_key(|reading| reading.cost);
    readings.truncate(MOST_READINGS);
    readings
}

fn cost(qualifiers: &[Rc<Qualifier>]) -> Score {
    qualifiers.iter().map(|qualifier| qualifier.lowest).sum()
}

/// `None` if the words name no division. Only the last words of a query can be unfinished.
fn qualifier(names: &Names, words: &[String], is_last: bool) -> Option<Rc<Qualifier>> {
    let mut meanings = Vec::new();
    let mut is_exact = false;
    let keys = text::spellings(words, 1);
    for key in &keys {
        names.divisions.find(key, &mut |found| match found {
            Match::Whole(_, range) => {
                is_exact = true;
                meanings.push((range, 0));
            }
            Match::Prefix(range) => meanings.extend(is_last.then_some((range, UNFINISHED_QUALIFIER))),
        });
    }
    if let Some(automaton) = Automaton::forward(&keys[0], 1).filter(|_| !is_exact && keys[0].len() >= 4) {
        names.divisions.find_with_typos(&automaton, &mut |found| {
            if let Match::Whole(_, range) = found {
                meanings.push((range, MISSPELLED_QUALIFIER));
            }
        });
    }
    if meanings.is_empty() {
        return None;
    }
    let (mut costs, mut lowest) = (vec![NOT_MEANT; names.geography.names.len()], Score::MAX);
    for (range, spelling_cost) in meanings {
        for &(division, cost) in &names.geography.meanings[range] {
            let cost = cost + if is_exact && spelling_cost > 0 { CODE_AS_PREFIX } else { spelling_cost };
            costs[division as usize] = costs[division as usize].min(cost as i16);
            lowest = lowest.min(cost);
        }
    }
    Some(Rc::new(Qualifier { costs, lowest }))
}
