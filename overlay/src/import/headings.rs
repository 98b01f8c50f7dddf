//! What a field's heading says that it holds. Headings are often cut short and run together, as in `OWNERNME1`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Person,
    /// An address, or a part of one other than the street.
    Address,
    /// The name of a line. Of anything else, it is part of the address.
    Street,
    ParcelNumber,
    Name,
}

struct Signs {
    meaning: Meaning,
    /// These may be anywhere in the heading.
    stems: &'static [&'static str],
    /// These are within too many other words, so each must be a word of its own.
    words: &'static [&'static str],
}

/// The first that fits is taken.
const SIGNS: [Signs; 5] = [
    Signs {
        meaning: Meaning::Person,
        stems: &["owner", "taxpay", "grantee", "grantor", "tenant", "contact", "firstname", "lastname", "surname"],
        words: &["own", "ownr", "ownname", "first", "last"],
    },
    Signs {
        meaning: Meaning::Address,
        stems: &["addr", "adres", "situs", "housen", "hausn", "postcode", "postal", "zipcode", "mail"],
        words: &["add", "adr", "house", "hse", "zip", "city", "unit", "apt", "suffix", "prefix"],
    },
    Signs {
        meaning: Meaning::Street,
        stems: &["street", "strasse", "straße"],
        words: &["st", "str", "stname", "strname", "road", "roadname", "rd", "rdname"],
    },
    Signs {
        meaning: Meaning::ParcelNumber,
        stems: &["parcel", "taxlot", "taxpin", "folio", "flurst"],
        words: &["pin", "apn", "pid", "ain", "bbl", "lot", "parid"],
    },
    Signs { meaning: Meaning::Name, stems: &["name", "title", "label", "bezeich"], words: &["nom", "nombre", "naam"] },
];

pub fn meaning_of(heading: &str) -> Option<Meaning> {
    let heading = heading.to_lowercase();
    let fits = |signs: &&Signs| {
        let mut words = heading.split(|letter: char| !letter.is_alphabetic());
        signs.stems.iter().any(|stem| heading.contains(stem)) || words.any(|word| signs.words.contains(&word))
    };
    SIGNS.iter().find(fits).map(|signs| signs.meaning)
}
