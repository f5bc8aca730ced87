//! Turns an item's inputs into the model's own ids.

mod vector;

pub use vector::{Column, Vectoriser};
pub(crate) use vector::{idf, normalise};

use crate::items::{Examples, Items};
use crate::sparse::{Entry, Matrix};
use crate::store::{Labels, NameTable, Names};
use crate::text::{Term, Words};
use crate::{Error, Input, Message, Result, Watch, message};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The bits that stand for an item's inputs. Those of the files of outside scores follow.
const GRAPH: u64 = 1;
const TEXT: u64 = 2;
const FEATURES: u64 = 4;
const FIRST_SCORES: u64 = 8;

/// What a model knows of the inputs. It is fitted without the examples' labels, so all folds share it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Encoder {
    /// The label set.
    pub labels: Labels,
    /// The queries of the training graph.
    pub queries: Names,
    /// What makes vectors, if a source reads them.
    pub vectoriser: Option<Vectoriser>,
    /// The number of files of outside scores.
    pub score_files: usize,
    /// The inputs that were learned from.
    pub inputs: Vec<Input>,
}

/// One item as the sources see it.
#[derive(Default)]
pub struct Item {
    /// Its known queries by id, with their weights.
    pub queries: Vec<Entry>,
    /// The weight of all its edges, those to unknown queries included.
    pub weight: f64,
    /// The number of all its edges.
    pub degree: usize,
    /// The words of its text.
    pub words: Words,
    /// Its vector, of at most unit length, in no particular order.
    pub vector: Vec<Entry>,
    /// Its outside scores from each file, best first.
    pub scores: Vec<Vec<Entry>>,
    /// A bit for each input that it has.
    pub inputs: u64,
    terms: Vec<(Term, u32)>,
    scratch: Vec<Term>,
}

/// An [`Encoder`] joined to the items that it will encode.
pub struct Encoding<'a> {
    /// The items.
    pub items: &'a Items,
    /// Whether they all lack some input that was learned from.
    pub lacks_an_input: bool,
    encoder: &'a Encoder,
    /// The model's id of each of the items' queries, unless they are the same.
    query_ids: Option<Vec<Option<u32>>>,
    /// The id of each label of each file of scores.
    label_ids: Vec<Vec<u32>>,
    /// The labels of those files that the model lacks. Their ids follow the model's own.
    new_labels: NameTable,
}

impl Encoder {
    /// Learns the inputs' ids and, if `vectors` are needed, their weights among the examples.
    pub fn fit(items: &Items, examples: &Examples, vectors: bool, watch: &dyn Watch) -> Result<Self> {
        Ok(Self {
            labels: examples.labels.clone(),
            queries: items.graph.as_ref().map(|graph| graph.queries.clone()).unwrap_or_default(),
            vectoriser: vectors.then(|| Vectoriser::fit(items, examples.len(), watch)).transpose()?,
            score_files: items.scores.len(),
            inputs: items.inputs().collect(),
        })
    }

    /// Whether a value read from a file names only queries that it has.
    pub fn is_valid(&self) -> bool {
        self.vectoriser.as_ref().is_none_or(|vectoriser| vectoriser.queries().len() == self.queries.len())
    }

    /// Checks that `items` have inputs like those in training.
    pub fn check(&self, items: &Items) -> Result<()> {
        if !self.inputs.iter().any(|&input| items.has(input)) && !items.is_empty() {
            return Err(Error::Settings(message![
                "the model was trained on ",
                Message::inputs(&self.inputs, "and"),
                "; give one of those"
            ]));
        }
        if ![0, self.score_files].contains(&items.scores.len()) {
            let files = self.score_files;
            return Err(Error::Settings(message![
                format!("the model was trained on {files} files of "),
                Input::Scores,
                "; give as many, in the same order, or none"
            ]));
        }
        Ok(())
    }

    /// The vectors of the first `examples` items; none unless they are needed.
    pub fn vectors(&self, items: &Items, examples: usize, watch: &dyn Watch) -> Result<Matrix> {
        let Some(vectoriser) = &self.vectoriser else { return Ok(Matrix::default()) };
        watch.begin("making vectors", examples as u64);
        let encoding = self.bind(items);
        Matrix::compute((examples, vectoriser.width()), watch, Item::default, |item, row, vector| {
            encoding.encode(row, 0, item);
            vector.extend_from_slice(&item.vector);
        })
    }

    /// Prepares to encode `items`.
    pub fn bind<'a>(&'a self, items: &'a Items) -> Encoding<'a> {
        let foreign = items.graph.as_ref().filter(|graph| !graph.queries.is_clone_of(&self.queries));
        let query_ids = foreign.map(|graph| {
            const STEP: usize = 1 << 14;
            let mut ids = vec![None; graph.queries.len()];
            ids.par_chunks_mut(STEP).enumerate().for_each(|(chunk, ids)| {
                let (count, mut ids) = (ids.len(), ids.iter_mut());
                let name = |index| graph.queries.get(chunk * STEP + index);
                self.queries.find_all(count, name, |id| ids.next().into_iter().for_each(|place| *place = id));
            });
            ids
        });
        let mut new_labels = NameTable::default();
        let mut id = |name| {
            self.labels.find(name).unwrap_or_else(|| self.labels.len() as u32 + new_labels.intern(name))
        };
        let label_ids =
            items.scores.iter().map(|scores| scores.labels.iter().map(&mut id).collect()).collect();
        let lacks_an_input = !self.inputs.iter().all(|&input| items.has(input));
        Encoding { items, lacks_an_input, encoder: self, query_ids, label_ids, new_labels }
    }
}

impl Encoding<'_> {
    /// The name of a label.
    #[inline]
    pub fn label(&self, id: u32) -> &str {
        let own = &self.encoder.labels;
        (id as usize)
            .checked_sub(own.len())
            .map_or_else(|| own.get(id as usize), |new| self.new_labels.list().get(new))
    }

    /// The id of a label that the model or the outside scores have.
    pub fn find_label(&self, name: &str) -> Option<u32> {
        self.encoder
            .labels
            .find(name)
            .or_else(|| Some(self.encoder.labels.len() as u32 + self.new_labels.find(name)?))
    }

    /// Encodes the item in `row` as if it lacked the inputs whose bits are in `hidden`.
    pub fn encode(&self, row: usize, hidden: u64, item: &mut Item) {
        let shown = |input: u64| hidden & input == 0;
        let edges =
            self.items.graph.as_ref().filter(|_| shown(GRAPH)).map_or(&[][..], |graph| graph.edges.row(row));
        let text = self.items.texts.as_ref().filter(|_| shown(TEXT)).map_or("", |texts| texts.get(row));
        let features = self
            .items
            .features
            .as_ref()
            .filter(|_| shown(FEATURES))
            .map_or(&[][..], |features| features.row(row));
        item.inputs = [(GRAPH, edges.len()), (TEXT, text.len()), (FEATURES, features.len())]
            .iter()
            .filter(|(_, len)| *len > 0)
            .map(|(input, _)| input)
            .sum();

        item.degree = edges.len();
        item.weight = edges.iter().map(|edge| f64::from(edge.value)).sum();
        item.queries.clear();
        match &self.query_ids {
            None => item.queries.extend_from_slice(edges),
            Some(ids) => {
                item.queries
                    .extend(edges.iter().filter_map(|edge| Some(Entry::new(ids[edge.index()]?, edge.value))));
                // Sums then run in one order, whichever file the edges came from.
                item.queries.sort_unstable_by_key(|query| query.id);
            }
        }
        item.vector.clear();
        if let Some(vectoriser) = &self.encoder.vectoriser {
            item.words.read(text);
            vectoriser.apply(item, edges, features);
        }
        item.scores.resize(self.label_ids.len(), Vec::new());
        for (file, (scores, ids)) in item.scores.iter_mut().zip(&self.label_ids).enumerate() {
            let input = FIRST_SCORES.unbounded_shl(file as u32);
            let given = if shown(input) { self.items.scores[file].ranked.row(row) } else { &[] };
            scores.clear();
            scores.extend(given.iter().map(|label| Entry::new(ids[label.index()], label.value)));
            item.inputs |= if given.is_empty() { 0 } else { input };
        }
    }
}
