//! A scene that a load is going to cut, before and after it is fitted to its layer.

use std::sync::Arc;

use crate::inspect::Inspection;
use crate::pixels::Decoded;
use crate::report::NoteKind;
use crate::scene::{LoadedScene, Rescale, Revision};

/// It may still need its layer's stretch, or not fit its layer at all.
pub struct Candidate {
    pub inspection: Inspection,
    pub content_hash: Option<Arc<str>>,
    /// The stored scene that it is a new version of, or the rest of.
    pub replaces: Option<LoadedScene>,
    pub dating: Dating,
}

/// How sure a scene's vintage is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dating {
    /// It was given or found as for any new file, or the file is the scene's own.
    Known,
    /// The file has only taken the path of a scene of that vintage.
    AssumedFromOldVersion,
}

/// Its recipe is whole.
pub struct Addition {
    pub revision: Revision,
    pub replaces: Option<LoadedScene>,
    pub dating: Dating,
    pub notes: Vec<NoteKind>,
    pub decoded: Decoded,
}

impl Candidate {
    pub fn with_rescale(self, rescale: Rescale) -> Addition {
        let Inspection { description, recipe, notes, decoded } = self.inspection;
        let revision = Revision {
            content_hash: self.content_hash,
            description: Arc::new(description),
            recipe: Arc::new(recipe.clone_with_rescale(rescale)),
        };
        Addition { revision, replaces: self.replaces, dating: self.dating, notes, decoded }
    }
}
