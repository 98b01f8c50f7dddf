//! What GIS clients speak, a module for each protocol. Each only translates: it reads a request, asks the
//! `RequestContext`, and words the reply. Their routes are listed in `routes.rs`.

mod metadata;
pub mod ogc;
pub mod stac;
pub mod terraserver;
pub mod tiles;
pub mod vector_tiles;
pub mod wms;
pub mod wmts;
pub mod xyz;
