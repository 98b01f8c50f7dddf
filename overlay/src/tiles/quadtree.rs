//! The tree of tiles that holds an overlay's geometry, and how it is grown.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use terra_grid::Extent;

use super::address::TileAddress;
use super::piece::Piece;
use super::{draw_features, draw_labels};
use crate::definition::{Definition, GeometryKind};
use crate::file::Compressed;

/// The most work that a tile is left to do on demand: about 5 ms. The unit is one vertex of a small polygon.
const MAX_LEAF_WORK: usize = 48_000;
const WORK_PER_PIECE: usize = 8;
const FIELD_BYTES_PER_WORK: usize = 16;
/// A polygon with holes or many vertices is swept to make it valid, which makes each vertex this much dearer.
const WORK_PER_SWEPT_VERTEX: usize = 5;
const MAX_UNSWEPT_VERTICES: usize = 48;

/// `B` is a block, or the bytes that will be one.
#[derive(Serialize, Deserialize)]
pub enum Node<B> {
    /// Its tiles, ready to send. `None` is an empty one.
    Branch { features: Option<B>, labels: Option<B> },
    /// The pieces in its window, from which its own tiles and all beneath it are cut.
    Leaf(B),
}

/// The nodes, in order of address. A branch's child that has no node is empty.
#[derive(Serialize, Deserialize)]
pub struct Quadtree<B>(Vec<(TileAddress, Node<B>)>);

impl<B> Quadtree<B> {
    /// The tile's own branch, or the leaf at or above it. `None` if the tile is empty.
    pub fn node_for(&self, tile: TileAddress) -> Option<&Node<B>> {
        let mut node = None;
        for address in tile.lineage() {
            node = self.get(address);
            if !matches!(node, Some(Node::Branch { .. })) {
                break;
            }
        }
        node
    }

    /// The leaves whose tiles reach into a box.
    pub fn leaves_in(&self, area: &Extent) -> Vec<(TileAddress, &B)> {
        let mut leaves = Vec::new();
        let mut unvisited = vec![TileAddress::ROOT];
        while let Some(address) = unvisited.pop() {
            match self.get(address) {
                _ if !address.extent().intersects(area) => {}
                Some(Node::Branch { .. }) => unvisited.extend(address.children()),
                Some(Node::Leaf(block)) => leaves.push((address, block)),
                None => {}
            }
        }
        leaves
    }

    pub fn try_map<C, E>(self, mut convert: impl FnMut(B) -> Result<C, E>) -> Result<Quadtree<C>, E> {
        let mut nodes = Vec::with_capacity(self.0.len());
        for (address, node) in self.0 {
            let node = match node {
                Node::Branch { features, labels } => Node::Branch {
                    features: features.map(&mut convert).transpose()?,
                    labels: labels.map(&mut convert).transpose()?,
                },
                Node::Leaf(pieces) => Node::Leaf(convert(pieces)?),
            };
            nodes.push((address, node));
        }
        Ok(Quadtree(nodes))
    }

    fn get(&self, address: TileAddress) -> Option<&Node<B>> {
        let index = self.0.binary_search_by_key(&address, |(address, _)| *address).ok()?;
        Some(&self.0[index].1)
    }
}

impl Quadtree<Compressed> {
    /// From whole features. The result does not depend on the number of threads.
    pub fn grow(mut pieces: Vec<Piece>, definition: &Definition) -> Self {
        let window = TileAddress::ROOT.window();
        let copies: Vec<Piece> = pieces.iter().flat_map(|piece| piece.wrapped_copies(&window)).collect();
        pieces.retain_mut(|piece| piece.clip(&window));
        pieces.extend(copies);
        let mut nodes = subtree(TileAddress::ROOT, pieces, definition);
        nodes.sort_by_key(|(address, _)| *address);
        Self(nodes)
    }
}

fn subtree(tile: TileAddress, pieces: Vec<Piece>, definition: &Definition) -> Vec<(TileAddress, Node<Compressed>)> {
    if pieces.is_empty() {
        return Vec::new();
    }
    if !is_worth_splitting(tile, &pieces) {
        return vec![(tile, Node::Leaf(Compressed::value(&pieces)))];
    }
    let gzip = |tile: Option<Vec<u8>>| tile.map(|bytes| Compressed::tile(&bytes));
    let (features, labels) =
        rayon::join(|| gzip(draw_features(tile, &pieces, definition)), || gzip(draw_labels(tile, &pieces, definition)));
    let children = split(tile, pieces).into_par_iter();
    let mut nodes: Vec<_> = children.flat_map_iter(|(child, pieces)| subtree(child, pieces, definition)).collect();
    nodes.push((tile, Node::Branch { features, labels }));
    nodes
}

/// Splitting divides only the work of what has vertices in the window. What merely passes through or covers it is copied
/// to the children, so a tile that is mostly that stays whole, and the file grows no faster than its features.
fn is_worth_splitting(tile: TileAddress, pieces: &[Piece]) -> bool {
    if tile.is_finest() {
        return false;
    }
    // The vertices that clipping makes are on the window's edge.
    let interior = tile.window().grown(-tile.unit() / 2.0);
    let mut divisible_work = 0;
    let mut passing_pieces = 0;
    for piece in pieces {
        let shape = &piece.outline.shape;
        let mut vertices = shape.vertex_count();
        let is_swept =
            shape.kind == GeometryKind::Polygon && (shape.paths.len() > 1 || vertices > MAX_UNSWEPT_VERTICES);
        if !piece.is_within(&interior) {
            vertices = shape.paths.iter().flatten().filter(|&&vertex| interior.contains(vertex)).count();
        }
        if vertices == 0 {
            passing_pieces += 1;
            continue;
        }
        divisible_work += WORK_PER_PIECE + piece.row.byte_count() / FIELD_BYTES_PER_WORK;
        divisible_work += if is_swept { vertices * WORK_PER_SWEPT_VERTEX } else { vertices };
        if divisible_work > MAX_LEAF_WORK.max(pieces.len() * WORK_PER_PIECE) {
            return true;
        }
    }
    divisible_work > MAX_LEAF_WORK.max(passing_pieces * WORK_PER_PIECE)
}

fn split(tile: TileAddress, mut pieces: Vec<Piece>) -> Vec<(TileAddress, Vec<Piece>)> {
    let children = tile.children();
    let windows = children.map(TileAddress::window);
    let mut counts = [0; 4];
    for piece in &pieces {
        for (count, window) in counts.iter_mut().zip(&windows) {
            *count += usize::from(piece.reaches(window));
        }
    }
    // At coarse zooms one child has them all, and they need not be moved.
    if let Some(only) = counts.iter().position(|&count| count == counts.iter().sum::<usize>()) {
        pieces.retain_mut(|piece| piece.clip(&windows[only]));
        return vec![(children[only], pieces)];
    }
    let mut shares = counts.map(Vec::with_capacity);
    for mut piece in pieces {
        let Some(last) = windows.iter().rposition(|window| piece.reaches(window)) else { continue };
        for (share, window) in shares.iter_mut().zip(&windows[..last]) {
            share.extend(piece.clipped(window));
        }
        if piece.clip(&windows[last]) {
            shares[last].push(piece);
        }
    }
    children.into_iter().zip(shares).collect()
}
