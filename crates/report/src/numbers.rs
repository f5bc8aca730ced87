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
