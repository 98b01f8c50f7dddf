//! What a picture shows, and how the renderer is asked for it.

use std::hash::Hash;

use terra_grid::TileKey;
use terra_mosaic::{Renderer, View};
use terra_tile::{EncodedPicture, PictureEncoding};
use xxhash_rust::xxh3::Xxh3;

use super::layer::VisibleLayer;
use crate::reply::Result;

pub enum PictureContent {
    /// A tile of Terra's own grid.
    Tile(VisibleLayer, TileKey),
    /// Layers stacked in any view, the bottom one first.
    Stack(Vec<VisibleLayer>, View),
    /// Heights, as Terrarium colours. It is always a PNG.
    Terrarium(VisibleLayer, View),
}

impl PictureContent {
    pub(super) fn is_private(&self) -> bool {
        self.layers().iter().any(VisibleLayer::is_private)
    }

    pub(super) fn view(&self) -> View {
        match self {
            Self::Tile(_, key) => View::of_tile(*key),
            Self::Stack(_, view) | Self::Terrarium(_, view) => view.clone(),
        }
    }

    /// The stored bytes, where this is a full tile on top that can be read without waiting. That is the
    /// commonest request, and it needs no thread but its own. Anything else, failures included, is left to `render`.
    pub(super) fn stored_tile_if_ready(&self, encoding: PictureEncoding) -> Option<EncodedPicture> {
        let Self::Tile(layer, key) = self else { return None };
        if !encoding.format.takes_jpeg() || layer.is_coloured() {
            return None;
        }
        encoding.copy_of(&terra_mosaic::top_tile_if_ready(layer.snapshot(), layer.selection(), *key)?)
    }

    /// Changes whenever the picture would. `None` where there is surely no imagery. Blocks.
    pub(super) fn cache_key(&self, encoding: PictureEncoding) -> Result<Option<u128>> {
        let view = self.view();
        let mut content_keys = Vec::new();
        for layer in self.layers() {
            content_keys.push(terra_mosaic::content_key(layer.snapshot(), layer.selection(), &view)?);
        }
        if let Self::Terrarium(layer, _) = self {
            let surroundings = terra_mosaic::terrarium_surroundings(&view);
            content_keys.push(terra_mosaic::content_key(layer.snapshot(), layer.selection(), &surroundings)?);
        }
        if content_keys.iter().all(Option::is_none) {
            return Ok(None);
        }
        let mut hasher = Xxh3::new();
        std::mem::discriminant(self).hash(&mut hasher);
        content_keys.hash(&mut hasher);
        for layer in self.layers() {
            layer.styled()?.colouring().hash(&mut hasher);
        }
        encoding.hash(&mut hasher);
        Ok(Some(hasher.digest128()))
    }

    /// `None` where there is no imagery. Blocks.
    pub(super) fn render(&self, renderer: &Renderer, encoding: PictureEncoding) -> Result<Option<EncodedPicture>> {
        Ok(match self {
            Self::Tile(layer, key) => renderer.encoded_tile(layer.snapshot(), &layer.styled()?, *key, encoding)?,
            Self::Terrarium(layer, view) => renderer.terrarium(layer.snapshot(), layer.selection(), view)?,
            Self::Stack(layers, view) => {
                let Some(bottom) = layers.first() else { return Ok(None) };
                let styled = layers.iter().map(VisibleLayer::styled).collect::<Result<Vec<_>>>()?;
                renderer.encoded_stack(bottom.snapshot(), &styled, view, encoding)?
            }
        })
    }

    pub(super) fn layers(&self) -> &[VisibleLayer] {
        match self {
            Self::Tile(layer, _) | Self::Terrarium(layer, _) => std::slice::from_ref(layer),
            Self::Stack(layers, _) => layers,
        }
    }
}
