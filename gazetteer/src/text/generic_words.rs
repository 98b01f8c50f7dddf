//! The words that no search for a name starts with. Nobody finds Mill Creek by "creek".

/// Whether a folded word links two others, or says what a place is, and does not name it.
pub fn is_generic(word: &str) -> bool {
    is_linking_word(word) || is_generic_term(word)
}

fn is_linking_word(word: &str) -> bool {
    matches!(
        word,
        "and" | "of" | "the" | "on" | "de" | "del" | "di" | "du" | "la" | "le" | "les" | "en" | "sur" | "am" | "an"
    )
}

fn is_generic_term(word: &str) -> bool {
    matches!(
        word,
        "bay"
            | "branch"
            | "brook"
            | "canal"
            | "canyon"
            | "census"
            | "city"
            | "county"
            | "creek"
            | "designated"
            | "district"
            | "ditch"
            | "division"
            | "draw"
            | "election"
            | "estates"
            | "fork"
            | "gulch"
            | "hill"
            | "historical"
            | "hollow"
            | "home"
            | "island"
            | "lake"
            | "mobile"
            | "mountain"
            | "number"
            | "park"
            | "place"
            | "point"
            | "pond"
            | "precinct"
            | "reservoir"
            | "ridge"
            | "river"
            | "run"
            | "spring"
            | "springs"
            | "township"
            | "valley"
    )
}
