//! The limits that users meet, and that messages quote.

/// Far more than any name with its county, region and country.
pub const MAX_QUERY_CHARS: usize = 200;

/// For a name, and for each other field of a row. The longest official name, Bangkok's, has 168.
pub const MAX_NAME_CHARS: usize = 250;

/// The k-d tree is one SQLite blob, which holds at most a gigabyte.
pub const MAX_RECORDS: usize = 40_000_000;

/// For a row or a GeoJSON feature, which is held in memory whole. A longer row is a binary file or an unclosed quote.
pub const MAX_ROW_MEGABYTES: usize = 16;
pub const MAX_ROW_BYTES: usize = MAX_ROW_MEGABYTES << 20;

/// As many as a spreadsheet has.
pub const MAX_COLUMNS: usize = 16_384;
