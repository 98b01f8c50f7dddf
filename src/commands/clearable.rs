//! Flags whose setting is taken away by giving them an empty value.

use std::str::FromStr;

/// A flag's value, or `None` if that was empty.
#[derive(Clone)]
pub struct OrNothing<T>(pub Option<T>);

impl<T> OrNothing<T> {
    pub fn read<E>(text: &str, read: impl FnOnce(&str) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self(if text.trim().is_empty() { None } else { Some(read(text)?) }))
    }
}

pub fn or_nothing<T: FromStr>(text: &str) -> Result<OrNothing<T>, T::Err> {
    OrNothing::read(text, str::parse)
}
