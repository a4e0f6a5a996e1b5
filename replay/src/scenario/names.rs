//! Matching names as people type them.

use unicode_normalization::UnicodeNormalization;

/// The form in which letter case, surrounding blanks and the encoding of accents do not count.
fn folded(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// Whether two names differ at most in letter case, surrounding blanks and how accents are encoded.
pub fn same_name(left: &str, right: &str) -> bool {
    left == right || folded(left) == folded(right)
}

/// Says that `name` is no known `what`, and which of `known` was probably meant.
pub fn unknown_name(what: &str, name: &str, known: &[&str]) -> String {
    const LISTED: usize = 16;
    // Edit distance is quadratic, and no real name is this long.
    let typed: String = folded(name).chars().take(64).collect();
    let distance = |candidate: &&&str| strsim::damerau_levenshtein(&typed, &folded(candidate));
    let Some(nearest) = known.iter().min_by_key(distance) else {
        return format!("unknown {what} `{name}`; there is none to choose from");
    };
    // A far-fetched guess misleads more than none.
    if 2 * distance(&nearest) > typed.chars().count() && known.len() <= 2 * LISTED {
        return format!("unknown {what} `{name}` (known: {})", known.join(", "));
    }
    let mut message = format!("unknown {what} `{name}`; did you mean `{nearest}`?");
    if (2..=LISTED).contains(&known.len()) {
        message += &format!(" (known: {})", known.join(", "));
    }
    message
}
