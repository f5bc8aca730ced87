//! Reads a request's lists, and stops at the first element past a limit.
//!
//! An element of a few bytes may take hundreds in memory, so counting afterwards would be too late.

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::marker::PhantomData;

/// The most items in a request.
const ITEMS: usize = 1000;
/// The most labels to ask about at once. Each costs a search for every item.
const ABOUT: usize = 8;
/// The most labels that a request may drop.
const DROPPED: usize = 1_000_000;

struct Bounded<T> {
    most: usize,
    /// What follows the limit in a refusal.
    wording: &'static str,
    element: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Bounded<T> {
    type Value = Vec<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Vec<T>, A::Error> {
        let mut list = Vec::new();
        while let Some(element) = elements.next_element()? {
            if list.len() == self.most {
                return Err(Error::custom(format!(
                    "the request is past the limit of {} {}",
                    self.most, self.wording
                )));
            }
            list.push(element);
        }
        Ok(list)
    }

    fn visit_unit<E: Error>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }
}

fn bounded<T>(most: usize, wording: &'static str) -> Bounded<T> {
    Bounded { most, wording, element: PhantomData }
}

pub fn items<'de, D: Deserializer<'de>, T: Deserialize<'de>>(json: D) -> Result<Vec<T>, D::Error> {
    json.deserialize_seq(bounded(ITEMS, "items; send several requests"))
}

/// Null is an empty list.
pub fn about<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    json.deserialize_any(bounded(ABOUT, "labels in \"about\""))
}

/// Null is an empty list.
pub fn dropped<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    json.deserialize_any(bounded(DROPPED, "labels in \"drop\""))
}
