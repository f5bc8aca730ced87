//! Joins some items to a model, whose ids for queries and labels differ from theirs.

use super::embedder::Parts;
use super::featuriser::Featuriser;
use super::item::Item;
use crate::dense::Vectors;
use crate::encoder::VectorCache;
use crate::items::{Graph, Items};
use crate::sparse::{Entry, Matrix};
use crate::store::{LabelKeys, NameTable};
use crate::{Input, InputSet, Result, Watch};

/// An item to ask the sources about.
#[derive(Clone, Copy, Debug)]
pub struct Question {
    /// Its row among the items.
    pub row: u32,
    /// The inputs that it is to be seen without.
    pub hidden: InputSet,
}

impl Question {
    /// The item in `row`, with all its inputs.
    pub fn about(row: u32) -> Self {
        Self { row, hidden: InputSet::default() }
    }
}

/// Items, joined to the [`Featuriser`] and the labels of a model.
pub struct Binding<'a> {
    /// The items.
    pub items: &'a Items,
    /// The model's featuriser.
    pub featuriser: &'a Featuriser,
    keys: &'a LabelKeys,
    /// The model's id of each of the items' queries, unless they are the same.
    query_ids: Option<Vec<Option<u32>>>,
    /// The id of each label of each file of scores.
    label_ids: Vec<Vec<u32>>,
    /// The labels of those files that the model lacks. Their ids follow the model's own.
    new_keys: NameTable,
    /// The encoder's vectors of the texts that were encoded ahead, by row.
    encoded: Vectors,
}

impl<'a> Binding<'a> {
    /// Joins `items` to a featuriser and to the keys of its model's labels.
    pub fn new(featuriser: &'a Featuriser, keys: &'a LabelKeys, items: &'a Items) -> Self {
        let is_own = |graph: &&Graph| {
            featuriser.training_queries.as_ref().is_some_and(|own| own.is_clone_of(&graph.queries))
        };
        let foreign = items.graph.as_ref().filter(|graph| !is_own(graph));
        let query_ids = foreign.map(|graph| featuriser.queries.find_all(&graph.queries));
        let mut new_keys = NameTable::default();
        let mut id = |key| keys.find(key).unwrap_or_else(|| keys.len() as u32 + new_keys.intern(key));
        let label_ids =
            items.scores.iter().map(|scores| scores.labels.iter().map(&mut id).collect()).collect();
        Self { items, featuriser, keys, query_ids, label_ids, new_keys, encoded: Vectors::default() }
    }

    /// The same, with the encoder's vectors of some of the items, by row.
    pub fn with_encoded(self, encoded: Vectors) -> Self {
        Self { encoded, ..self }
    }

    /// The same, with the texts of some `rows` encoded ahead, if the model has an encoder. That only saves
    /// time: any other is encoded when it is needed.
    pub fn encoding(self, rows: &[u32], cache: &dyn VectorCache, watch: &dyn Watch) -> Result<Self> {
        let Some(encoder) = self.featuriser.encoder() else { return Ok(self) };
        let mut texts = vec![""; self.items.len()];
        for &row in rows {
            texts[row as usize] = self.items.text(row as usize);
        }
        Ok(self.with_encoded(encoder.encode_all(&texts, "texts", cache, watch)?))
    }

    /// The model's id of one of the items' queries.
    #[inline]
    pub(crate) fn query_id(&self, query: u32) -> Option<u32> {
        match &self.query_ids {
            Some(ids) => ids[query as usize],
            None => Some(query).filter(|&query| (query as usize) < self.featuriser.queries.len()),
        }
    }

    /// The name of one of the model's queries, if the item in `row` has it.
    pub fn query_name(&self, row: u32, id: u32) -> Option<&str> {
        let graph = self.items.graph.as_ref()?;
        let edge = graph.edges.row(row as usize).iter().find(|edge| self.query_id(edge.id) == Some(id))?;
        Some(graph.queries.get(edge.index()))
    }

    /// The labels that only the outside scores have.
    pub fn new_labels(&self) -> std::ops::Range<u32> {
        self.keys.len() as u32..(self.keys.len() + self.new_keys.list().len()) as u32
    }

    /// The inputs that the item in `row` has, its name included if that is read.
    pub fn inputs_of(&self, row: u32) -> InputSet {
        let mut inputs = self.items.inputs_of(row as usize);
        if self.featuriser.vectoriser.as_ref().is_some_and(|vectoriser| vectoriser.graph_words.item_names) {
            inputs.insert(InputSet::NAME);
        }
        inputs
    }

    /// The key of a label.
    #[inline]
    pub fn key(&self, label: u32) -> &str {
        match (label as usize).checked_sub(self.keys.len()) {
            None => self.keys.get(label as usize),
            Some(new) => self.new_keys.list().get(new),
        }
    }

    /// The id of a label that the model or the outside scores have.
    pub fn find_label(&self, key: &str) -> Option<u32> {
        self.keys.find(key).or_else(|| Some(self.keys.len() as u32 + self.new_keys.find(key)?))
    }

    /// The vectors of the first `examples` items; none unless a source reads them.
    pub fn vectors(&self, examples: usize, watch: &dyn Watch) -> Result<Matrix> {
        let Some(vectoriser) = &self.featuriser.vectoriser else { return Ok(Matrix::default()) };
        if let Some(features) = self.items.features.as_ref().filter(|features| features.height() == examples)
            && self.featuriser.embedder.is_none()
            && vectoriser.leaves_as_they_are(features)
        {
            return Ok(features.clone());
        }
        watch.begin("making vectors", examples as u64);
        Matrix::compute((examples, vectoriser.width()), watch, Item::default, |item, row, vector| {
            self.featurise(Question::about(row as u32), item);
            vector.extend_from_slice(&item.vector);
        })
    }

    fn read_edges(&self, edges: &[Entry], item: &mut Item) {
        item.degree = edges.len();
        item.weight = edges.iter().map(|edge| f64::from(edge.value)).sum();
        item.queries.clear();
        item.queries
            .extend(edges.iter().filter_map(|edge| Some(Entry::new(self.query_id(edge.id)?, edge.value))));
        // Sums then run in one order, whichever file the edges came from.
        if self.query_ids.is_some() {
            item.queries.sort_unstable_by_key(|query| query.id);
        }
    }

    fn read_scores(&self, question: Question, item: &mut Item) {
        item.scores.resize(self.label_ids.len(), Vec::new());
        for (file, scores) in item.scores.iter_mut().enumerate() {
            scores.clear();
            if !question.hidden.meets(InputSet::score_file(file)) {
                let given = self.items.scores[file].ranked.row(question.row as usize);
                let ids = &self.label_ids[file];
                scores.extend(given.iter().map(|label| Entry::new(ids[label.index()], label.value)));
            }
        }
    }

    fn features(&self, question: Question) -> &[Entry] {
        let is_hidden = question.hidden.meets(InputSet::of(Input::Features));
        if is_hidden { &[] } else { self.items.features(question.row as usize) }
    }

    /// Sets the embedding of `item` from what the question shows of its item.
    pub fn embed(&self, question: Question, item: &mut Item) {
        let Some(embedder) = &self.featuriser.embedder else { return };
        let row = question.row as usize;
        let mut parts = Parts { encoded: None, features: self.features(question) };
        let just_encoded;
        if let Some(encoder) = &embedder.encoder
            && !question.hidden.meets(InputSet::of(Input::Texts))
        {
            parts.encoded = self.encoded.known(row);
            if parts.encoded.is_none() {
                just_encoded = encoder.encode(std::iter::once(self.items.text(row)));
                parts.encoded = just_encoded.known(0);
            }
        }
        item.embedding.resize(embedder.centring.length(), 0.0);
        embedder.centring.embed(parts, &mut item.embedding);
    }

    /// Fills `item`, but for its embedding, with what the question shows of its item.
    pub fn featurise(&self, question: Question, item: &mut Item) {
        let row = question.row as usize;
        let shows = |input| !question.hidden.meets(InputSet::of(input));
        let edges = if shows(Input::Graph) { self.items.edges(row) } else { &[] };
        self.read_edges(edges, item);
        self.read_scores(question, item);
        item.vector.clear();
        if let Some(vectoriser) = &self.featuriser.vectoriser {
            let features = self.features(question);
            let of_dense =
                self.featuriser.embedder.as_ref().filter(|embedder| embedder.centring.features() > 0);
            let dense = of_dense.map(|embedder| embedder.for_sparse_vector(features));
            vectoriser.reading().read(self.items, row, question.hidden, item);
            vectoriser.apply(item, edges, dense.as_deref().unwrap_or(features));
        }
    }
}
