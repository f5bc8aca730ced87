//! Finds the labels that a user means, who may type a key, a `<URI>` or a name.

use super::names::NameKind;
use super::vocabulary::Vocabulary;
use crate::store::LabelKeys;
use crate::{Argument, Error, Result, message};
use std::collections::HashMap;

/// The most choices that a message lists.
const CHOICES: usize = 10;

/// A label that has a name. The least is the likeliest to be meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bearer {
    is_deprecated: bool,
    kind: NameKind,
    label: u32,
}

fn find_key(keys: &LabelKeys, typed: &str) -> Option<u32> {
    keys.find(typed).or_else(|| keys.find(typed.strip_circumfix('<', '>')?))
}

/// For each of some names, the labels that it suits best: those in use before deprecated ones, and then
/// by the name's kind. It takes one pass over the vocabulary.
fn bearers<'a>(
    names: impl Iterator<Item = &'a str>,
    vocabulary: &Vocabulary,
) -> HashMap<&'a str, Vec<Bearer>> {
    let mut found: HashMap<&str, Vec<Bearer>> = names.map(|name| (name, Vec::new())).collect();
    if found.is_empty() {
        return found;
    }
    for label in 0..vocabulary.listed.len() as u32 {
        for name in vocabulary.names.of(label).filter(|name| name.kind != NameKind::Notation) {
            if let Some(bearers) = found.get_mut(name.text) {
                let is_deprecated = vocabulary.deprecates(label);
                bearers.push(Bearer { is_deprecated, kind: name.kind, label });
            }
        }
    }
    for bearers in found.values_mut() {
        bearers.sort_unstable();
        bearers.dedup();
        if let Some(&best) = bearers.first() {
            bearers.retain(|bearer| (bearer.is_deprecated, bearer.kind) == (best.is_deprecated, best.kind));
        }
    }
    found
}

fn ambiguity(name: &str, bearers: &[Bearer], keys: &LabelKeys, argument: &'static str) -> Error {
    let choice = |bearer: &Bearer| format!("{:?}", keys.get(bearer.label as usize));
    let choices: Vec<String> = bearers.iter().take(CHOICES).map(choice).collect();
    let more = if bearers.len() > CHOICES { ", …" } else { "" };
    Error::Data(message![
        format!("{name:?} in "),
        Argument::Setting(argument),
        format!(" is the name of {} labels; choose from {}{more}", bearers.len(), choices.join(", "))
    ])
}

/// The key of each label that was typed in `argument`. A key wins over a name, and what is neither
/// stays as it is, since outside scores may bring such a label.
pub fn keys_of(
    typed: &[String],
    argument: &'static str,
    keys: &LabelKeys,
    vocabulary: &Vocabulary,
) -> Result<Vec<String>> {
    let names = typed.iter().map(String::as_str).filter(|typed| find_key(keys, typed).is_none());
    let bearers = bearers(names, vocabulary);
    let key_of = |typed: &String| {
        let label = match bearers.get(typed.as_str()).map(Vec::as_slice) {
            None | Some([]) => find_key(keys, typed),
            Some([only]) => Some(only.label),
            Some(several) => return Err(ambiguity(typed, several, keys, argument)),
        };
        Ok(label.map_or(typed.as_str(), |label| keys.get(label as usize)).to_string())
    };
    typed.iter().map(key_of).collect()
}
