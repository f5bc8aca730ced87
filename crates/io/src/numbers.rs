//! Numbers, and yes or no, as people write them.

use crate::error::shown;

/// The digits after a thousands separator.
const GROUP: usize = 3;

/// What stands before a number's decimals.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Decimals {
    Point,
    /// A comma. A point before three digits then parts thousands.
    Comma,
    /// Nothing has shown which.
    Unknown,
}

/// Whether the points in a number may part its thousands, as in 1.200.
fn has_thousands(text: &str) -> bool {
    let whole = text.split_once(',').map_or(text, |(whole, _)| whole).trim_start_matches('-');
    let Some((first, groups)) = whole.split_once('.') else { return false };
    (1..=GROUP).contains(&first.len())
        && !first.starts_with('0')
        && groups
            .split('.')
            .all(|group| group.len() == GROUP && group.bytes().all(|byte| byte.is_ascii_digit()))
}

impl Decimals {
    /// What some numbers show. If they show both, 1.200 may still be either.
    pub fn of(numbers: impl Iterator<Item = String>) -> Self {
        let mut has_comma = false;
        let mut has_point = false;
        for number in numbers {
            has_comma |= number.contains(',');
            has_point |= number.contains('.') && !has_thousands(number.trim());
        }
        match (has_comma, has_point) {
            (true, false) => Self::Comma,
            (false, true) => Self::Point,
            _ => Self::Unknown,
        }
    }

    /// Inlined, since a result that passes through memory stalls the loop over a table's rows.
    #[inline(always)]
    pub fn parse(self, text: &str) -> Result<f64, String> {
        let number = text.parse::<u32>().ok().map(f64::from).or_else(|| self.fraction(text.trim()));
        number.ok_or_else(|| self.problem(text.trim()))
    }

    fn fraction(self, text: &str) -> Option<f64> {
        match self {
            Self::Point => text.parse().ok(),
            Self::Comma if has_thousands(text) => text.replace('.', "").replacen(',', ".", 1).parse().ok(),
            Self::Unknown if has_thousands(text) => None,
            Self::Comma | Self::Unknown => text.replacen(',', ".", 1).parse().ok(),
        }
    }

    #[cold]
    fn problem(self, text: &str) -> String {
        if self == Self::Unknown && has_thousands(text) {
            return format!(
                "in a file with semicolons, the point in {} may part thousands or decimals; write numbers like 1200 and 1,2",
                shown(text)
            );
        }
        format!("{} is not a number; write it like 1234.5", shown(text))
    }
}

/// Reads a number that has a decimal point.
#[inline]
pub(crate) fn parse_number(text: &str) -> Result<f64, String> {
    Decimals::Point.parse(text)
}

/// Whether a mark says yes, if it says yes or no.
pub(crate) fn yes_or_no(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    let says_yes = is_among(&["1", "1.0", "true", "yes", "y", "x", "accept", "accepted"]);
    (says_yes || is_among(&["0", "0.0", "false", "no", "n", "reject", "rejected"])).then_some(says_yes)
}
