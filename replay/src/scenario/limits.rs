//! Refuses a TOML text whose parsed form would take gigabytes, before it is parsed.

use toml_parser::lexer::TokenKind;

/// The parser takes a kilobyte for a table, and a quarter of that for a list, however small.
const MAX_TABLES: usize = 1_000_000;
const MAX_LISTS: usize = 2_000_000;

/// The offset at which `text` passes a limit, and which.
pub(super) fn first_excess(text: &str) -> Option<(usize, &'static str)> {
    let (mut tables, mut lists) = (0, 0);
    // A dot makes a table in a key or a header, and none in a number.
    let (mut dots, mut depth, mut in_value) = (0, 0_usize, false);
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => dots += 1,
            TokenKind::Comma => dots = 0,
            TokenKind::Newline => (dots, in_value) = (0, in_value && depth > 0),
            TokenKind::Equals => (tables, dots, in_value) = (tables + dots, 0, true),
            TokenKind::LeftCurlyBracket => (tables, depth) = (tables + 1, depth + 1),
            TokenKind::LeftSquareBracket => {
                (lists, depth) = (lists + usize::from(in_value), depth + 1);
            }
            TokenKind::RightSquareBracket if !in_value && depth == 1 => {
                (tables, dots, depth) = (tables + dots + 1, 0, 0);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        if tables > MAX_TABLES {
            return Some((token.span().start(), "the file is past the limit of 1,000,000 tables"));
        } else if lists > MAX_LISTS {
            return Some((token.span().start(), "the file is past the limit of 2,000,000 lists"));
        }
    }
    None
}
