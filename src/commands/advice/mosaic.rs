//! Advice on the errors of the `mosaic` crate.

pub fn advice(_error: &anyhow::Error) -> Option<String> {
    None
}
