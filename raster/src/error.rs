//! Why pixels could not be encoded or decoded.

/// A codec refused its input.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{codec}: {cause}")]
pub struct Error {
    codec: &'static str,
    cause: String,
}

impl Error {
    pub fn new(codec: &'static str, cause: impl ToString) -> Self {
        Self { codec, cause: cause.to_string() }
    }
}
