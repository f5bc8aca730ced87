//! Gives items, labels and queries their ids, and gathers what is known about each item.

use super::dataset::Dataset;
use super::edges::EdgeRows;
use super::features::FeatureRows;
use super::feedback::{DeclaredFeedback, Reviewed, less_rejected};
use super::label_cells::LabelCells;
use super::pairs::{Pairs, Scale};
use super::sorted_labels::SortedLabels;
use super::texts::TextRows;
use super::vectors::VectorRows;
use super::vocabulary::Declared;
use crate::batch::Batch;
use crate::concepts::Concepts;
use crate::table::Table;
use labelprune_core::Message;
use labelprune_core::items::{Examples, Items, Scores, Truth};
use labelprune_core::labels::Vocabulary;
use labelprune_core::sparse::{Entry, Matrix};
use labelprune_core::store::{NameTable, StringList};
use std::collections::{BTreeMap, BTreeSet};

/// What a table is to a [`Dataset`]. Where there may be several, each has its number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Labels,
    Validation,
    TrainLabels,
    Parents,
    Scores(usize),
    Judged(usize),
    Unjudged,
    Excluded,
    List,
    Features,
    LabelFeatures,
    Texts,
    Graph,
}

impl Role {
    pub fn table(self) -> Table {
        match self {
            Self::Labels | Self::Validation | Self::TrainLabels => Table::Labels,
            Self::Scores(_) | Self::Judged(_) | Self::Unjudged | Self::Excluded => Table::Scores,
            Self::Parents => Table::Parents,
            Self::List => Table::Items,
            Self::Features => Table::Features,
            Self::LabelFeatures => Table::LabelFeatures,
            Self::Texts => Table::Texts,
            Self::Graph => Table::Graph,
        }
    }
}

/// Takes batches of any tables in any order. An item's row is that of its first appearance.
pub(super) struct ItemsBuilder {
    scale: Scale,
    items: NameTable,
    /// The items of [`Role::TrainLabels`], which are no part of the others.
    train_items: NameTable,
    labels: NameTable,
    queries: NameTable,
    /// Each table that has labels in it. Their ids wait for the label set to be complete.
    labelled: BTreeMap<Role, Pairs>,
    /// The table of known labels that is being read.
    label_cells: LabelCells,
    /// Whether a known label may be given by its name in the vocabulary.
    pub labels_may_be_names: bool,
    edges: Option<EdgeRows>,
    texts: Option<TextRows>,
    features: Option<FeatureRows>,
    /// The features that came in a dense form.
    vectors: VectorRows,
    /// The labels' vectors, by their ids as read.
    label_vectors: Option<VectorRows>,
    /// The features that came in one file with labels.
    carried_features: FeatureRows,
    listed: Option<Vec<u32>>,
    vocabulary: Option<Declared>,
    feedback: Option<DeclaredFeedback>,
}

/// The ids of the names in one column.
fn intern(names: &mut NameTable, batch: &Batch, column: usize) -> Result<Vec<u32>, String> {
    if names.list().len() + batch.len() > NameTable::LIMIT {
        return Err(format!("it has more than the limit of {} different names", NameTable::LIMIT));
    }
    let mut ids = Vec::with_capacity(batch.len());
    names.intern_all(&batch.hashes[column], |row| batch.columns[column].get(row), &mut ids);
    Ok(ids)
}

/// The ids of the names in the first column and in the second.
fn intern_both(
    scale: Scale,
    first: &mut NameTable,
    second: &mut NameTable,
    batch: &Batch,
) -> Result<(Vec<u32>, Vec<u32>), String> {
    let (first, second) = match scale {
        Scale::Tables => rayon::join(|| intern(first, batch, 0), || intern(second, batch, 1)),
        Scale::Request => (intern(first, batch, 0), intern(second, batch, 1)),
    };
    Ok((first?, second?))
}

impl ItemsBuilder {
    pub fn new(scale: Scale) -> Self {
        Self {
            scale,
            items: NameTable::default(),
            train_items: NameTable::default(),
            labels: NameTable::default(),
            queries: NameTable::default(),
            labelled: BTreeMap::new(),
            label_cells: LabelCells::default(),
            labels_may_be_names: false,
            edges: None,
            texts: None,
            features: None,
            vectors: VectorRows::default(),
            label_vectors: None,
            carried_features: FeatureRows::default(),
            listed: None,
            vocabulary: None,
            feedback: None,
        }
    }

    /// The names of the items so far, by row.
    pub fn names(&self) -> &StringList {
        self.items.list()
    }

    pub fn has_texts(&self) -> bool {
        self.texts.as_ref().is_some_and(|texts| !texts.is_empty())
    }

    pub fn has_carried_features(&self) -> bool {
        !self.carried_features.is_empty()
    }

    /// Makes room for this many more bytes of text.
    pub fn reserve_texts(&mut self, bytes: usize) {
        self.texts.get_or_insert_default().reserve(bytes);
    }

    /// Adds some rows of a table, and returns the item of each. An empty batch says that the table is given.
    pub fn add(&mut self, role: Role, batch: &Batch) -> Result<Vec<u32>, String> {
        match role {
            Role::Graph => self.add_edges(batch),
            Role::Parents => {
                self.add_parents(batch);
                Ok(Vec::new())
            }
            Role::List => {
                let items = intern(&mut self.items, batch, 0)?;
                self.listed.get_or_insert_default().extend_from_slice(&items);
                Ok(items)
            }
            Role::Features => {
                let items = intern(&mut self.items, batch, 0)?;
                self.features.get_or_insert_default().add(batch, &items);
                self.vectors.add(batch, &items)?;
                Ok(items)
            }
            Role::LabelFeatures => {
                let labels = intern(&mut self.labels, batch, 0)?;
                self.label_vectors.get_or_insert_default().add(batch, &labels)?;
                Ok(Vec::new())
            }
            Role::Texts => {
                let items = intern(&mut self.items, batch, 0)?;
                self.texts.get_or_insert_default().add(batch, &items);
                Ok(items)
            }
            Role::Labels | Role::Validation | Role::TrainLabels => self.add_labels(role, batch),
            Role::Scores(_) | Role::Judged(_) | Role::Unjudged | Role::Excluded => {
                self.add_scores(role, batch)
            }
        }
    }

    /// Gives rows to the items of a list, and returns them.
    pub fn add_items(&mut self, batch: &Batch) -> Result<Vec<u32>, String> {
        intern(&mut self.items, batch, 0)
    }

    /// Ends a table of known labels, and returns notes on how its cells were read.
    pub fn end_labels(&mut self, role: Role, split: Option<&str>) -> Result<Vec<Message>, Message> {
        let mut notes = Vec::new();
        let cells = std::mem::take(&mut self.label_cells).settle(split, &mut notes)?;
        let pairs = self.labelled.entry(role).or_insert_with(|| Pairs::new(self.scale));
        for (item, label) in cells.pairs(&mut self.labels) {
            pairs.push(item, Entry::new(label, 1.0));
        }
        Ok(notes)
    }

    /// Adds the texts that a batch of labels holds for these `items`.
    pub fn add_carried_texts(&mut self, batch: &Batch, items: &[u32]) {
        if (0..batch.texts.len()).any(|record| !batch.texts.get(record).is_empty()) {
            self.texts.get_or_insert_default().add_carried(batch, items);
        }
    }

    /// Adds the features that a batch of labels holds for these `items`.
    pub fn add_carried_features(&mut self, batch: &Batch, items: &[u32]) {
        self.carried_features.add(batch, items);
    }

    fn add_edges(&mut self, batch: &Batch) -> Result<Vec<u32>, String> {
        let (queries, items) = intern_both(self.scale, &mut self.queries, &mut self.items, batch)?;
        let examples = self.labelled.get(&Role::Labels).map_or(0, Pairs::height);
        let edges = self.edges.get_or_insert_with(|| EdgeRows::new(self.scale));
        for ((&item, &query), &weight) in items.iter().zip(&queries).zip(&batch.numbers) {
            edges.push(item, Entry::new(query, weight), (item as usize) < examples);
        }
        Ok(items)
    }

    fn add_labels(&mut self, role: Role, batch: &Batch) -> Result<Vec<u32>, String> {
        let names = if role == Role::TrainLabels { &mut self.train_items } else { &mut self.items };
        let (items, cells) = intern_both(self.scale, names, &mut self.label_cells.cells, batch)?;
        self.labelled.entry(role).or_insert_with(|| Pairs::new(self.scale)).mention(&items);
        self.label_cells.add(batch, &items, &cells);
        Ok(items)
    }

    fn add_scores(&mut self, role: Role, batch: &Batch) -> Result<Vec<u32>, String> {
        let (items, labels) = intern_both(self.scale, &mut self.items, &mut self.labels, batch)?;
        let pairs = self.labelled.entry(role).or_insert_with(|| Pairs::new(self.scale));
        pairs.mention(&items);
        for (row, &item) in items.iter().enumerate() {
            // An empty label says that the item has none.
            if !batch.columns[1].get(row).is_empty() {
                pairs.push(item, Entry::new(labels[row], batch.numbers[row]));
            }
        }
        Ok(items)
    }

    /// Adds a vocabulary's concepts to the label set, whether or not any table has them.
    pub fn add_vocabulary(&mut self, concepts: Concepts) {
        self.vocabulary = Some(Declared::new(concepts, &mut self.labels));
    }

    /// Adds reviewers' decisions. It must follow the known labels, since an item with an accepted label is an example.
    pub fn add_feedback(&mut self, reviewed: Reviewed) -> Result<(), Message> {
        self.add(Role::Labels, &reviewed.accepted()?)?;
        self.end_labels(Role::Labels, None)?;
        self.labels_may_be_names = true;
        self.feedback = Some(reviewed.declare(&mut self.labels));
        Ok(())
    }

    fn add_parents(&mut self, batch: &Batch) {
        let pairs = self.labelled.entry(Role::Parents).or_insert_with(|| Pairs::new(self.scale));
        for (label, parent, _) in batch.rows().filter(|(_, parent, _)| !parent.is_empty()) {
            let label = self.labels.intern(label);
            let parent = self.labels.intern(parent);
            pairs.push(label, Entry::new(parent, 1.0));
        }
    }

    pub fn finish(mut self) -> Dataset {
        let names = self.items.into_strings();
        let height = names.len();
        let declared = self.vocabulary.as_ref().filter(|_| self.labels_may_be_names);
        let aliases = declared.map(|declared| declared.aliases(&self.labels)).unwrap_or_default();
        let sorted = SortedLabels::sort(self.labels, aliases);
        let (vocabulary, replacements) = self.vocabulary.map(|declared| declared.finish(&sorted)).unzip();
        let in_use = |sets: Matrix| match &replacements {
            Some(replacements) => replacements.apply(&sets),
            None => sets,
        };
        let parents = self.labelled.remove(&Role::Parents).map(|pairs| in_use(sorted.parents(pairs)));
        let feedback = self.feedback.map(|declared| declared.finish(&sorted)).unwrap_or_default();
        let mut replaced = BTreeSet::new();
        let mut truth = |given: Matrix| {
            if let Some(replacements) = &replacements {
                let labels = given.entries().iter().map(|label| label.id);
                replaced.extend(labels.filter(|&label| replacements.replaces(label)));
            }
            Truth::new(in_use(given), parents.as_ref())
        };

        let mut dataset = Dataset {
            items: Items { names: names.clone(), ..Items::default() },
            examples: Examples { labels: sorted.labels.clone(), ..Examples::default() },
            train_labels: None,
            judged: Vec::new(),
            unjudged: None,
            excluded: None,
            table: None,
            listed: self.listed.map(|rows| each_once(rows, height)),
        };
        for (role, pairs) in self.labelled {
            match role {
                Role::Labels => {
                    dataset.examples.truth =
                        truth(less_rejected(sorted.sets(pairs), &feedback.rejected, &names, &sorted.labels))
                }
                Role::Validation => dataset.examples.validation = Some(truth(sorted.sets(pairs))),
                Role::TrainLabels => dataset.train_labels = Some(truth(sorted.sets(pairs))),
                Role::Judged(_) => dataset.judged.push(sorted.rankings(pairs, height)),
                Role::Unjudged => dataset.unjudged = Some(sorted.rankings(pairs, height)),
                Role::Excluded => dataset.excluded = Some(sorted.sets(pairs)),
                _ => {
                    let ranked = sorted.rankings(pairs, height);
                    dataset.items.scores.push(Scores { labels: sorted.labels.clone(), ranked });
                }
            }
        }

        dataset.examples.feedback = feedback;
        dataset.examples.vocabulary =
            Vocabulary { replaced: replaced.len(), ..vocabulary.unwrap_or_default() };
        let carried = Some(self.carried_features).filter(|features| !features.is_empty());
        dataset.items.feature_length = self.vectors.length;
        dataset.items.features = match self.vectors.length {
            Some(_) => Some(self.vectors.finish((0..height as u32).map(Some))),
            None => self.features.or(carried).map(FeatureRows::finish),
        };
        if let Some(vectors) = &self.label_vectors {
            add_label_features(&mut dataset.examples, vectors, &sorted);
        }
        dataset.items.texts = self.texts.map(TextRows::finish);
        dataset.items.graph = self.edges.map(|edges| edges.finish(height, self.queries.into_strings()));
        dataset
    }
}

/// Gives labels their vectors. Such a label needs no example, as if a vocabulary listed it.
fn add_label_features(examples: &mut Examples, vectors: &VectorRows, sorted: &SortedLabels) {
    let vocabulary = &mut examples.vocabulary;
    let mut listed = vocabulary.listed.to_vec();
    listed.resize(sorted.labels.len(), 0);
    let mut ids_as_read = vec![None; listed.len()];
    for as_read in vectors.owners() {
        let label = sorted.id(as_read) as usize;
        listed[label] = 1;
        ids_as_read[label] = Some(as_read);
    }
    vocabulary.is_bare_list = !vocabulary.is_given();
    vocabulary.listed = listed.into();
    examples.label_features = Some(vectors.finish(ids_as_read.into_iter()));
}

fn each_once(mut rows: Vec<u32>, height: usize) -> Vec<u32> {
    let mut seen = vec![false; height];
    rows.retain(|&row| !std::mem::replace(&mut seen[row as usize], true));
    rows
}
