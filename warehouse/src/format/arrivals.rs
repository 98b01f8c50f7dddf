//! When a sync brought which commits. On a backup, gc counts a change's age from its arrival.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The list is part of the head, which must stay small. Past this, neighbouring syncs count as the later of the two.
const MAX_ARRIVALS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Arrival {
    /// The number of the first commit that the sync brought.
    first: u64,
    time: Timestamp,
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrivals(Vec<Arrival>);

impl Arrivals {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes that the commits from number `first` on have arrived.
    pub fn add(&mut self, first: u64, time: Timestamp) {
        let list = &mut self.0;
        list.push(Arrival { first, time });
        if list.len() <= MAX_ARRIVALS {
            return;
        }
        let gap_left_by = |&index: &usize| list[index + 1].time.duration_since(list[index - 1].time);
        if let Some(index) = (1..list.len() - 1).min_by_key(gap_left_by) {
            let merged = list.remove(index);
            list[index].first = list[index].first.min(merged.first);
        }
    }

    pub fn forget_before(&mut self, cutoff: Timestamp) {
        self.0.retain(|arrival| arrival.time >= cutoff);
    }

    /// The lowest commit number that any of these syncs brought.
    pub fn first_commit(&self) -> Option<u64> {
        self.0.iter().map(|arrival| arrival.first).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_of_hourly_syncs_keeps_each_for_its_week_and_little_longer() {
        const WEEK_HOURS: u64 = 7 * 24;
        let at_hour = |hour: u64| Timestamp::from_second(hour as i64 * 3600).unwrap();
        let mut arrivals = Arrivals::default();
        for hour in WEEK_HOURS..52 * WEEK_HOURS {
            arrivals.add(hour, at_hour(hour));
            arrivals.forget_before(at_hour(hour - WEEK_HOURS));
            assert!(arrivals.0.len() <= MAX_ARRIVALS);
            if hour >= 2 * WEEK_HOURS {
                let kept_hours = hour - arrivals.first_commit().unwrap();
                assert!((WEEK_HOURS..WEEK_HOURS + 24).contains(&kept_hours), "{kept_hours} at hour {hour}");
            }
        }
    }
}
