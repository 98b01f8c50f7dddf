//! Seeded damage to every seed, through every parser and decoder, with no guard against panics.
//!
//! `TERRA_FUZZ_ROUNDS` sets how many times each seed is damaged.

use std::panic::catch_unwind;
use std::sync::Arc;

use super::{Seed, picture_seeds, seeds_with};
use crate::formats::recognise::open_unguarded;
use crate::{Decoder, Metadata, RangeReader, Result, Slab, sidecar};

const DEFAULT_ROUNDS: u64 = 150;
/// Headers and directories lie within this distance of a file's start or end.
const HEADER_BYTES: usize = 400;

fn damage(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..5) {
        let near_an_end = random.usize(..bytes.len().min(HEADER_BYTES));
        let at = match random.u8(..3) {
            0 => near_an_end,
            1 => bytes.len() - 1 - near_an_end,
            _ => random.usize(..bytes.len()),
        };
        let word_end = bytes.len().min(at + 4);
        match random.u8(..12) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at..word_end].fill(255),
            2 => bytes[at..word_end].fill(0),
            3..=5 => bytes[at] ^= 1 << random.u8(..8),
            6..=8 => bytes[at] = random.u8(..20),
            _ => bytes[at] = random.u8(..),
        }
    }
}

/// Damages each seed many times. `read` must not panic, and must both accept and refuse some of the results.
fn damage_each(seeds: &[Seed], read: fn(Vec<u8>) -> Result<()>) {
    let rounds = std::env::var("TERRA_FUZZ_ROUNDS").map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    let mut panicked = Vec::new();
    for seed in seeds {
        for round in 0..rounds {
            let mut bytes = seed.bytes.clone();
            damage(&mut bytes, &mut fastrand::Rng::with_seed(round));
            match catch_unwind(|| read(bytes)) {
                Ok(outcome) => accepted += u64::from(outcome.is_ok()),
                Err(_) => panicked.push(format!("{} in round {round}", seed.name)),
            }
        }
    }
    assert!(panicked.is_empty(), "{panicked:#?}");
    assert!((1..rounds * seeds.len() as u64).contains(&accepted), "the damage reaches both good and bad paths");
}

fn read_first_and_last_blocks(decoder: &dyn Decoder) -> Result<()> {
    let layout = decoder.layout();
    let mut check = |slab: Slab| {
        let last_row_bytes = slab.rect.width as usize * layout.pixel_bytes();
        let needed_bytes = (slab.rect.height as usize - 1) * slab.stride + last_row_bytes;
        assert!(slab.bytes.len() >= needed_bytes);
        assert!(slab.present.is_none_or(|present| present.len() * layout.pixel_bytes() >= needed_bytes));
        Ok(())
    };
    decoder.read(layout.block_at(0, 0), &mut check)?;
    decoder.read(layout.block_at(layout.width - 1, layout.height - 1), &mut check)
}

#[test]
fn no_damage_makes_a_format_panic() {
    damage_each(&picture_seeds(), |bytes| {
        let image = open_unguarded(&(Arc::new(bytes) as Arc<dyn RangeReader>))?;
        if let Some(mask) = &image.mask {
            read_first_and_last_blocks(&**mask)?;
        }
        read_first_and_last_blocks(&*image.decoder)
    });
}

#[test]
fn no_damage_makes_a_sidecar_s_parser_panic() {
    let typed_by_hand = Seed { name: "commas".into(), bytes: "0,5\n0\n0\n−0.5\n424.000,25\n4,513,999.75\n".into() };
    damage_each(&[typed_by_hand], |bytes| sidecar::world_file(&String::from_utf8_lossy(&bytes)).map(drop));
    damage_each(&seeds_with(&["prj"])[..1], |bytes| sidecar::prj(&String::from_utf8_lossy(&bytes)).map(drop));
    damage_each(&seeds_with(&["aux.xml"]), |bytes| {
        sidecar::aux_xml(&String::from_utf8_lossy(&bytes), &mut Metadata::default()).map(drop)
    });
}
