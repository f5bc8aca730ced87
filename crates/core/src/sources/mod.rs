//! Sources propose candidate labels for an item. They never see each other.
//!
//! To add one, implement [`Source`] in a new file and name it in the list at the end of this one.

pub mod graph;
pub mod tree;

use crate::features::Item;
use crate::items::Items;
use crate::sparse::{Entry, Matrix};
use crate::{Result, Watch};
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
    /// The vectors of all examples, if a source reads them.
    pub vectors: &'a Matrix,
    /// The examples to learn from, in rising order.
    pub examples: &'a [u32],
    /// The only items that the source will be asked about, if those are known.
    pub asked: Option<&'a [u32]>,
    /// The settings.
    pub settings: &'a SourceSettings,
    /// Fixes every random choice.
    pub seed: u64,
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

/// A way to propose labels.
pub trait Source: Sized {
    /// The flags of which it needs one, for messages.
    const NEEDS: &str;
    /// Whether it reads the items' vectors, which are not made otherwise.
    const READS_VECTORS: bool = false;

    /// Whether the items have the input that it needs.
    fn allowed(items: &Items) -> bool;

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

            /// See [`Source::NEEDS`].
            pub fn needs(self) -> &'static str {
                match self { $(Self::$variant => <$source>::NEEDS,)* }
            }

            /// See [`Source::READS_VECTORS`].
            pub fn reads_vectors(self) -> bool {
                match self { $(Self::$variant => <$source>::READS_VECTORS,)* }
            }

            /// See [`Source::allowed`].
            pub fn allowed(self, items: &Items) -> bool {
                match self { $(Self::$variant => <$source>::allowed(items),)* }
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
    Graph "graph" graph::Profiles,
    Tree "tree" tree::Forest,
}
