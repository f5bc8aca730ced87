//! One item as the sources see it.

use crate::sparse::Entry;
use crate::store::prefetch_start;
use crate::text::{Term, Text};

/// Where some of an item's words come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// Its name, if names hold words.
    Name,
    /// Its text.
    Text,
    /// Its heaviest queries, if queries hold words.
    Queries,
}

impl Zone {
    /// All zones, the most telling first.
    pub const ALL: [Self; 3] = [Self::Name, Self::Text, Self::Queries];

    /// A term as it stands in this zone, which vectors keep apart from the same in another. The
    /// masks are arbitrary, and belong to the model format.
    #[inline]
    pub fn own_term(self, term: Term) -> Term {
        match self {
            Self::Text => term,
            Self::Name => term ^ 0x6A09_E667_F3BC_C908,
            Self::Queries => term ^ 0xBB67_AE85_84CA_A73B,
        }
    }
}

/// An item's inputs in the model's ids. It is refilled for one item after another.
#[derive(Default)]
pub struct Item {
    /// Its known queries by id, with their weights.
    pub queries: Vec<Entry>,
    /// The weight of all its edges, those to unknown queries included.
    pub weight: f64,
    /// The number of all its edges.
    pub degree: usize,
    /// Its text.
    pub text: Text,
    /// The words of its name.
    pub name: Text,
    /// The words of its queries.
    pub query_text: Text,
    /// Its vector, of at most unit length, in no particular order.
    pub vector: Vec<Entry>,
    /// Its dense vector, of unit length or zero. It is empty if the model makes none.
    pub embedding: Vec<f32>,
    /// Its outside scores from each file, best first.
    pub scores: Vec<Vec<Entry>>,
}

impl Item {
    /// The words of one zone.
    pub fn zone(&self, zone: Zone) -> &Text {
        match zone {
            Zone::Name => &self.name,
            Zone::Text => &self.text,
            Zone::Queries => &self.query_text,
        }
    }

    /// The words of each zone.
    pub fn zones(&self) -> [&Text; 3] {
        Zone::ALL.map(|zone| self.zone(zone))
    }

    /// Starts to load what the sources read first. A block of long texts does not fit in the cache.
    pub fn prefetch(&self) {
        self.text.words.prefetch();
        prefetch_start(self.text.counts());
        prefetch_start(&self.vector);
    }

    /// A rough count of the values that it holds, to bound the memory of a block.
    pub fn size(&self) -> usize {
        let scores: usize = self.scores.iter().map(Vec::len).sum();
        let bytes: usize = self.zones().iter().map(|text| text.words.bytes()).sum();
        self.queries.len() + bytes + self.vector.len() + self.embedding.len() + scores
    }
}
