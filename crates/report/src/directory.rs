//! The labels that a reader can look up, as data for the report's script.

use crate::usage::Usage;
use crate::words::{name_of, opening};
use labelprune_core::labels::{LabelState, Naming};
use labelprune_core::metrics::Counts;
use labelprune_core::model::{Decided, Verdict, Verdicts};
use serde::Serialize;
use std::cmp::Reverse;

/// The most labels, and the most bytes of their names. A browser still opens that in a second.
const MOST_LABELS: usize = 100_000;
const MOST_BYTES: usize = 6_000_000;
/// A longer name is a text that strayed into the labels.
const CHARACTERS: usize = 1000;

/// Why a label is never given. The script words these numbers.
#[derive(Clone, Copy, Default)]
enum Bar {
    #[default]
    None = 0,
    Pruned = 1,
    Dropped = 2,
    Deprecated = 3,
}

#[derive(Default)]
struct Record {
    name: String,
    /// Its key and its other names, a line each.
    aliases: String,
    examples: u32,
    emitted: u32,
    /// For a pruned label, how it would have fared.
    counts: Counts,
    /// The held-out examples that have it.
    truths: u32,
    bar: Bar,
}

/// The records, a column for each field, which is the shortest form in JSON.
#[derive(Default, Serialize)]
struct Columns {
    name: Vec<String>,
    aliases: Vec<String>,
    examples: Vec<u32>,
    emitted: Vec<u32>,
    right: Vec<u32>,
    wrong: Vec<u32>,
    truths: Vec<u32>,
    bar: Vec<u8>,
}

impl Columns {
    fn push(&mut self, record: Record) {
        self.name.push(record.name);
        self.aliases.push(record.aliases);
        self.examples.push(record.examples);
        self.emitted.push(record.emitted);
        self.right.push(record.counts.tp);
        self.wrong.push(record.counts.fp);
        self.truths.push(record.truths);
        self.bar.push(record.bar as u8);
    }
}

/// The most bytes that a text takes in the page.
fn escaped_size(text: &str) -> usize {
    let size = |byte: u8| if byte == b'<' || byte < b' ' { "\\u0000".len() } else { 1 };
    text.bytes().map(size).sum()
}

/// All that is known of the labels.
pub struct Records<'a> {
    pub naming: &'a Naming<'a>,
    pub verdicts: &'a Verdicts,
    pub held_out: Option<&'a Decided>,
    pub usage: Option<&'a Usage>,
}

/// The most used labels.
pub struct Directory {
    /// JSON that is safe within a script element.
    pub json: String,
    pub listed: usize,
    pub left_out: usize,
}

impl Records<'_> {
    fn emitted(&self, label: u32) -> u32 {
        self.usage.map_or(0, |usage| usage.by_label[label as usize])
    }

    fn aliases(&self, label: u32) -> String {
        let labels = self.naming.labels();
        let shown = name_of(label, self.naming);
        let mut aliases = vec![labels.keys.get(label as usize)];
        aliases.extend(labels.vocabulary.names.of(label).map(|name| name.text));
        aliases.retain(|&alias| alias != shown);
        aliases.dedup();
        opening(&aliases.join("\n"), CHARACTERS)
    }

    fn bar(&self, label: u32) -> Bar {
        match self.verdicts.verdicts[label as usize] {
            Verdict::Keep => Bar::None,
            Verdict::Prune => Bar::Pruned,
            Verdict::Drop if self.naming.labels().state(label) == LabelState::Deprecated => Bar::Deprecated,
            Verdict::Drop => Bar::Dropped,
        }
    }

    /// The labels that have an example, were emitted or are banned, the most used first.
    fn by_use(&self) -> Vec<u32> {
        let uses =
            |label: u32| u64::from(self.emitted(label)) + u64::from(self.verdicts.examples[label as usize]);
        let is_banned = |label: u32| self.naming.labels().state(label) == LabelState::Dropped;
        let all = 0..self.verdicts.labels.len() as u32;
        let mut labels: Vec<u32> = all.filter(|&label| uses(label) > 0 || is_banned(label)).collect();
        labels.sort_by_cached_key(|&label| Reverse(uses(label)));
        labels
    }

    pub fn directory(&self) -> Directory {
        let verdicts = self.verdicts;
        let truths = self.held_out.map(|decided| decided.truth.column_counts(decided.rows.iter().copied()));
        let record = |label: u32| {
            let index = label as usize;
            let after = verdicts.after.as_ref().filter(|_| !verdicts.is_pruned(label));
            Record {
                name: opening(name_of(label, self.naming), CHARACTERS),
                aliases: self.aliases(label),
                examples: verdicts.examples[index],
                emitted: self.emitted(label),
                counts: after.unwrap_or(&verdicts.counts)[index],
                truths: truths.as_ref().map_or(0, |truths| truths[index]),
                bar: self.bar(label),
            }
        };
        let new_record = |(key, &emitted): (&String, &u32)| Record {
            name: opening(key, CHARACTERS),
            emitted,
            ..Record::default()
        };
        let labels = self.by_use();
        let new_labels = self.usage.iter().flat_map(|usage| &usage.of_new_labels);
        let all = labels.len() + new_labels.clone().count();

        let mut columns = Columns::default();
        let mut bytes = 0;
        for record in labels.into_iter().map(record).chain(new_labels.map(new_record)).take(MOST_LABELS) {
            bytes += escaped_size(&record.name) + escaped_size(&record.aliases);
            if bytes > MOST_BYTES {
                break;
            }
            columns.push(record);
        }
        let json = serde_json::to_string(&columns).expect("strings and numbers are valid JSON");
        Directory {
            json: json.replace('<', "\\u003c"),
            listed: columns.name.len(),
            left_out: all - columns.name.len(),
        }
    }
}
