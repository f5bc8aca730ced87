//! The items to label, with their inputs, and the labels that are known.

use crate::feedback::Feedback;
use crate::labels::Vocabulary;
use crate::roles::TableRoles;
use crate::sparse::{Entry, Matrix, to_set};
use crate::store::{LabelKeys, Strings};
use crate::{Input, InputSet};

/// A bipartite graph of queries and items.
#[derive(Clone)]
pub struct Graph {
    /// The queries. A model keeps them up to the last that an example has, so those should come first.
    pub queries: Strings,
    /// For each item, its queries, in the order of their ids, with their positive weights.
    pub edges: Matrix,
}

/// The texts of some items.
#[derive(Clone)]
pub struct Texts {
    /// The texts, in any order.
    pub strings: Strings,
    /// For each item, the index of its text, if it has one.
    pub indices: Vec<Option<u32>>,
}

impl Texts {
    /// An item's text, which is empty if it has none.
    pub fn get(&self, item: usize) -> &str {
        self.indices.get(item).copied().flatten().map_or("", |index| self.strings.get(index as usize))
    }
}

/// An outside classifier's predictions.
#[derive(Clone)]
pub struct Scores {
    /// Its labels.
    pub labels: LabelKeys,
    /// For each item, its labels with their scores, best first.
    pub ranked: Matrix,
}

/// Items and whatever is known about them but their labels. An item may lack any input.
#[derive(Clone, Default)]
pub struct Items {
    /// Their names. An item's index here is its row in every input.
    pub names: Strings,
    /// Their queries.
    pub graph: Option<Graph>,
    /// Their texts.
    pub texts: Option<Texts>,
    /// Their features as the user gave them, each row ordered by id.
    pub features: Option<Matrix>,
    /// The vectors' length, if the features came in a dense form. A row then has that many entries, or none.
    pub feature_length: Option<usize>,
    /// What outside classifiers say of them.
    pub scores: Vec<Scores>,
}

impl Items {
    /// Whether this input is given, for any item.
    pub fn has(&self, input: Input) -> bool {
        match input {
            Input::Graph => self.graph.is_some(),
            Input::Texts => self.texts.is_some(),
            Input::Features => self.features.is_some(),
            Input::Scores => !self.scores.is_empty(),
        }
    }

    /// The inputs that are given.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        Input::ALL.into_iter().filter(|&input| self.has(input))
    }

    /// The edges of the item in `row`.
    #[inline]
    pub fn edges(&self, row: usize) -> &[Entry] {
        self.graph.as_ref().map_or(&[], |graph| graph.edges.row(row))
    }

    /// The text of the item in `row`.
    pub fn text(&self, row: usize) -> &str {
        self.texts.as_ref().map_or("", |texts| texts.get(row))
    }

    /// The first line of that text, as far as a table's cell should show it.
    pub fn title(&self, row: usize) -> String {
        /// About two lines of a wide column.
        const BYTES: usize = 160;
        crate::text::title(self.text(row), BYTES)
    }

    /// The given features of the item in `row`.
    pub fn features(&self, row: usize) -> &[Entry] {
        self.features.as_ref().map_or(&[], |features| features.row(row))
    }

    /// The inputs that the item in `row` has.
    pub fn inputs_of(&self, row: usize) -> InputSet {
        let mut inputs = InputSet::default();
        let mut note = |input: InputSet, is_empty: bool| {
            if !is_empty {
                inputs.insert(input);
            }
        };
        note(InputSet::of(Input::Graph), self.edges(row).is_empty());
        note(InputSet::of(Input::Texts), self.text(row).is_empty());
        note(InputSet::of(Input::Features), self.features(row).is_empty());
        for (file, scores) in self.scores.iter().enumerate() {
            note(InputSet::score_file(file), scores.ranked.row(row).is_empty());
        }
        inputs
    }

    /// Whether anything is known about the item in `row`.
    pub fn knows(&self, row: usize) -> bool {
        !self.inputs_of(row).is_empty()
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// The true labels of some items. An empty row is an item that has none.
#[derive(Clone, Default)]
pub struct Truth {
    /// For each item, its labels by id, each with the value 1.
    pub labels: Matrix,
    /// If parents were added to those, the labels as they were given.
    pub without_parents: Option<Matrix>,
}

impl Truth {
    /// The labels as given, with their parents if there are any. Only one level is added, so cycles
    /// among the parents do no harm.
    pub fn new(given: Matrix, parents: Option<&Matrix>) -> Self {
        let Some(parents) = parents else { return Self { labels: given, without_parents: None } };
        let labels = Matrix::from_fn((given.height(), given.width().max(parents.width())), |item, row| {
            for label in given.row(item) {
                row.push(*label);
                row.extend(parents.row(label.index()).iter().map(|parent| Entry::new(parent.id, 1.0)));
            }
            to_set(row);
        });
        Self { labels, without_parents: Some(given) }
    }
}

/// The first items, whose labels are known.
#[derive(Clone, Default)]
pub struct Examples {
    /// The label set.
    pub labels: LabelKeys,
    /// Their labels.
    pub truth: Truth,
    /// The labels of the items that follow the examples, in their rows, to choose the cut on.
    pub validation: Option<Truth>,
    /// If they came as one table, the roles of its columns.
    pub roles: Option<TableRoles>,
    /// What reviewers decided.
    pub feedback: Feedback,
    /// What the vocabulary says of the labels.
    pub vocabulary: Vocabulary,
    /// For each label, its vector in the space of the items' dense features, or an empty row.
    pub label_features: Option<Matrix>,
}

impl Examples {
    /// The number of examples.
    pub fn len(&self) -> usize {
        self.truth.labels.height()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
