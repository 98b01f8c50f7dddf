//! Makes longitudes run on through 180°, so that what crosses it stays in one piece.

/// A greater step in longitude is taken to go the short way, across 180°.
const MAX_STEP_DEGREES: f64 = 270.0;

/// Adds whole turns to the longitudes after each crossing.
pub fn unwrap_line(line: &mut [[f64; 2]]) {
    let crossings: Vec<usize> = (1..line.len()).filter(|&end| crosses(line, end)).collect();
    let turns: Vec<f64> = crossings.iter().map(|&end| 360f64.copysign(line[end - 1][0] - line[end][0])).collect();
    let mut offset = 0.0;
    for (index, &start) in crossings.iter().enumerate() {
        offset += turns[index];
        let end = crossings.get(index + 1).copied().unwrap_or(line.len());
        for position in &mut line[start..end] {
            position[0] += offset;
        }
    }
}

/// Closes and unwraps a ring. One that goes round a pole is closed through that pole.
pub fn unwrap_ring(ring: &mut Vec<[f64; 2]>) {
    let first = ring[0];
    if ring.last() != Some(&first) {
        ring.push(first);
    }
    unwrap_line(ring);
    let last = ring[ring.len() - 1];
    if (last[0] - first[0]).abs() > 180.0 {
        let pole = 90f64.copysign(ring.iter().map(|position| position[1]).sum());
        ring.extend([[last[0], pole], [first[0], pole]]);
    }
}

/// Whether the edge that ends at this vertex crosses 180°.
fn crosses(line: &[[f64; 2]], end: usize) -> bool {
    let step = (line[end][0] - line[end - 1][0]).abs();
    if step != 360.0 {
        return step > MAX_STEP_DEGREES;
    }
    // From 180° to -180° is no distance in a line that passes through, but the world's width in a box round the world.
    let is_beside_the_meridian = |index: Option<usize>| {
        let neighbour = index.and_then(|index| line.get(index));
        neighbour.is_some_and(|position| (90.0..180.0).contains(&position[0].abs()))
    };
    is_beside_the_meridian(end.checked_sub(2)) && is_beside_the_meridian(Some(end + 1))
}
