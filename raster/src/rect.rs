//! A box of whole pixels.

/// Columns `x..x + width` of rows `y..y + height`. Rows count downward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i64,
    pub y: i64,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    pub const fn new(x: i64, y: i64, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    pub const fn sized(width: u32, height: u32) -> Self {
        Self::new(0, 0, width, height)
    }

    /// The first column past the box.
    pub fn right(self) -> i64 {
        self.x + i64::from(self.width)
    }

    /// The first row below the box.
    pub fn bottom(self) -> i64 {
        self.y + i64::from(self.height)
    }

    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        if x >= right || y >= bottom {
            return None;
        }
        Some(Self::new(x, y, (right - x) as u32, (bottom - y) as u32))
    }

    /// The column and row of each cell that the box meets, in a grid of `width` × `height` cells anchored at zero.
    pub fn cells(self, width: u32, height: u32) -> impl Iterator<Item = (i64, i64)> + Clone {
        let span = |start: i64, end: i64, side: u32| start.div_euclid(side.into())..=(end - 1).div_euclid(side.into());
        let columns = span(self.x, self.right(), width);
        let rows = span(self.y, self.bottom(), height);
        rows.flat_map(move |row| columns.clone().map(move |column| (column, row)))
    }
}
