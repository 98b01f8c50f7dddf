//! Imports, indexes and searches place names.
