//! Blocks of photos are cut from one made-up ground, given other light, and held against that ground once balanced.

use terra_raster::{Picture, Rect, Rgba};

use super::*;

const SIDE: u32 = 192;

/// Fields and woods: smooth over a pixel, and varied over every longer distance. It has a lake from row 400 down.
fn ground(x: i64, y: i64) -> Levels {
    if y >= 400 {
        return [40.0, 60.0, 70.0];
    }
    let [x, y] = [x as f32, y as f32];
    [0.0, 0.4, 0.8].map(|band| {
        let fine = (x / 5.3 + (y / 17.0).sin()).sin() * (y / 4.1 + (x / 23.0).cos()).cos();
        let broad = ((x + 1.7 * y) / 29.0 + band).sin() + ((y - 0.6 * x) / 47.0).cos();
        115.0 + 22.0 * fine + 18.0 * broad
    })
}

struct Photo {
    corner: [i64; 2],
    look: Look,
    reduction: Reduction,
}

/// `light` is given the ground's levels, and the place in the photo from −1 to 1.
fn photo(corner: [i64; 2], light: impl Fn(Levels, [f32; 2]) -> Levels) -> Photo {
    let picture = Picture::from_fn(SIDE, SIDE, |x, y| {
        let place = [x, y].map(|along| 2.0 * (along as f32 + 0.5) / SIDE as f32 - 1.0);
        let lit = light(ground(corner[0] + i64::from(x), corner[1] + i64::from(y)), place);
        let [red, green, blue] = lit.map(|level| level.round() as u8);
        Rgba::of(red, green, blue)
    });
    let mut reducer = Reducer::new(picture.rect(), 0);
    let look = Look::of(&picture, [SIDE.into(); 2], 32);
    reducer.add(picture, Rect::sized(SIDE, SIDE));
    Photo { corner, look, reduction: reducer.finish() }
}

fn grid(columns: i64, rows: i64, [across, down]: [i64; 2]) -> impl Iterator<Item = [i64; 2]> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| [column * across, row * down]))
}

/// Where the second lies in the first, grown by a margin, and the way from one to the other.
fn meeting(own: &Photo, other: &Photo, margin: i64) -> (Option<Rect>, impl Fn(&mut [[f64; 2]])) {
    let [x, y] = [0, 1].map(|axis| other.corner[axis] - own.corner[axis]);
    let side = SIDE + 2 * margin as u32;
    let window = Rect::new(x - margin, y - margin, side, side).intersection(Rect::sized(SIDE, SIDE));
    (window, move |points: &mut [[f64; 2]]| points.iter_mut().for_each(|at| *at = [at[0] - x as f64, at[1] - y as f64]))
}

fn balanced(photos: &[Photo]) -> Vec<Field> {
    let mut ties = Vec::new();
    for (first, own) in photos.iter().enumerate() {
        for (second, other) in photos.iter().enumerate().skip(first + 1) {
            let pair = [own, other];
            let (contact, patches) = match (meeting(own, other, 0), meeting(own, other, 4)) {
                ((Some(window), locate), _) => {
                    let sides = pair.map(|it| Side { look: &it.look, pixels: &it.reduction.overview });
                    (Contact::Overlap, in_overlap(sides, window, &locate))
                }
                (_, (Some(window), locate)) => {
                    let sides = pair.map(|it| Side { look: &it.look, pixels: &it.reduction.rim[..] });
                    (Contact::Edge, along_edge(sides, window, &locate))
                }
                _ => continue,
            };
            ties.extend(Tie::new(first, Some(second), pair.map(|it| &it.look), contact, patches));
        }
    }
    solve(&photos.iter().map(|photo| photo.look).collect::<Vec<_>>(), &mut ties)
}

/// The root mean square miss of the green band from the ground, after the best single gain and offset, and that gain.
fn miss_and_gain(photos: &[Photo], fields: &[Field], counts: impl Fn([i64; 2]) -> bool) -> [f32; 2] {
    let mut pairs = Vec::new();
    for (photo, field) in photos.iter().zip(fields) {
        let mut picture = photo.reduction.overview.clone();
        field.apply(&mut picture, Rect::sized(SIDE, SIDE), [SIDE.into(); 2]);
        for (x, y) in picture.rect().cells(1, 1).step_by(7) {
            let [east, south] = [photo.corner[0] + x, photo.corner[1] + y];
            if counts([east, south]) {
                pairs.push([f64::from(ground(east, south)[1]), f64::from(picture.get(x as u32, y as u32).0[1])]);
            }
        }
    }
    let mean = |value: &dyn Fn(&[f64; 2]) -> f64| pairs.iter().map(value).sum::<f64>() / pairs.len() as f64;
    let [true_mean, our_mean] = [mean(&|pair| pair[0]), mean(&|pair| pair[1])];
    let gain = mean(&|pair| (pair[0] - true_mean) * (pair[1] - our_mean)) / mean(&|pair| (pair[0] - true_mean).powi(2));
    [mean(&|pair| ((pair[1] - our_mean) / gain - (pair[0] - true_mean)).powi(2)).sqrt() as f32, gain as f32]
}

fn miss(photos: &[Photo], fields: &[Field]) -> f32 {
    miss_and_gain(photos, fields, |_| true)[0]
}

fn unchanged(photos: &[Photo]) -> Vec<Field> {
    vec![Field::identity(); photos.len()]
}

#[test]
fn an_even_mosaic_is_left_exactly_as_it_is() {
    for step in [192, 150] {
        let photos: Vec<_> = grid(3, 2, [step; 2]).map(|corner| photo(corner, |levels, _| levels)).collect();
        assert_eq!(balanced(&photos), unchanged(&photos));
    }
}

#[test]
fn any_gain_and_offset_is_undone_and_the_blocks_contrast_is_kept() {
    let mut random = fastrand::Rng::with_seed(3);
    for (step, max_miss) in [(192, 1.5), (160, 0.7), (100, 0.7)] {
        let mut log_gains = 0.0;
        let mut lit = |corner| {
            let gain = 0.7 + 0.5 * random.f32();
            let offsets = [(); 3].map(|()| 20.0 * random.f32());
            log_gains += gain.ln();
            photo(corner, move |levels, _| [0, 1, 2].map(|band| gain * levels[band] + offsets[band]))
        };
        let photos: Vec<_> = grid(3, 2, [step; 2]).map(&mut lit).collect();
        let [after, gain] = miss_and_gain(&photos, &balanced(&photos), |_| true);
        assert!(miss(&photos, &unchanged(&photos)) > 5.0 && after < max_miss, "{after} at {step}");
        assert!((gain.ln() - log_gains / 6.0).abs() < 0.03, "{gain}");
    }
}

#[test]
fn grey_film_loses_its_dark_corners_and_hot_spots_and_stays_grey() {
    let film = |levels: Levels, [x, y]: [f32; 2]| {
        let hot_spot = 25.0 * (-((x - 0.2).powi(2) + (y + 0.3).powi(2)) / 0.05).exp();
        [levels[1] * (1.0 - 0.22 * (x * x + y * y)) + hot_spot; 3]
    };
    let photos: Vec<_> = grid(5, 2, [76, 134]).map(|corner| photo(corner, film)).collect();
    let fields = balanced(&photos);
    // Only an overlap shows a hot spot for what it is.
    let [after, _] = miss_and_gain(&photos, &fields, |[east, _]| (76..380).contains(&east));
    assert!(miss(&photos, &unchanged(&photos)) > 12.0 && after < 3.0, "{after}");
    assert!(fields.iter().flat_map(|field| &field.nodes).all(|node| node.gain == [node.gain[0]; 3]));
}

#[test]
fn cloud_real_change_and_glint_pull_nothing() {
    let spoilt = |levels: Levels, [x, y]: [f32; 2]| match (x, y) {
        _ if levels == ground(0, 400) => [110.0, 130.0, 140.0],
        _ if (x + 0.7).hypot(y + 0.7) < 0.2 => [235.0; 3],
        (..-0.6, -0.3..-0.1) => levels.map(|level| level * 0.6),
        _ => levels,
    };
    // Most of the first overlap is lake, and all of the second.
    for (own, other) in [([0, 310], [110, 310]), ([0, 240], [60, 410])] {
        let photos = [photo(own, |levels, _| levels), photo(other, spoilt)];
        assert_eq!(balanced(&photos), unchanged(&photos));
    }
}

#[test]
fn a_long_strip_of_photos_with_one_bright_side_does_not_drift() {
    let bright_side = |levels: Levels, [x, _]: [f32; 2]| levels.map(|level| level + 10.0 * x);
    let photos: Vec<_> = grid(20, 1, [120, 0]).map(|corner| photo(corner, bright_side)).collect();
    let after = miss(&photos, &balanced(&photos));
    assert!(after < 4.0, "{after}");
}

fn yielded(own: &Photo, beneath: &Photo) -> Option<impl Fn(usize, usize) -> bool + use<>> {
    let (window, locate) = meeting(own, beneath, 4);
    let laid = |photo: &Photo| Laid {
        overview: photo.reduction.overview.clone(),
        depth: Depth::of(&photo.reduction.overview),
    };
    let mut finder = SeamFinder::new(&laid(own));
    finder.add_beneath(&laid(beneath), 1.0, window.unwrap(), &locate);
    let margin = SEAM_MARGIN_PIXELS as usize;
    finder.finish().map(|rows| move |x: usize, y: usize| rows[y + margin][x + margin])
}

#[test]
fn a_seam_goes_round_whatever_differs_and_keeps_off_both_photos_edges() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..5 {
        // The overlap is the first 120 columns, and these lie across its middle.
        let buildings = [20, 80, 140].map(|top| Rect::new(random.i64(42..60), top + random.i64(0..20), 20, 20));
        let mut own = photo([72, 0], |levels, _| levels);
        for building in buildings {
            own.reduction.overview.paste(&Picture::from_fn(20, 20, |_, _| Rgba::WHITE), building.x, building.y);
        }
        let yields = yielded(&own, &photo([0, 0], |levels, _| levels)).unwrap();

        assert!((10..182).all(|y| yields(3, y) && !yields(116, y)));
        for building in buildings {
            let fates: Vec<bool> = building.cells(1, 1).map(|(x, y)| yields(x as usize, y as usize)).collect();
            assert!(fates.iter().all(|fate| *fate == fates[0]), "{building:?} is cut");
        }
    }
}

#[test]
fn a_photo_keeps_all_of_the_same_ground_and_has_no_seam_where_it_only_abuts() {
    let beneath = photo([0, 0], |levels, _| levels);
    for corner in [[0, 0], [192, 0]] {
        assert!(yielded(&photo(corner, |levels, _| levels.map(|level| level + 9.0)), &beneath).is_none());
    }
}
