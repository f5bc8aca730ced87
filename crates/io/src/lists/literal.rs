//! A list as JSON, Python, NumPy, R, PostgreSQL or Spark prints it.

use std::borrow::Cow;

/// What opens a list, and what closes it.
const BRACKETS: [(&str, char); 4] = [("[", ']'), ("{", '}'), ("(", ')'), ("c(", ')')];
/// Python's empty set, and R's empty vector.
const EMPTY: [&str; 2] = ["set()", "character(0)"];

/// The character that an escape stands for, and what follows the escape.
fn unescape(text: &str) -> Option<(char, &str)> {
    let letter = text.chars().next()?;
    let rest = &text[letter.len_utf8()..];
    let digits = match letter {
        'n' => return Some(('\n', rest)),
        't' => return Some(('\t', rest)),
        'r' => return Some(('\r', rest)),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        other => return Some((other, rest)),
    };
    let (code, rest) = rest.split_at_checked(digits)?;
    Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest))
}

/// The string that `rest` holds up to its closing `quote`, and what follows that.
fn quoted(mut rest: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    loop {
        let end = rest.find([quote, '\\'])?;
        value.push_str(&rest[..end]);
        if rest[end..].starts_with(quote) {
            return Some((value, &rest[end + 1..]));
        }
        let (escaped, after) = unescape(&rest[end + 1..])?;
        value.push(escaped);
        rest = after;
    }
}

/// The values of a cell, if it is such a list.
pub(super) fn parse(cell: &str) -> Option<Vec<Cow<'_, str>>> {
    if EMPTY.contains(&cell) {
        return Some(Vec::new());
    }
    if let Ok(strings) = serde_json::from_str::<Vec<String>>(cell) {
        return Some(strings.into_iter().map(Cow::from).collect());
    }
    let inner = BRACKETS.iter().find_map(|&(open, close)| cell.strip_circumfix(open, close))?;
    // NumPy parts numbers by spaces alone.
    if inner.split_whitespace().all(|word| word.parse::<f64>().is_ok()) {
        return Some(inner.split_whitespace().map(Cow::from).collect());
    }
    let mut values = Vec::new();
    let mut rest = inner.trim();
    while let Some(first) = rest.chars().next() {
        let (value, after) = match first {
            '\'' | '"' => quoted(&rest[1..], first).map(|(value, after)| (Cow::from(value), after))?,
            _ => {
                let (value, after) = rest.split_at(rest.find(',').unwrap_or(rest.len()));
                (Cow::from(value.trim()), after)
            }
        };
        values.push(value);
        rest = after.trim_start();
        // NumPy parts strings by spaces alone, too.
        rest = if rest.is_empty() || rest.starts_with(['\'', '"']) {
            rest
        } else {
            rest.strip_prefix(',')?.trim_start()
        };
    }
    Some(values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn each_language_is_read() {
        for cell in [
            r#"["it's", "caf\u00e9, hot"]"#,
            r#"["it's", 'caf\xe9, hot']"#,
            r#"['it\'s' 'café, hot']"#,
            r#"("it's", 'café, hot',)"#,
            r#"c("it's", "café, hot")"#,
            r#"{it's,"café, hot"}"#,
        ] {
            assert_eq!(parse(cell).unwrap(), ["it's", "café, hot"], "{cell}");
        }
        assert_eq!(parse("[0 1]").unwrap(), ["0", "1"]);
        assert_eq!([parse("['open]"), parse("tea"), parse("['a' b]")], [None, None, None]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_cell_gives_values_no_longer_than_itself(inner in r#"[aé1xu'", \\]{0,12}"#) {
            let cell = format!("[{inner}]");
            prop_assert!(parse(&cell).unwrap_or_default().concat().len() <= inner.len());
        }
    }
}
