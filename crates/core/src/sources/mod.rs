//! Sources propose candidate labels for an item. They never see each other, but for
//! [`substitution`], which comes last and hears the others' pooled best.
//!
//! To add one, implement [`Source`] in a new file and name it in the list at the end of this one.

pub mod graph;
pub mod names;
pub mod neighbours;
pub mod scores;
mod slate;
pub mod substitution;
pub mod tree;

pub use slate::{Measure, Slate};

use crate::features::{Encoder, Item};
use crate::items::{Items, LabelNames};
use crate::sparse::{Entry, Matrix};
use crate::{Input, Result, Watch};
use serde::{Deserialize, Serialize};

/// The settings of all sources.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceSettings {
    /// How labels travel over the graph.
    pub propagation: graph::Propagation,
    /// The number of label trees; at least 1.
    pub trees: usize,
}

impl Default for SourceSettings {
    fn default() -> Self {
        Self { propagation: Default::default(), trees: 1 }
    }
}

/// What a source may learn from.
pub struct Training<'a> {
    /// All items, examples first.
    pub items: &'a Items,
    /// The labels of all examples. A source must read only the rows in `examples`.
    pub truth: &'a Matrix,
    /// What encodes items.
    pub encoder: &'a Encoder,
    /// What the labels are called in texts.
    pub label_names: LabelNames<'a>,
    /// The vectors of all examples, if a source reads them.
    pub vectors: &'a Matrix,
    /// The examples to learn from, in rising order.
    pub examples: &'a [u32],
    /// The only items that the source will be asked about, if those are known.
    pub asked: Option<&'a [u32]>,
    /// The settings.
    pub settings: &'a SourceSettings,
    /// Whether [`Scorer::describe`] will be called.
    pub describes: bool,
    /// Which of the source's [copies](Source::copies) is being fitted.
    pub copy: usize,
    /// Fixes every random choice.
    pub seed: u64,
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

/// A way to propose labels.
pub trait Source: Sized {
    /// The inputs that it reads, of which it needs one.
    const INPUTS: &[Input];
    /// Whether it reads the items' vectors, which are not made otherwise.
    const READS_VECTORS: bool = false;
    /// Whether it starts from the other sources' candidates; see [`Scorer::hear`].
    const FOLLOWS: bool = false;
    /// The evidence that [`Scorer::describe`] writes.
    const MEASURES: &[Measure];

    /// How many of it the inputs allow: 0 if the one that it needs is missing.
    fn copies(items: &Items) -> usize;

    /// Learns from examples.
    fn fit(training: &Training) -> Result<Self>;

    /// Whether a value read from a file names only labels below `labels`.
    fn fits(&self, labels: usize) -> bool;

    /// Scratch space for one thread to ask it with.
    fn scorer(&self) -> Box<dyn Scorer + '_>;
}

/// Asks a source about one item after another.
pub trait Scorer: Send {
    /// Fills the empty `ranking` with the item's best `limit` labels (0: all), best first.
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>);

    /// A score of its ranking as a rough probability, to pool with other sources'.
    fn strength(&self, score: f32) -> f32 {
        score.clamp(0.0, 1.0)
    }

    /// Tells a source that [follows](Source::FOLLOWS) the pooled candidates, before it ranks.
    fn hear(&mut self, _pooled: &[Entry]) {}

    /// Writes its [measures](Source::MEASURES) for all the candidates of the item last ranked,
    /// whoever proposed them. Their ids may lie past those that it knows.
    fn describe(&mut self, item: &Item, slate: &mut Slate);

    /// What speaks for a label of the item last ranked, and how much.
    fn reasons(&mut self, _item: &Item, _label: u32) -> Vec<(Reason, f32)> {
        Vec::new()
    }
}

/// Something that speaks for a label.
pub enum Reason {
    /// A query, by id.
    Query(u32),
    /// An example, by name.
    Example(String),
    /// A word of the item.
    Word(String),
    /// A column of the item's vector.
    Column(u32),
    /// Another label.
    Label(u32),
}

/// Fits every copy of each of `kinds`.
pub fn fit_all(kinds: &[SourceKind], training: &Training) -> Result<Vec<Fitted>> {
    let copies = kinds.iter().flat_map(|kind| (0..kind.copies(training.items)).map(move |copy| (kind, copy)));
    copies.map(|(kind, copy)| kind.fit(&Training { copy, ..*training })).collect()
}

macro_rules! sources {
    ($($variant:ident $name:literal $source:ty,)*) => {
        /// Names a source.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum SourceKind {
            $(#[doc = concat!("The source `", $name, "`.")] #[serde(rename = $name)] $variant,)*
        }

        /// Any source, fitted.
        #[derive(Serialize, Deserialize)]
        pub enum Fitted {
            $(#[doc = concat!("The source `", $name, "`.")] #[serde(rename = $name)] $variant($source),)*
        }

        impl SourceKind {
            /// All sources. A rule that takes only one takes the first that the inputs allow.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in flags and files.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// See [`Source::INPUTS`].
            pub fn inputs(self) -> &'static [Input] {
                match self { $(Self::$variant => <$source>::INPUTS,)* }
            }

            /// See [`Source::READS_VECTORS`].
            pub fn reads_vectors(self) -> bool {
                match self { $(Self::$variant => <$source>::READS_VECTORS,)* }
            }

            /// See [`Source::FOLLOWS`].
            pub fn follows(self) -> bool {
                match self { $(Self::$variant => <$source>::FOLLOWS,)* }
            }

            /// See [`Source::MEASURES`].
            pub fn measures(self) -> &'static [Measure] {
                match self { $(Self::$variant => <$source>::MEASURES,)* }
            }

            /// See [`Source::copies`].
            pub fn copies(self, items: &Items) -> usize {
                match self { $(Self::$variant => <$source>::copies(items),)* }
            }

            /// See [`Source::fit`].
            pub fn fit(self, training: &Training) -> Result<Fitted> {
                match self { $(Self::$variant => <$source>::fit(training).map(Fitted::$variant),)* }
            }
        }

        impl Fitted {
            /// Which source it is.
            pub fn kind(&self) -> SourceKind {
                match self { $(Self::$variant(_) => SourceKind::$variant,)* }
            }

            /// See [`Source::fits`].
            pub fn fits(&self, labels: usize) -> bool {
                match self { $(Self::$variant(source) => source.fits(labels),)* }
            }

            /// See [`Source::scorer`].
            pub fn scorer(&self) -> Box<dyn Scorer + '_> {
                match self { $(Self::$variant(source) => source.scorer(),)* }
            }
        }
    };
}

sources! {
    Scores "scores" scores::Outside,
    Graph "graph" graph::Profiles,
    Tree "tree" tree::Forest,
    Neighbours "neighbours" neighbours::Neighbours,
    Names "names" names::NameIndex,
    Substitution "substitution" substitution::Substitution,
}
