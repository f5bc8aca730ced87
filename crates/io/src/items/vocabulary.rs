//! Reads a vocabulary, and joins it to the labels of the other tables.

use super::replacements::Replacements;
use super::sorted_labels::{Aliases, SortedLabels};
use crate::batch::Batch;
use crate::concepts::{Concepts, Relation};
use crate::error::Result;
use crate::formats::skos;
use crate::location::{Format, Location};
use crate::reader::Reader;
use crate::table::Table;
use labelprune_core::labels::{LabelName, NameKind, Vocabulary};
use labelprune_core::sparse::{Entry, Matrix, MatrixBuilder, to_set};
use labelprune_core::store::NameTable;
use std::collections::{BTreeMap, BTreeSet};

fn add_rows(concepts: &mut Concepts, batch: &Batch, nameless_is_deprecated: bool) -> Result<(), String> {
    for (row, (key, text, _)) in batch.rows().enumerate() {
        let label = concepts.id(key)?;
        let standing = &mut concepts.standings[label as usize];
        standing.is_listed = true;
        if text.is_empty() {
            standing.is_deprecated |= nameless_is_deprecated;
        } else {
            concepts.add_name(LabelName {
                label,
                kind: batch.kinds[row],
                language: batch.languages.get(row),
                text,
            })?;
        }
    }
    Ok(())
}

/// Reads a vocabulary in any format.
pub(super) fn read(location: &Location, reader: Reader) -> Result<Concepts> {
    if location.format.is_skos() {
        return skos::read(location, reader.watch);
    }
    // Annif retires a subject by taking its labels away.
    let is_annifs = matches!(location.format, Format::AnnifTsv | Format::AnnifCsv);
    let mut concepts = Concepts::default();
    reader.read(location, Table::Names, |batch| {
        add_rows(&mut concepts, &batch, is_annifs).map_err(|problem| location.problem(problem))
    })?;
    Ok(concepts)
}

/// A vocabulary whose concepts are among the labels.
pub(super) struct Declared {
    concepts: Concepts,
    /// For each of its keys that is a concept, the label's id as read.
    labels: Vec<Option<u32>>,
}

impl Declared {
    pub fn new(concepts: Concepts, labels: &mut NameTable) -> Self {
        let declare =
            |id: u32| concepts.standings[id as usize].is_listed.then(|| labels.intern(concepts.key(id)));
        let labels = (0..concepts.len() as u32).map(declare).collect();
        Self { concepts, labels }
    }

    /// The `labels` that are none of its keys, but the preferred name of exactly one concept, or else
    /// another name of exactly one.
    pub fn aliases(&self, labels: &NameTable) -> Aliases {
        let mut is_key = vec![false; labels.list().len()];
        for &label in self.labels.iter().flatten() {
            is_key[label as usize] = true;
        }
        let mut bearers: BTreeMap<u32, BTreeSet<(NameKind, u32)>> = BTreeMap::new();
        for name in self.concepts.names.iter().filter(|name| name.kind != NameKind::Notation) {
            let alias = labels.find(name.text).filter(|&alias| !is_key[alias as usize]);
            if let (Some(alias), Some(label)) = (alias, self.labels[name.label as usize]) {
                bearers.entry(alias).or_default().insert((name.kind, label));
            }
        }
        let sole = |(alias, bearers): (u32, BTreeSet<(NameKind, u32)>)| {
            let &(best, label) = bearers.first()?;
            (bearers.iter().filter(|(kind, _)| *kind == best).count() == 1).then_some((alias, label))
        };
        bearers.into_iter().filter_map(sole).collect()
    }

    /// What it says, in the labels' final ids.
    pub fn finish(self, sorted: &SortedLabels) -> (Vocabulary, Replacements) {
        let Self { concepts, labels } = self;
        let count = sorted.labels.len();
        let id_of = |concept: u32| Some(sorted.id(labels[concept as usize]?));
        let pairs =
            |relation| concepts.links_of(relation).filter_map(|link| id_of(link.from).zip(id_of(link.to)));
        let reversed = |relation| pairs(relation).map(|(from, to)| (to, from));

        let mut listed = vec![0; count];
        let mut deprecated = Vec::new();
        for (concept, standing) in (0..).zip(&concepts.standings) {
            let Some(label) = id_of(concept) else { continue };
            listed[label as usize] = 1;
            if standing.is_deprecated {
                deprecated.push(label);
            }
        }
        deprecated.sort_unstable();

        let replacements = Replacements::new(&matrix(reversed(Relation::ReplacedBy), count), &deprecated);
        let broader = matrix(pairs(Relation::Broader), count);
        let related = matrix(pairs(Relation::Related).chain(reversed(Relation::Related)), count);
        let vocabulary = Vocabulary {
            listed: listed.into(),
            names: concepts.names.finish(count, id_of),
            broader,
            related,
            deprecated: deprecated.into(),
            ..Vocabulary::default()
        };
        (vocabulary, replacements)
    }
}

/// For each label, the set of those that it is paired with.
fn matrix(pairs: impl Iterator<Item = (u32, u32)>, labels: usize) -> Matrix {
    let mut builder = MatrixBuilder::default();
    for (from, to) in pairs {
        builder.push(from, Entry::new(to, 1.0));
    }
    builder.finish((labels, labels), to_set)
}
