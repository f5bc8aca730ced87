//! What every source does.
//!
//! A [`Source`] is fitted and saved. Its [`Scorer`] searches for a block of items at once, and then
//! proposes labels for each. The [`Findings`] behind a proposal describe the item's candidates.

use super::settings::SourceSettings;
use super::shared::SharedWork;
use crate::dense::Vectors;
use crate::evidence::{CandidatePool, Measure, Measures, Part};
use crate::features::{Featuriser, GraphWords, Item};
use crate::items::Items;
use crate::labels::{LabelSet, Vocabulary};
use crate::sparse::{Entry, Matrix};
use crate::store::Strings;
use crate::{Input, Result, Watch};

/// What there is for sources to read, which decides whether each can be fitted.
pub struct Material<'a> {
    /// The items.
    pub items: &'a Items,
    /// What the vocabulary says of the labels.
    pub vocabulary: &'a Vocabulary,
    /// The words in the graph.
    pub graph_words: GraphWords,
    /// Whether the items have embeddings.
    pub has_embeddings: bool,
}

/// The embeddings that sources learn from. They owe nothing to which example has which label.
#[derive(Default)]
pub struct Embeddings {
    /// Those of all examples.
    pub examples: Vectors,
    /// Those of the labels' names and features.
    pub labels: Vectors,
}

/// What a source may learn from.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// All items, examples first.
    pub items: &'a Items,
    /// The labels of all examples. A source must read only the rows in `examples`.
    pub truth: &'a Matrix,
    /// The label set. Its counts include held-out examples, so a source must not read them.
    pub labels: &'a LabelSet,
    /// For each label, whether a source may know it without an example.
    pub known_without_examples: &'a [bool],
    /// What featurises items.
    pub featuriser: &'a Featuriser,
    /// The vectors of all examples, if a source reads them.
    pub vectors: &'a Matrix,
    /// The embeddings, if a source reads them.
    pub embeddings: &'a Embeddings,
    /// The examples to learn from, in rising order.
    pub examples: &'a [u32],
    /// The only items that the source will be asked about, if those are known.
    pub asked: Option<&'a [u32]>,
    /// The settings.
    pub settings: &'a SourceSettings,
    /// Whether [`Findings::describe`] will be called.
    pub describes: bool,
    /// Which of the source's [copies](Source::copies) is being fitted.
    pub copy: usize,
    /// What is done once for all folds.
    pub shared: &'a SharedWork,
    /// Fixes every random choice.
    pub seed: u64,
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

impl Training<'_> {
    /// What there is to read.
    pub fn material(&self) -> Material<'_> {
        let graph_words = self.featuriser.vectoriser.as_ref().map(|vectoriser| vectoriser.graph_words);
        Material {
            items: self.items,
            vocabulary: &self.labels.vocabulary,
            graph_words: graph_words.unwrap_or_default(),
            has_embeddings: self.featuriser.embedder.is_some(),
        }
    }

    /// Whether a source may know a label of which it has this many examples.
    pub fn may_propose(&self, label: u32, examples: u32) -> bool {
        examples > 0 || self.known_without_examples[label as usize]
    }

    /// The names of the examples to learn from.
    pub fn example_names(&self) -> Strings {
        self.examples.iter().map(|&example| self.items.names.get(example as usize)).collect()
    }

    /// For each label, the number of the examples to learn from that have it.
    pub fn label_counts(&self) -> Vec<u32> {
        self.truth.column_counts(self.examples.iter().copied())
    }
}

/// A way to propose labels. Whatever limits its search is among its saved fields, so that a model
/// keeps the search that its rule was fitted on.
pub trait Source: Sized {
    /// What it says of each candidate.
    type Measures: Measures;
    /// What it says of all candidates [at a glance](Findings::glance), besides.
    const GLANCES: &[Measure] = &[];
    /// The inputs that it reads, of which it needs one.
    const INPUTS: &[Input];
    /// Anything more that it needs, in words.
    const ALSO_NEEDS: &str = "";
    /// Whether it reads the items' vectors, which are not made otherwise.
    const READS_VECTORS: bool = false;
    /// Whether it starts from the candidates of the others. It then has no vote in their strength.
    const FOLLOWS: bool = false;

    /// How many of it the inputs allow.
    fn copies(material: &Material) -> usize {
        usize::from(material.items.inputs().any(|input| Self::FOLLOWS || Self::INPUTS.contains(&input)))
    }

    /// Learns from examples.
    fn fit(training: &Training) -> Result<Self>;

    /// Whether a value read from a file is consistent, and names only labels below `labels`.
    fn is_valid(&self, labels: usize) -> bool;

    /// One of its scores as a rough probability, to pool with other sources'.
    fn strength(&self, score: f32) -> f32 {
        score.clamp(0.0, 1.0)
    }

    /// Scratch space for one thread to ask it with.
    fn scorer(&self) -> Box<dyn Scorer + '_>;
}

/// A request for one item's labels.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The item.
    pub item: &'a Item,
    /// Its index in the block that was searched.
    pub index: usize,
    /// How many labels to propose; 0 for all.
    pub limit: usize,
    /// Whether the usual search found too few, so that this one is to spare no time.
    pub is_thorough: bool,
    /// The candidates of the sources that came before, with their mean strengths.
    pub pooled: &'a [Entry],
}

/// Asks a source about blocks of items. An item's answer must not depend on its block.
pub trait Scorer: Send {
    /// Does for the whole block whatever is faster that way.
    fn search(&mut self, _block: &[Item]) {}

    /// Starts loading what it will read for the block's items after the present one.
    fn prefetch(&self, _coming: &[Item]) {}

    /// Fills the empty `ranking` with an item's labels, best first, and returns what lies behind them.
    fn propose(&mut self, request: Request, ranking: &mut Vec<Entry>) -> &mut dyn Findings;
}

/// What a source found out about one item.
pub trait Findings {
    /// Fills in the measures that cost so little that the gate gets them for the `whole` pool.
    fn glance(&mut self, _whole: &CandidatePool, _part: Part) {}

    /// Fills in the source's measures for the candidates in `pool`, whoever proposed them. They are some of
    /// the `whole` pool, and which others are among them must not matter. Their ids may lie past those that it knows.
    fn describe(&mut self, item: &Item, pool: &CandidatePool, whole: &CandidatePool, part: Part);

    /// What speaks for a label.
    fn reasons(&self, _item: &Item, _label: u32) -> Vec<Reason> {
        Vec::new()
    }
}

/// Something that speaks for a label.
pub struct Reason {
    /// What it is.
    pub ground: Ground,
    /// How much, on the source's own scale.
    pub weight: f32,
}

/// What a [`Reason`] points to.
pub enum Ground {
    /// A query, by id.
    Query(u32),
    /// An example, which is like the item.
    Example {
        /// Its name.
        name: String,
        /// Its index among [`Training::examples`].
        index: usize,
    },
    /// A word of the item.
    Word(String),
    /// A column of the item's vector.
    Column(u32),
    /// Another label.
    Label(u32),
    /// The meaning of the label's own name.
    Name(u32),
}
