//! The list of all sources.

use super::source::{Material, Scorer, Source, Training};
use super::{graph, meaning, names, neighbours, relatives, scores, substitution, tree};
use crate::evidence::{Measure, Measures};
use crate::{Input, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Up to this many examples the sources are fitted side by side, so that one's serial steps leave no thread
/// idle. With more, their peaks of memory would add up.
const FEW_EXAMPLES: usize = 30_000;

/// Fits every copy of each of `kinds`.
pub fn fit_all(kinds: &[SourceKind], training: &Training) -> Result<Vec<Fitted>> {
    let copies_of = |&kind: &SourceKind| (0..kind.copies(&training.material())).map(move |copy| (kind, copy));
    let copies: Vec<(SourceKind, usize)> = kinds.iter().flat_map(copies_of).collect();
    let fit = |&(kind, copy): &(SourceKind, usize)| kind.fit(&Training { copy, ..*training });
    if training.examples.len() <= FEW_EXAMPLES {
        copies.par_iter().with_max_len(1).map(fit).collect()
    } else {
        copies.iter().map(fit).collect()
    }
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
        #[allow(clippy::large_enum_variant, reason = "a model has only a handful")]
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

            /// See [`Source::ALSO_NEEDS`].
            pub fn also_needs(self) -> &'static str {
                match self { $(Self::$variant => <$source>::ALSO_NEEDS,)* }
            }

            /// See [`Source::READS_VECTORS`].
            pub fn reads_vectors(self) -> bool {
                match self { $(Self::$variant => <$source>::READS_VECTORS,)* }
            }

            /// See [`Source::FOLLOWS`].
            pub fn follows(self) -> bool {
                match self { $(Self::$variant => <$source>::FOLLOWS,)* }
            }

            /// See [`Source::Measures`].
            pub fn measures(self) -> &'static [Measure] {
                match self { $(Self::$variant => <<$source as Source>::Measures as Measures>::ALL,)* }
            }

            /// See [`Source::GLANCES`].
            pub fn glances(self) -> &'static [Measure] {
                match self { $(Self::$variant => <$source>::GLANCES,)* }
            }

            /// See [`Source::copies`].
            pub fn copies(self, material: &Material) -> usize {
                match self { $(Self::$variant => <$source>::copies(material),)* }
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

            /// See [`Source::is_valid`].
            pub fn is_valid(&self, labels: usize) -> bool {
                match self { $(Self::$variant(source) => source.is_valid(labels),)* }
            }

            /// See [`Source::strength`].
            #[inline]
            pub fn strength(&self, score: f32) -> f32 {
                match self { $(Self::$variant(source) => source.strength(score),)* }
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
    Names "names" names::NameMatching,
    Meaning "meaning" meaning::Meaning,
    Substitution "substitution" substitution::Substitution,
    Relatives "relatives" relatives::Relatives,
}
