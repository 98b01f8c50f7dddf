//! Fits what the broad trends leave, such as hot spots and patchy haze, at the nodes of each photo's lattice.
//!
//! The lattice is a membrane: neighbouring nodes are held together, and each is held loosely at zero. So a correction
//! fades away from the overlap that called for it. Contrast is fitted first, and then brightness.
//!
//! Where two photos differ, either could be the odd one. Hot spots, glare and haze are all bright, so the membrane gives
//! way where it darkens, and the brighter photo takes the correction.

use rayon::prelude::*;

use super::Levels;
use super::conjugate_gradient::{self, Equations, Vector};
use super::field::Field;
use super::overview::Look;
use super::patches::Patch;
use super::robust::{self, size};
use super::tie::{Contact, Difference, Tie};
use super::trend::contrast_residual;

/// How firmly neighbouring nodes are held together, against one patch that is wholly trusted.
const BRIGHTNESS_STIFFNESS: f64 = 0.2;
const CONTRAST_STIFFNESS: f64 = 4.0;
/// A correction fades to about a third over this share of a photo's longer side.
const FADING_LENGTH: f64 = 0.2;
/// The two sides of an edge are different ground, so a difference between them that varies counts this much.
const VARIED_EDGE_TRUST: f32 = 0.05;

/// Each round takes in the patches that the one before came near to. So a smooth feature is followed to its top, and
/// one with a sharp edge, such as a cloud or a harvested field, is left out.
const BRIGHTNESS_ROUNDS: usize = 5;
/// Where it darkens by this many levels, the membrane is half as firm.
const YIELDING_LEVELS: f64 = 4.0;
/// Any softer, it would follow single patches.
const MAX_SOFTENING: f64 = 8.0;
const MIN_LEVEL_SCALE: f32 = 2.0;
const MIN_CONTRAST_SCALE: f32 = 0.03;
const MAX_SOLVER_STEPS: usize = 200;
/// For each node, in the square of its unit.
const BRIGHTNESS_TOLERANCE: f64 = 1e-4;
const CONTRAST_TOLERANCE: f64 = 1e-7;

pub fn refine(fields: &mut [Field], photos: &[Look], ties: &[Tie]) {
    let near_ties = || ties.iter().filter(|tie| matches!(tie.contact, Contact::Overlap | Contact::Edge));

    let varied_overlaps =
        near_ties().filter(|tie| tie.contact == Contact::Overlap && tie.difference == Difference::Varied);
    let contrast = |tie: &Tie, patch: &Patch| contrast_residual(patch, tie.corrections(patch, fields));
    let membrane = Membrane::new(photos, varied_overlaps.collect(), contrast, MIN_CONTRAST_SCALE, CONTRAST_STIFFNESS);
    let logarithms = membrane.fit(1, CONTRAST_TOLERANCE);
    let mut logarithms = logarithms.into_iter();
    for (field, photo) in fields.iter_mut().zip(photos) {
        for (node, logarithm) in field.nodes.iter_mut().zip(&mut logarithms) {
            // About the photo's mean, which is to stay as bright.
            for (band, logarithm) in logarithm.into_iter().enumerate() {
                let gain = node.gain[band] * logarithm.exp();
                node.offset[band] += (node.gain[band] - gain) * photo.mean[band];
                node.gain[band] = gain;
            }
        }
    }

    let brightness = |tie: &Tie, patch: &Patch| tie.residual(patch, fields);
    let membrane = Membrane::new(photos, near_ties().collect(), brightness, MIN_LEVEL_SCALE, BRIGHTNESS_STIFFNESS);
    let offsets = membrane.fit(BRIGHTNESS_ROUNDS, BRIGHTNESS_TOLERANCE);
    for (node, offset) in fields.iter_mut().flat_map(|field| &mut field.nodes).zip(offsets) {
        node.offset = [0, 1, 2].map(|band| node.offset[band] + offset[band]);
    }
}

/// One patch's wish: that the first photo's lattice less the second's be its residual.
struct Observation {
    /// The nodes round it in both photos, among all the block's, each with its signed weight.
    nodes: [u32; 8],
    shares: [f32; 8],
    residual: Levels,
    trust: f32,
    /// Of its tie's residuals.
    scale: f32,
}

impl Observation {
    fn closed_by(&self, values: &[f64]) -> f64 {
        self.nodes.iter().zip(self.shares).map(|(node, share)| f64::from(share) * values[*node as usize]).sum()
    }

    fn spread(&self, amount: f64, values: &mut [f64]) {
        for (node, share) in self.nodes.iter().zip(self.shares) {
            values[*node as usize] += f64::from(share) * amount;
        }
    }
}

struct Membrane<'a> {
    photos: &'a [Look],
    /// The number of each photo's first node, and last the count of all.
    first_nodes: Vec<usize>,
    observations: Vec<Observation>,
    stiffness: f64,
}

impl<'a> Membrane<'a> {
    fn new(
        photos: &'a [Look],
        ties: Vec<&Tie>,
        residual: impl Fn(&Tie, &Patch) -> Levels + Sync,
        min_scale: f32,
        stiffness: f64,
    ) -> Self {
        let mut first_nodes = vec![0];
        for photo in photos {
            first_nodes.push(first_nodes[first_nodes.len() - 1] + photo.lattice.node_count());
        }
        let observe = |tie: &Tie| {
            let residuals: Vec<Levels> = tie.patches.iter().map(|patch| residual(tie, patch)).collect();
            let errors: Vec<f32> = residuals.iter().copied().map(size).collect();
            let scale = robust::scale(&errors, tie.patches.iter().map(|patch| patch.trust)).max(min_scale);
            let is_varied_edge = tie.contact == Contact::Edge && tie.difference == Difference::Varied;

            let mut observations = Vec::new();
            for (patch, residual) in tie.patches.iter().zip(residuals) {
                let trust = if is_varied_edge { VARIED_EDGE_TRUST * patch.trust } else { patch.trust };
                let mut observation = Observation { nodes: [0; 8], shares: [0.0; 8], residual, trust, scale };
                for (side, photo) in tie.free_sides() {
                    for (slot, (node, share)) in (4 * side..).zip(photos[photo].lattice.corners(patch.seen[side].place))
                    {
                        observation.nodes[slot] = (first_nodes[photo] + node) as u32;
                        observation.shares[slot] = if side == 0 { share } else { -share };
                    }
                }
                observations.push(observation);
            }
            observations
        };
        let observations = ties.into_par_iter().flat_map_iter(observe).collect();
        Self { photos, first_nodes, observations, stiffness }
    }

    /// A value for each band, at every node of the block.
    fn fit(&self, rounds: usize, tolerance: f64) -> Vec<Levels> {
        let node_count = self.first_nodes[self.photos.len()];
        let mut bands = [(); 3].map(|()| Vector::zeros(node_count));
        for _ in 0..rounds {
            let miss = |observation: &Observation, band: usize| {
                f64::from(observation.residual[band]) - observation.closed_by(bands[band].as_slice())
            };
            let weight_of = |observation: &Observation| {
                let error = size([0, 1, 2].map(|band| miss(observation, band) as f32));
                observation.trust * robust::weight(error, observation.scale)
            };
            let firmness_at = |node: usize| {
                let darkening = -bands.iter().map(|values| values[node]).sum::<f64>() / 3.0;
                self.stiffness / (1.0 + (darkening.max(0.0) / YIELDING_LEVELS).powi(2)).min(MAX_SOFTENING)
            };
            let weights = self.observations.par_iter().map(weight_of).collect();
            let weighted = Weighted::new(self, weights, (0..node_count).into_par_iter().map(firmness_at).collect());

            bands.par_iter_mut().enumerate().for_each(|(band, values)| {
                let mut right = -weighted.times(values);
                for (observation, weight) in self.observations.iter().zip(&weighted.weights) {
                    observation.spread(f64::from(weight * observation.residual[band]), right.as_mut_slice());
                }
                *values += conjugate_gradient::solve(&weighted, right, tolerance * node_count as f64, MAX_SOLVER_STEPS);
            });
        }
        (0..node_count).map(|node| bands.each_ref().map(|values| values[node] as f32)).collect()
    }

    /// The force with which the membrane pulls back at each node.
    fn tension(&self, values: &[f64], firmness: &[f64]) -> Vector {
        let mut forces = vec![0.0; values.len()];
        for (photo, first) in self.photos.iter().zip(&self.first_nodes) {
            let lattice = photo.lattice;
            let stride = lattice.columns + 1;
            let looseness = (FADING_LENGTH * lattice.columns.max(lattice.rows) as f64).powi(2).recip();
            let mut join = |one: usize, other: usize| {
                let stretch = firmness[one].min(firmness[other]) * (values[one] - values[other]);
                forces[one] += stretch;
                forces[other] -= stretch;
            };
            for row in 0..=lattice.rows {
                let start = first + row * stride;
                (start..start + lattice.columns).for_each(|node| join(node, node + 1));
                if row < lattice.rows {
                    (start..start + stride).for_each(|node| join(node, node + stride));
                }
            }
            for node in *first..first + lattice.node_count() {
                forces[node] += looseness * firmness[node] * values[node];
            }
        }
        Vector::from_vec(forces)
    }
}

/// The normal equations of one round, which are the same for every band.
struct Weighted<'a> {
    membrane: &'a Membrane<'a>,
    /// Of each observation.
    weights: Vec<f32>,
    /// Of each node.
    firmness: Vec<f64>,
    diagonal: Vector,
}

impl<'a> Weighted<'a> {
    fn new(membrane: &'a Membrane<'a>, weights: Vec<f32>, firmness: Vec<f64>) -> Self {
        // Nearly every node has four neighbours.
        let mut diagonal = 4.0 * Vector::from_column_slice(&firmness);
        for (observation, weight) in membrane.observations.iter().zip(&weights) {
            for (node, share) in observation.nodes.iter().zip(observation.shares) {
                diagonal[*node as usize] += f64::from(weight * share * share);
            }
        }
        Self { membrane, weights, firmness, diagonal }
    }
}

impl Equations for Weighted<'_> {
    fn times(&self, unknowns: &Vector) -> Vector {
        let mut forces = self.membrane.tension(unknowns.as_slice(), &self.firmness);
        for (observation, weight) in self.membrane.observations.iter().zip(&self.weights) {
            observation.spread(f64::from(*weight) * observation.closed_by(unknowns.as_slice()), forces.as_mut_slice());
        }
        forces
    }

    fn precondition(&self, right: &Vector) -> Vector {
        right.component_div(&self.diagonal)
    }
}
