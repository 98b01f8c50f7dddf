//! Finds a photo's collar: black or white fill that starts at a corner and ends in a long, straight, sharp edge.
//!
//! Looking in from each side gives, for every row or column, the depth at which the fill ends. Straight runs in that
//! profile become wedges. A shadow or a white roof that touches the edge only dents the profile, so it is kept.

use rayon::prelude::*;
use terra_raster::{Picture, Pixel, Rect, Rgba};

use super::Reasons;
use crate::Fault;
use crate::collar::{Collar, SLACK_PIXELS, SPECKLE, Side, Wedge, contrast};

/// JPEG ringing starts up to a block, or for colour two, before the edge that causes it.
const RINGING_PIXELS: usize = 16;
const LOOKAHEAD_PIXELS: usize = RINGING_PIXELS + 8;
const LINES_AT_ONCE: u32 = 64;
const DEPTH_AT_ONCE: u32 = 512;
/// Fewer points than this make a line by chance.
const FEWEST_POINTS: usize = 12;
const MOST_WEDGES: usize = 64;
/// No roof is this many pixels long and also at a corner of the picture.
const SURE_PIXELS: u32 = 1000;

/// What one row or column shows.
#[derive(Clone, Copy, Default)]
struct Line {
    /// The count of fill pixels, ringing included.
    depth: u32,
    /// `None` if the edge is too dim to place.
    contrasts: Option<Contrasts>,
}

/// How pixels near an edge differ from the fill.
#[derive(Clone, Copy)]
struct Contrasts {
    before: u8,
    past: [u8; 3],
    /// The mean of those well past it.
    level: u8,
}

/// A picture to search.
pub struct Subject<'a> {
    pub rect: Rect,
    pub read: &'a (dyn Fn(Rect) -> Result<Picture, Fault> + Sync),
    pub is_lossy: bool,
    pub nodata: Option<f64>,
}

pub fn find(subject: &Subject, is_eager: bool, reasons: &mut Reasons) -> Result<Collar, Fault> {
    let Rect { width, height, .. } = subject.rect;
    let (mut corners, mut nearby) = (Vec::new(), Vec::new());
    let patches = [(0, 0), (width - 1, 0), (0, height - 1), (width - 1, height - 1)].into_par_iter();
    let patches = patches.map(|(x, y)| (subject.read)(Rect::new(i64::from(x) - 8, i64::from(y) - 8, 17, 17)));
    for patch in patches.collect::<Result<Vec<_>, _>>()? {
        corners.push(patch.get(8, 8));
        nearby.extend(patch.into_pixels().into_iter().filter(|pixel| !pixel.is_empty()));
    }
    for (fill, colour) in [(0, "black"), (255, "white")] {
        // A lossy codec leaves speckle in tagged nodata, so there it still has to be looked for.
        let of_empty = if subject.is_lossy && subject.nodata == Some(fill.into()) { 0 } else { 255 };
        let measure = |pixel: Rgba| if pixel.is_empty() { of_empty } else { contrast(pixel, fill) };
        // Where the fill is exact, even dark water beside it makes an edge.
        let count = |most: u8| nearby.iter().filter(|pixel| contrast(**pixel, fill) <= most).count();
        let speckle = if subject.is_lossy || 2 * count(0) < count(SPECKLE) { SPECKLE } else { 0 };
        let (mut wedges, mut is_sure) = (Vec::new(), false);
        for (side, ends) in [(Side::Left, [0, 2]), (Side::Right, [1, 3]), (Side::Top, [0, 1]), (Side::Bottom, [2, 3])] {
            if ends.iter().all(|corner| measure(corners[*corner]) > speckle) {
                continue;
            }
            // Allowing for ringing blurs an edge beside shadows. But a lossless file may have been a JPEG once.
            for ringing in [0, RINGING_PIXELS].into_iter().skip(usize::from(speckle > 0)) {
                let lines = scan(subject, side, speckle, measure, |quiet, ahead| edge(quiet, speckle, ringing, ahead))?;
                let profile = Profile { side, fill, speckle, lines, most: side.lines_and_depth(width, height).1 };
                let (mut edges, is_proof) = profile.fit(is_eager);
                // A lossy codec smears the steps of a sloping edge both ways, which no average shows.
                for edge in edges.iter_mut().filter(|edge| subject.is_lossy && edge.slope != 0.0) {
                    edge.fringe = edge.fringe.max(1);
                }
                if !edges.is_empty() || ringing > 0 {
                    wedges.extend(edges.into_iter().chain(profile.blank_lines()));
                    is_sure |= is_proof;
                    break;
                }
            }
        }
        if is_sure {
            reasons.add(
                "collar",
                format!("{colour} fill is removed, because it reaches a corner and ends in a straight edge"),
            );
            return Ok(Collar(wedges));
        }
    }
    reasons.add("collar", "none");
    Ok(Collar::default())
}

fn scan(
    subject: &Subject,
    side: Side,
    speckle: u8,
    measure: impl Fn(Rgba) -> u8,
    edge: impl Fn(u32, &[u8]) -> Option<Line>,
) -> Result<Vec<Line>, Fault> {
    let Rect { width, height, .. } = subject.rect;
    let (count, most) = side.lines_and_depth(width, height);
    let mut lines = vec![Line { depth: most, ..Line::default() }; count as usize];
    for first in (0..count).step_by(LINES_AT_ONCE as usize) {
        let span = [first, count.min(first + LINES_AT_ONCE)];
        let mut open: Vec<u32> = (span[0]..span[1]).collect();
        let (mut start, mut step) = (0, 32);
        while start < most && !open.is_empty() {
            let depths = [start, most.min(start + step + LOOKAHEAD_PIXELS as u32)];
            let (window, deep) = ((subject.read)(side.rect(span, depths, width, height))?, depths[1] - start);
            open.retain(|line| {
                let at = |depth: u32| {
                    let (line, from_far) = (line - first, deep - 1 - depth);
                    measure(match side {
                        Side::Left => window.get(depth, line),
                        Side::Right => window.get(from_far, line),
                        Side::Top => window.get(line, depth),
                        Side::Bottom => window.get(line, from_far),
                    })
                };
                let found = (0..deep.min(step)).filter(|depth| at(*depth) > speckle).find_map(|quiet| {
                    edge(start + quiet, &(quiet..deep).take(LOOKAHEAD_PIXELS).map(at).collect::<Vec<u8>>())
                });
                found.map(|found| lines[*line as usize] = found).is_none()
            });
            (start, step) = (start + step, DEPTH_AT_ONCE);
        }
    }
    Ok(lines)
}

/// Finds the edge among the pixels `ahead` of the first one that is not plainly fill, up to `ringing` pixels on.
/// `None` if that one is only ringing from an edge that the line passes by.
fn edge(quiet: u32, speckle: u8, ringing: usize, ahead: &[u8]) -> Option<Line> {
    let tail = &ahead[ahead.len().saturating_sub(8)..];
    let level = (tail.iter().map(|contrast| usize::from(*contrast)).sum::<usize>() / tail.len()) as u8;
    if level < speckle / 2 && ahead.iter().all(|contrast| *contrast < 4 * SPECKLE) {
        return None;
    }
    let start = ahead.iter().take(ringing).position(|contrast| *contrast >= level / 2).unwrap_or(0);
    let (depth, before) = (quiet + start as u32, start.checked_sub(2).map_or(0, |index| ahead[index]));
    let past = [0, 1, 2].map(|pixels| ahead.get(start + pixels).copied().unwrap_or(level));
    let is_sharp = level >= (2 * speckle).max(4) && depth > 0;
    Some(Line { depth, contrasts: is_sharp.then_some(Contrasts { before, past, level }) })
}

struct Profile {
    side: Side,
    fill: u8,
    speckle: u8,
    lines: Vec<Line>,
    /// The depth of a line that is all fill.
    most: u32,
}

impl Profile {
    /// This side's edges, and whether any of them proves that there is a collar.
    fn fit(&self, is_eager: bool) -> (Vec<Wedge>, bool) {
        let count = self.lines.len() as u32;
        // Fill that joins a corner. Anything else at the border is a shadow or a roof.
        let is_filled = |line: &&Line| line.depth > 0;
        let (from_start, from_end) = (
            self.lines.iter().take_while(is_filled).count() as u32,
            self.lines.iter().rev().take_while(is_filled).count() as u32,
        );
        let stretches =
            if from_start == count { vec![[0, count]] } else { vec![[0, from_start], [count - from_end, count]] };
        let (mut pending, mut wedges, mut is_sure, mut found) = (stretches, Vec::new(), false, 0);
        while let Some(span) = pending.pop().filter(|_| found < MOST_WEDGES) {
            let Some((wedge, [first, last], points)) = self.longest_edge(span) else { continue };
            let length = last + 1 - first;
            let is_long = length >= (count / 4).clamp(64, SURE_PIXELS);
            if is_long || is_eager || length >= count / 10 || wedge.lines[0] == 0 || wedge.lines[1] == count {
                is_sure |= is_long && 3 * points >= length || is_eager;
                wedges.push(wedge);
            }
            pending.extend([[span[0], first], [last + 1, span[1]]]);
            found += 1;
        }
        (wedges, is_sure)
    }

    /// The lines that are fill from end to end.
    fn blank_lines(&self) -> Vec<Wedge> {
        let (mut wedges, mut start) = (Vec::new(), 0);
        for run in self.lines.chunk_by(|a, b| (a.depth == self.most) == (b.depth == self.most)) {
            let lines = [start, start + run.len() as u32];
            if run[0].depth == self.most {
                wedges.push(Wedge {
                    side: self.side,
                    fill: self.fill,
                    speckle: self.speckle,
                    lines,
                    depth: self.most.into(),
                    slope: 0.0,
                    fringe: 0,
                });
            }
            start = lines[1];
        }
        wedges
    }

    /// The straight edge that the most lines in `span` lie on, the first and last of those, and their count.
    fn longest_edge(&self, span: [u32; 2]) -> Option<(Wedge, [u32; 2], u32)> {
        let is_edge = |line: &u32| self.lines[*line as usize].contrasts.is_some();
        let points: Vec<[f64; 2]> = (span[0]..span[1])
            .filter(is_edge)
            .map(|line| [line.into(), self.lines[line as usize].depth.into()])
            .collect();
        let on = |depth: f64, slope: f64| {
            points.iter().filter(move |[line, found]| (depth + slope * line - found).abs() <= SLACK_PIXELS)
        };
        // Lines through pairs of points at several spacings. An edge steeper than this is gentler from the next side.
        let pairs =
            [2, 4, 8, 16, 32].into_iter().flat_map(|parts| (0..2 * parts - 2).map(move |part| (part, 2 * parts)));
        let guesses = pairs.filter_map(|(part, parts)| {
            let [a, b] = [part, part + 2].map(|part| points.get((2 * part + 1) * points.len() / (2 * parts + 2)));
            let (a, b) = a.zip(b)?;
            let slope = (b[1] - a[1]) / (b[0] - a[0]);
            (slope.abs() <= 1.25).then_some((a[1] - slope * a[0], slope))
        });
        let (mut depth, mut slope) = guesses.max_by_key(|(depth, slope)| on(*depth, *slope).count())?;
        for _ in 0..3 {
            (depth, slope) = least_squares(&on(depth, slope).copied().collect::<Vec<_>>())?;
        }

        // An edge along the picture's own rows or columns is exactly there, whatever ringing did to a few lines.
        if slope.abs() * f64::from(span[1] - span[0]) < 0.5 {
            (depth, slope) = ((depth + slope * f64::from(span[0].midpoint(span[1]))).round(), 0.0);
        }

        // The line holds for as long as there is fill right up to it, allowing for a few stray pixels.
        let holds = |line: u32| {
            f64::from(self.lines[line as usize].depth) >= depth + slope * f64::from(line) - 2.0 * SLACK_PIXELS
        };
        let inliers: Vec<u32> = on(depth, slope).map(|point| point[0] as u32).collect();
        let is_broken = |a: u32, b: u32| (a..b).filter(|line| !holds(*line)).count() > 8;
        let run = inliers.chunk_by(|a, b| !is_broken(*a, *b)).max_by_key(|run| run.len())?;
        let (first, last) = (run[0], run[run.len() - 1]);
        if run.len() < FEWEST_POINTS || run.len() < (last - first) as usize / 6 {
            return None;
        }
        let reach = |from: u32, lines: &mut dyn Iterator<Item = u32>| {
            let (mut end, mut lines) =
                (from, lines.take_while(|line| depth + slope * f64::from(*line) > -SLACK_PIXELS));
            while let Some(line) = lines.by_ref().take(4).find(|line| holds(*line)) {
                end = line;
            }
            end
        };
        let count = self.lines.len() as u32;
        let [start, end] = [reach(first, &mut (0..first).rev()), reach(last, &mut (last + 1..count)) + 1];
        // Stray pixels in the last lines must not leave a streak along the border.
        let lines = [if start < 3 { 0 } else { start }, if end + 3 > count { count } else { end }];

        let contrasts = || run.iter().filter_map(|line| self.lines[*line as usize].contrasts);
        let total = |part: &dyn Fn(Contrasts) -> u8| contrasts().map(|line| f64::from(part(line))).sum::<f64>();
        let past = [0, 1, 2].map(|pixels| total(&|line| line.past[pixels]));
        let fringe = past.array_windows().take_while(|[nearer, further]| *nearer < 0.93 * further).count() as u32;
        // A slope that rises out of the fill, as snow or haze does, is no edge.
        let is_step = total(&|line| line.before) < 0.4 * past[2] && past[2] > 0.4 * total(&|line| line.level);
        let wedge = Wedge { side: self.side, fill: self.fill, speckle: self.speckle, lines, depth, slope, fringe };
        is_step.then_some((wedge, [first, last], run.len() as u32))
    }
}

fn least_squares(points: &[[f64; 2]]) -> Option<(f64, f64)> {
    let [x, y] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
    let spread: f64 = points.iter().map(|point| (point[0] - x).powi(2)).sum();
    let slope = points.iter().map(|point| (point[0] - x) * (point[1] - y)).sum::<f64>() / spread;
    slope.is_finite().then_some((y - slope * x, slope))
}
