//! Which part of a long list a request asks for.

use crate::reply::Result;
use crate::request::Params;

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Paging {
    pub offset: usize,
    pub limit: usize,
}

impl Paging {
    pub fn of(params: &Params) -> Result<Self> {
        let offset: u32 = params.optional("offset")?.unwrap_or(0);
        let limit = params.count("limit", MAX_LIMIT)?.unwrap_or(DEFAULT_LIMIT);
        Ok(Self { offset: offset as usize, limit: limit as usize })
    }
}
