//! The items to label, with their inputs, and the labels that are known.

use crate::Input;
use crate::sparse::{Entry, Matrix, to_set};
use crate::store::{Labels, Names, Strings};

/// A bipartite graph of queries and items.
#[derive(Clone)]
pub struct Graph {
    /// The queries.
    pub queries: Names,
    /// For each item, its queries by id with their positive weights.
    pub edges: Matrix,
}

/// The texts of some items.
#[derive(Clone)]
pub struct Texts {
    /// The texts, in any order.
    pub strings: Strings,
    /// For each item, the place of its text, if it has one.
    pub places: Vec<Option<u32>>,
}

impl Texts {
    /// An item's text, which is empty if it has none.
    pub fn get(&self, item: usize) -> &str {
        self.places.get(item).copied().flatten().map_or("", |place| self.strings.get(place as usize))
    }
}

/// An outside classifier's predictions.
#[derive(Clone)]
pub struct Scores {
    /// Its labels.
    pub labels: Labels,
    /// For each item, its labels with their scores, best first.
    pub ranked: Matrix,
}

/// Items and whatever is known about them but their labels. An item may lack any input.
#[derive(Clone, Default)]
pub struct Items {
    /// Their names. An item's place here is its row in every input.
    pub names: Strings,
    /// Their queries.
    pub graph: Option<Graph>,
    /// Their texts.
    pub texts: Option<Texts>,
    /// Their features as the user gave them, each row ordered by id.
    pub features: Option<Matrix>,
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

    /// Whether there is a graph, text or features.
    pub fn has_own_input(&self) -> bool {
        self.graph.is_some() || self.texts.is_some() || self.features.is_some()
    }

    /// Whether anything is known about the item in `row`.
    pub fn knows(&self, row: usize) -> bool {
        let matrices = self
            .graph
            .iter()
            .map(|graph| &graph.edges)
            .chain(&self.features)
            .chain(self.scores.iter().map(|scores| &scores.ranked));
        matrices.into_iter().any(|matrix| !matrix.row(row).is_empty())
            || self.texts.as_ref().is_some_and(|texts| !texts.get(row).is_empty())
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

/// The true labels of the first items. An empty row is an example that has none.
#[derive(Clone, Default)]
pub struct Examples {
    /// The label set.
    pub labels: Labels,
    /// For each example, its labels by id, each with the value 1.
    pub truth: Matrix,
    /// The labels of the items that follow the examples, in their rows, to choose the cut on.
    pub validation: Option<Matrix>,
    /// Names that labels go by in texts, ordered by label.
    pub names: Vec<(u32, String)>,
}

/// What labels are called in texts.
#[derive(Clone, Copy)]
pub struct LabelNames<'a> {
    labels: &'a Labels,
    given: &'a [(u32, String)],
}

impl<'a> LabelNames<'a> {
    /// The names given for a label, or else the label itself.
    pub fn of(self, label: u32) -> impl Iterator<Item = &'a str> {
        let given = &self.given[self.given.partition_point(|name| name.0 < label)
            ..self.given.partition_point(|name| name.0 <= label)];
        given
            .iter()
            .map(|name| name.1.as_str())
            .chain(given.is_empty().then(|| self.labels.get(label as usize)))
    }
}

impl Examples {
    /// What the labels are called in texts.
    pub fn label_names(&self) -> LabelNames<'_> {
        LabelNames { labels: &self.labels, given: &self.names }
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.truth.height()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// Adds to each row of `truth` the parents of its labels. Only one level is added, so cycles among
/// the parents do no harm.
pub fn with_parents(truth: &Matrix, parents: &Matrix) -> Matrix {
    Matrix::from_fn((truth.height(), truth.width().max(parents.width())), |index, row| {
        for label in truth.row(index) {
            row.push(*label);
            row.extend(parents.row(label.index()).iter().map(|parent| Entry::new(parent.id, 1.0)));
        }
        to_set(row);
    })
}
