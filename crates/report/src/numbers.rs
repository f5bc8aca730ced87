//! Numbers as people read them. Templates pass them by reference.

use std::borrow::Borrow;

/// A whole number, with commas between the thousands.
pub fn count(number: impl Borrow<usize>) -> String {
    let number = *number.borrow();
    if number < 1000 { number.to_string() } else { format!("{},{:03}", count(number / 1000), number % 1000) }
}

/// A fraction in percent.
pub fn percent(fraction: impl Borrow<f64>) -> String {
    format!("{:.1}%", 100.0 * fraction.borrow() + 0.0)
}

/// A range of fractions in percent.
pub fn interval(ends: impl Borrow<[f64; 2]>) -> String {
    let [low, high] = ends.borrow();
    format!("{} to {}", percent(low), percent(high))
}

/// A fraction in whole percent, which is never 0 or 100 unless it is just that.
pub fn whole_percent(fraction: impl Borrow<f64>) -> String {
    match 100.0 * fraction.borrow() {
        percent if percent > 0.0 && percent < 0.5 => "under 1%".into(),
        percent if (99.5..100.0).contains(&percent) => "over 99%".into(),
        percent => format!("{:.0}%", percent + 0.0),
    }
}

/// A number of things, whose plural ends in `s`.
pub fn counted(number: impl Borrow<usize>, thing: &str) -> String {
    let ending = if *number.borrow() == 1 { "" } else { "s" };
    format!("{} {thing}{ending}", count(number))
}
