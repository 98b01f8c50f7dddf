//! One scene of a block, and where the pixels of its overview are.

use terra_adjust::balance::Field;
use terra_grid::DatumGrids;
use terra_grid::geodesy::distance_and_bearing;
use terra_raster::Rect;
use terra_warehouse::{SceneId, StackingOrder};

use crate::report::Error;
use crate::scene::{Description, Georeference, LoadedScene, PixelTransform, Revision};

/// What balancing may do with a scene.
pub enum Part {
    /// It gets new colours and a new seam.
    Free,
    /// It keeps these colours, and gets a new seam.
    Moved(Field),
    /// It stays as it is, with these colours.
    Fixed(Field),
    /// It stays as it is, and its source has gone. It is seen in the stored tiles.
    Gone,
}

pub struct Member {
    pub revision: Revision,
    pub part: Part,
    /// Its place in the stack without any balance.
    pub order: StackingOrder,
    /// Its overview is its picture halved so many times.
    pub halvings: u32,
}

impl Member {
    /// A new scene has no id yet, which only breaks the last tie in the stack.
    pub fn new(revision: Revision, id: Option<SceneId>, part: Part) -> Self {
        let Description { captured, name, .. } = &*revision.description;
        let order =
            StackingOrder::new(revision.description.standing(), *captured, name, id.unwrap_or(SceneId::of(&[])));
        Self { revision, part, order, halvings: 0 }
    }

    /// One that stays as it is.
    pub fn neighbour(scene: &LoadedScene, has_source: bool) -> Result<Self, Error> {
        let part = if has_source { Part::Fixed(field_of(scene)?) } else { Part::Gone };
        Ok(Self::new(scene.revision(), Some(scene.id), part))
    }

    pub fn gets_seam(&self) -> bool {
        matches!(self.part, Part::Free | Part::Moved(_))
    }

    pub fn description(&self) -> &Description {
        &self.revision.description
    }

    pub fn georeference(&self) -> &Georeference {
        &self.revision.recipe.georeference
    }

    /// Halves it until its overview has no more pixels than this.
    pub fn reduce_to(&mut self, max_pixels: usize) {
        while self.rect().area() > max_pixels {
            self.halvings += 1;
        }
    }

    /// Of its overview.
    pub fn rect(&self) -> Rect {
        let [width, height] = self.size().map(|side| side.ceil() as u32);
        Rect::sized(width, height)
    }

    /// Its width and height in its overview's pixels.
    pub fn size(&self) -> [f64; 2] {
        let Georeference { width, height, .. } = self.georeference();
        [*width, *height].map(|pixels| f64::from(pixels) / self.factor())
    }

    /// The side of its overview's pixels, in its own.
    pub fn factor(&self) -> f64 {
        f64::from(self.halvings).exp2()
    }

    /// The side of its overview's pixels on the ground.
    pub fn pixel_m(&self) -> f64 {
        self.description().resolution_m * self.factor()
    }

    pub fn placement(&self, grids: &DatumGrids) -> Result<Placement<'_>, Error> {
        Ok(Placement { member: self, transform: self.georeference().transform(grids)? })
    }
}

/// The colours that a stored scene is drawn with.
pub fn field_of(scene: &LoadedScene) -> Result<Field, Error> {
    let Some(balance) = &scene.recipe.balance else { return Ok(Field::identity()) };
    balance.field().map_err(|cause| Error::file(scene.path(), cause))
}

/// Between an overview's pixels and the Earth, on the thread that asked for it.
pub struct Placement<'a> {
    member: &'a Member,
    pub transform: PixelTransform<'a>,
}

impl Placement<'_> {
    pub fn to_lon_lat(&self, points: &mut [[f64; 2]]) {
        scale(points, self.member.factor());
        self.transform.to_lon_lat(points);
    }

    pub fn to_overview(&self, points: &mut [[f64; 2]]) {
        self.transform.to_pixels(points);
        scale(points, self.member.factor().recip());
    }

    /// As [`terra_adjust::balance::Look::axes`].
    pub fn axes(&self) -> [[f64; 2]; 2] {
        let [x, y] = self.member.size().map(|side| side / 2.0);
        let mut points = [[x, y], [x + 1.0, y], [x, y + 1.0]];
        self.to_lon_lat(&mut points);
        let [middle, across, down] = points;
        [across, down].map(|next| {
            let (_, bearing) = distance_and_bearing(middle, next);
            let (east, north) = bearing.to_radians().sin_cos();
            if bearing.is_finite() { [east, north] } else { [0.0; 2] }
        })
    }

    /// From its overview's pixels to another's.
    pub fn to_other(&self, other: &Self, points: &mut [[f64; 2]]) {
        let [ours, theirs] = [self, other].map(|placement| placement.member.georeference());
        if ours.to_wgs84 != theirs.to_wgs84 || ours.shift != theirs.shift {
            self.to_lon_lat(points);
            return other.to_overview(points);
        }
        scale(points, self.member.factor());
        for point in points.iter_mut() {
            *point = theirs.pixel_at(theirs.in_own_turn(ours.coordinates_of(*point)));
        }
        scale(points, other.member.factor().recip());
    }
}

fn scale(points: &mut [[f64; 2]], factor: f64) {
    for point in points {
        *point = point.map(|along| along * factor);
    }
}
