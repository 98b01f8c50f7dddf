//! The words of addresses that are written in several ways, each with the one spelling under which it is indexed.

use std::sync::LazyLock;

use crate::HashMap;

/// A standard spelling, which may be two words, and the others.
type Spellings = (&'static str, &'static [&'static str]);

/// Most are the US Postal Service's. A street and a saint share theirs, so nothing has to tell which "St" is.
const ABBREVIATIONS: &[Spellings] = &[
    ("n", &["north"]),
    ("s", &["south"]),
    ("e", &["east"]),
    ("w", &["west"]),
    ("n e", &["northeast", "ne"]),
    ("n w", &["northwest", "nw"]),
    ("s e", &["southeast", "se"]),
    ("s w", &["southwest", "sw"]),
    ("aly", &["alley"]),
    ("ave", &["avenue", "av", "aven"]),
    ("bch", &["beach"]),
    ("bnd", &["bend"]),
    ("blf", &["bluff"]),
    ("blvd", &["boulevard", "boul", "bd"]),
    ("br", &["branch"]),
    ("brg", &["bridge"]),
    ("brk", &["brook"]),
    ("byp", &["bypass"]),
    ("cyn", &["canyon"]),
    ("cswy", &["causeway"]),
    ("ctr", &["center", "centre"]),
    ("cir", &["circle", "circ", "crcl"]),
    ("cor", &["corner"]),
    ("co", &["county", "cty", "cnty"]),
    ("ct", &["court", "crt"]),
    ("cv", &["cove"]),
    ("crk", &["creek", "ck"]),
    ("cres", &["crescent"]),
    ("xing", &["crossing"]),
    ("dr", &["drive", "drv"]),
    ("est", &["estate"]),
    ("ests", &["estates"]),
    ("expy", &["expressway"]),
    ("ext", &["extension"]),
    ("fls", &["falls"]),
    ("fld", &["field"]),
    ("frst", &["forest"]),
    ("frk", &["fork"]),
    ("ft", &["fort"]),
    ("fwy", &["freeway"]),
    ("gdn", &["garden"]),
    ("gdns", &["gardens"]),
    ("gln", &["glen"]),
    ("grv", &["grove"]),
    ("hbr", &["harbor", "harbour"]),
    ("hts", &["heights"]),
    ("hwy", &["highway", "hiway"]),
    ("hl", &["hill"]),
    ("hls", &["hills"]),
    ("holw", &["hollow"]),
    ("i", &["interstate"]),
    ("is", &["island"]),
    ("jct", &["junction"]),
    ("jr", &["junior"]),
    ("knl", &["knoll"]),
    ("lk", &["lake"]),
    ("lks", &["lakes"]),
    ("lndg", &["landing"]),
    ("ln", &["lane"]),
    ("mnr", &["manor"]),
    ("mdw", &["meadow"]),
    ("mdws", &["meadows"]),
    ("mt", &["mount"]),
    ("mtn", &["mountain"]),
    ("park", &["pk"]),
    ("pkwy", &["parkway", "pky"]),
    ("pl", &["place"]),
    ("plz", &["plaza"]),
    ("pt", &["point", "pointe"]),
    ("rdg", &["ridge"]),
    ("riv", &["river"]),
    ("rd", &["road"]),
    ("rte", &["route", "rt"]),
    ("shr", &["shore"]),
    ("shrs", &["shores"]),
    ("spg", &["spring"]),
    ("spgs", &["springs"]),
    ("sq", &["square"]),
    ("sta", &["station"]),
    ("st", &["street", "saint", "str"]),
    ("ter", &["terrace", "terr"]),
    ("twp", &["township"]),
    ("trce", &["trace"]),
    ("trl", &["trail", "tr"]),
    ("tpke", &["turnpike"]),
    ("vly", &["valley"]),
    ("vw", &["view"]),
    ("vlg", &["village"]),
    ("vis", &["vista"]),
    ("way", &["wy"]),
    ("co rd", &["cr"]),
];

const NUMBERS: &[Spellings] = &[
    ("1", &["one", "first"]),
    ("2", &["two", "second"]),
    ("3", &["three", "third"]),
    ("4", &["four", "fourth"]),
    ("5", &["five", "fifth"]),
    ("6", &["six", "sixth"]),
    ("7", &["seven", "seventh"]),
    ("8", &["eight", "eighth"]),
    ("9", &["nine", "ninth"]),
    ("10", &["ten", "tenth"]),
    ("11", &["eleven", "eleventh"]),
    ("12", &["twelve", "twelfth"]),
    ("13", &["thirteen", "thirteenth"]),
    ("14", &["fourteen", "fourteenth"]),
    ("15", &["fifteen", "fifteenth"]),
    ("16", &["sixteen", "sixteenth"]),
    ("17", &["seventeen", "seventeenth"]),
    ("18", &["eighteen", "eighteenth"]),
    ("19", &["nineteen", "nineteenth"]),
    ("20", &["twenty", "twentieth"]),
    ("30", &["thirty", "thirtieth"]),
    ("40", &["forty", "fortieth"]),
    ("50", &["fifty", "fiftieth"]),
    ("60", &["sixty", "sixtieth"]),
    ("70", &["seventy", "seventieth"]),
    ("80", &["eighty", "eightieth"]),
    ("90", &["ninety", "ninetieth"]),
];

/// These only say that a unit's number follows, and people use them for one another, so they are not indexed.
/// "Sainte" goes with them because it is written "Ste".
const UNIT_WORDS: &[&str] =
    &["apartment", "apt", "unit", "suite", "ste", "sainte", "number", "no", "building", "bldg", "room", "rm"];

/// In their standard spellings. An overlay of lakes or roads often leaves these out of its names.
const GENERIC_WORDS: &[&str] =
    &["lk", "pond", "reservoir", "riv", "crk", "park", "trl", "rd", "st", "ave", "co", "state", "hwy", "rte"];

fn pairs() -> impl Iterator<Item = (&'static str, &'static str)> {
    let all = ABBREVIATIONS.iter().chain(NUMBERS);
    all.flat_map(|&(standard, others)| others.iter().map(move |&other| (other, standard)))
}

/// `None` if the folded word is standard as it is.
pub fn standard(word: &str) -> Option<&'static str> {
    static STANDARD: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| pairs().collect());
    STANDARD.get(word).copied()
}

/// The first standard word of each spelling that starts so. "stre" is on its way to "st".
pub fn completions(start: &str) -> impl Iterator<Item = &'static str> {
    pairs().filter(move |(other, _)| other.starts_with(start)).filter_map(|(_, standard)| standard.split(' ').next())
}

pub fn is_unit_word(word: &str) -> bool {
    UNIT_WORDS.contains(&word)
}

pub fn is_generic(standard: &str) -> bool {
    GENERIC_WORDS.contains(&standard)
}
