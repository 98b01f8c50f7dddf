// The kinds of theme.

/** The most photographic first. */
export const KINDS = ["photo", "topo", "relief", "values"];
