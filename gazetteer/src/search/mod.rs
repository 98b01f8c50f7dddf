//! Search by name. Each way of reading the query as a name and qualifiers is looked up as typed, and then with one and
//! two typos while that could still change the first answers. A score is importance, plus lifts, minus costs.

mod ranking;
mod readings;
mod spelling;

use crate::{
    Error, Filter, Gazetteer, Imagery, Place, coordinates,
    gazetteer::Names,
    index::{Automaton, MOST_TYPOS, Match, Shard, reversed},
    kind::{self, Score},
    text,
};
use ranking::{Attempt, Ranking};
use readings::Reading;

/// In characters.
pub const LONGEST_QUERY: usize = 200;
/// The index ignores spaces and accents, so this many more candidates are kept for their exact spelling to reorder.
const SPARE_CANDIDATES: usize = 4;
/// For a query whose abbreviation was written out although it is the last word, where "MT" is more often Montana.
const LAST_WORD_WRITTEN_OUT: Score = 150;

#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    pub text: &'a str,
    pub near: Option<[f64; 2]>,
    pub limit: usize,
}

impl Gazetteer {
    /// Best first.
    pub fn search(&self, search: &Search, filter: &Filter, imagery: &Imagery) -> Result<Vec<Place>, Error> {
        if search.text.chars().count() > LONGEST_QUERY {
            return Err(Error::QueryTooLong);
        }
        let points = coordinates::parse(search.text);
        let places = match &self.names {
            _ if points.is_empty() && filter.only_with_imagery && imagery.is_empty() => Vec::new(),
            Some(names) if points.is_empty() => names.search(search, filter, imagery)?,
            _ => points
                .iter()
                .take(search.limit)
                .map(|&point| self.typed_point(point, imagery))
                .collect::<Result<_, _>>()?,
        };
        imagery.check().map(|()| places)
    }

    fn typed_point(&self, [lon, lat]: [f64; 2], imagery: &Imagery) -> Result<Place, Error> {
        let side = |degrees: f64, positive, negative| if degrees < 0.0 { negative } else { positive };
        let name = format!("{:.5}° {}, {:.5}° {}", lat.abs(), side(lat, 'N', 'S'), lon.abs(), side(lon, 'E', 'W'));
        Ok(Place {
            id: format!("{}:{lon:.7},{lat:.7}", kind::COORDINATES),
            label: self.caption([lon, lat])?.map_or_else(|| name.clone(), |caption| format!("{name} ({caption})")),
            name,
            kind: kind::COORDINATES.to_owned(),
            lon,
            lat,
            population: None,
            zoom: kind::zoom(kind::COORDINATES, 0),
            themes: imagery.themes_at([lon, lat]).cloned().collect(),
            credit: None,
            distance_m: None,
        })
    }
}

impl Names {
    fn search(&self, search: &Search, filter: &Filter, imagery: &Imagery) -> Result<Vec<Place>, Error> {
        let readings = readings::of(self, search.text);
        let mut ranking = Ranking::new(self, search.limit + SPARE_CANDIDATES, search.near, filter, imagery);
        for typos in 0..=MOST_TYPOS {
            for reading in &readings {
                self.look_up(reading, typos, &mut ranking)?;
            }
        }

        let candidates = ranking.finish();
        let details = self.database.details(candidates.iter().map(|candidate| candidate.spot.place))?;
        let mut results: Vec<_> = candidates.into_iter().zip(details).collect();
        results.sort_by_cached_key(|(candidate, details)| {
            spelling::mismatch_cost(search.text, &candidate.reading.name, &details.name) - candidate.score
        });
        let best = results.into_iter().take(search.limit);
        best.map(|(candidate, details)| self.place(&candidate.spot, details, imagery)).collect()
    }

    fn look_up<'a>(&self, reading: &'a Reading, typos: usize, ranking: &mut Ranking<'a>) -> Result<(), Error> {
        let ends_in_abbreviation = reading.name.last().is_some_and(|word| !text::expansions(word).is_empty());
        for (way, key) in text::spellings(&reading.name, if typos == 0 { usize::MAX } else { 1 }).iter().enumerate() {
            let letters = spelling::letters(key);
            let Some(typo_cost) = spelling::typo_cost(letters, typos) else { continue };
            let cost =
                reading.cost + typo_cost + if way > 0 && ends_in_abbreviation { LAST_WORD_WRITTEN_OUT } else { 0 };
            let attempt = Attempt { reading, cost, letters, has_typos: typos > 0 };
            if !ranking.could_use(&attempt, self.summary.highest_rank) {
                continue;
            }
            self.find(key, typos, &mut |shard, found| match found {
                Match::Whole(spelled, spots) => {
                    let cost = cost + if typos > 0 { spelling::unlikely_typo_cost(key, spelled) } else { 0 };
                    ranking.offer(shard, spots, &Attempt { cost, ..attempt });
                }
                Match::Prefix(spots) => {
                    if let Some(prefix_cost) = spelling::prefix_cost(letters, typos) {
                        ranking.offer(shard, spots, &Attempt { cost: cost + prefix_cost, ..attempt });
                    }
                }
            })?;
        }
        Ok(())
    }

    /// Reports the names that are this many typos from the key, or start with something that is.
    fn find(&self, key: &str, typos: usize, found: &mut dyn FnMut(&Shard, Match)) -> Result<(), Error> {
        let Some(automaton) = Automaton::forward(key, typos) else {
            if let (0, Some(shard)) = (typos, self.shard(key.as_bytes()[0])?) {
                shard.dictionary.find(key, &mut |hit| found(shard, hit));
            }
            return Ok(());
        };
        for &byte in self.summary.shards.iter().filter(|&&byte| automaton.may_use(byte)) {
            if let Some(shard) = self.shard(byte)? {
                shard.dictionary.find_with_typos(&automaton, &mut |hit| found(shard, hit));
            }
        }
        let mut missed = Vec::new();
        if let Some(automaton) = Automaton::backward(key).filter(|_| typos == MOST_TYPOS) {
            self.reversed_keys()?.find_with_typos(&automaton, &mut |hit| {
                if let Match::Whole(key, _) = hit {
                    missed.push(reversed(key));
                }
            });
        }
        missed.iter().try_for_each(|key| {
            self.find(key, 0, &mut |shard, hit| {
                if matches!(hit, Match::Whole(..)) {
                    found(shard, hit);
                }
            })
        })
    }
}
