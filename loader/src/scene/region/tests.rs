//! Regions are held against plain sets of pixels.

use std::collections::BTreeSet;

use terra_raster::Rect;

use super::{PackedRegion, Region, Run};

const WINDOW: Rect = Rect::new(-3, 2, 24, 17);

fn random_region(random: &mut fastrand::Rng) -> Region {
    let density = random.f64();
    let values: Vec<f64> = (0..WINDOW.area()).map(|_| random.f64()).collect();
    Region::of_values(WINDOW, &values, |value| value < density)
}

fn pixels(region: &Region) -> BTreeSet<[i32; 2]> {
    region.samples(u64::MAX).into_iter().collect()
}

#[test]
fn set_operations_agree_with_sets_of_pixels() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let one = random_region(&mut random);
        let other = random_region(&mut random);
        assert_eq!(one.area(), pixels(&one).len() as u64);
        assert_eq!(pixels(&one.union(&other)), &pixels(&one) | &pixels(&other));
        assert_eq!(pixels(&one.intersection(&other)), &pixels(&one) & &pixels(&other));
        assert_eq!(pixels(&one.without(&other)), &pixels(&one) - &pixels(&other));

        let rect = Rect::new(random.i64(-5..20), random.i64(0..20), random.u32(1..20), random.u32(1..20));
        assert_eq!(one.within(rect), one.intersection(&Region::of_rect(rect)));
        let square_round = |[x, y]: [i32; 2]| (y - 2..=y + 2).map(move |y| Run { y, start: x - 2, end: x + 3 });
        assert_eq!(one.grown(2), pixels(&one).into_iter().flat_map(square_round).collect());
    }
}

#[test]
fn parts_are_what_a_flood_reaches() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let region = random_region(&mut random);
        let parts = region.parts();
        assert_eq!(Region::union_of(&parts), region);
        for part in parts {
            let mut reached = BTreeSet::new();
            let mut next = part.samples(1);
            while let Some([x, y]) = next.pop() {
                if region.contains([x, y]) && reached.insert([x, y]) {
                    next.extend((0..9).map(|step| [x + step % 3 - 1, y + step / 3 - 1]));
                }
            }
            assert_eq!(pixels(&part), reached);
        }
    }
}

#[test]
fn packing_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let region = random_region(&mut random);
        assert_eq!(region.pack().unwrap().unpack().unwrap(), region);
    }
    assert!(serde_json::from_str::<PackedRegion>("\"AAAA\"").unwrap().unpack().is_err());
}

#[test]
fn a_ragged_edge_packs_into_under_a_byte_a_row() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut end = 5000;
    let ragged_row = |y| {
        end += random.i32(-2..=2);
        Run { y, start: 0, end }
    };
    let region: Region = (0..20_000).map(ragged_row).collect();
    assert!(serde_json::to_string(&region.pack().unwrap()).unwrap().len() < 20_000);
}
