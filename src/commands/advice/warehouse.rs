//! Advice on the errors of the `warehouse` crate.

pub fn advice(_error: &anyhow::Error) -> Option<String> {
    None
}
