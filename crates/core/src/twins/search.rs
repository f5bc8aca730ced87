//! Sorts the examples by each key of their sketches, and compares those that end up side by side.
//!
//! Time is that of a few sorts, however many examples are alike. Memory: 150 bytes an example.

use super::groups::Groups;
use super::sketch::{Likeness, Sketch};
use crate::features::{Binding, Item, Question};
use crate::parallel::pipeline;
use crate::sparse::{Entry, Matrix};
use crate::{Result, Watch};
use rayon::prelude::*;

/// An example is compared with this many on either side that share a key.
const REACH: usize = 3;
/// The twins that are remembered for an example: enough that they are seldom all in one fold.
const REMEMBERED: usize = 4;

const NO_TWIN: u32 = u32::MAX;

/// Two examples that are alike.
struct Pair {
    examples: [u32; 2],
    likeness: Likeness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Keyed {
    key: u32,
    example: u32,
}

/// What one key brings together.
struct Found {
    pairs: Vec<Pair>,
    of_others: Vec<Likeness>,
}

/// The twins among some examples.
pub struct Twins {
    /// For each example, a few of its twins.
    of_examples: Vec<[u32; REMEMBERED]>,
    /// For each example, the first of those that may be copies of it: they have the same inputs, or
    /// similar ones and the same labels.
    pub groups: Vec<u32>,
    /// For each of the other items that were asked about, how like it the likest example is.
    pub of_others: Vec<Likeness>,
}

/// A sketch of the vector of each item in `rows`, or of its queries where no source reads vectors.
fn sketches(binding: &Binding, vectors: &Matrix, rows: &[u32]) -> Vec<Option<Sketch>> {
    let sketch = |item: &mut Item, &row: &u32| {
        if (row as usize) < vectors.height() {
            return Sketch::of(vectors.row(row as usize));
        }
        binding.featurise(Question::about(row), item);
        if binding.featuriser.vectoriser.is_some() {
            // Unknown words have no entry, but they set an item apart as an example's own rare words do.
            let known: f32 = item.vector.iter().map(|feature| feature.value * feature.value).sum();
            item.vector.push(Entry::new(u32::MAX, (1.0 - known).max(0.0).sqrt()));
            return Sketch::of(&item.vector);
        }
        for query in &mut item.queries {
            query.value = query.value.ln_1p();
        }
        Sketch::of(&item.queries)
    };
    rows.par_iter().map_init(Item::default, sketch).collect()
}

fn likeness(a: &Option<Sketch>, b: &Option<Sketch>) -> Likeness {
    a.as_ref().zip(b.as_ref()).map_or(Likeness::Distinct, |(a, b)| a.likeness(b))
}

fn find_by_key(index: usize, examples: &[Option<Sketch>], others: &[Option<Sketch>]) -> Found {
    let keyed =
        |(sketch, example): (&Option<Sketch>, u32)| Some(Keyed { key: sketch.as_ref()?.key(index), example });
    let mut sorted: Vec<Keyed> = examples.iter().zip(0..).filter_map(keyed).collect();
    sorted.sort_unstable_by_key(|keyed| u64::from(keyed.key) << 32 | u64::from(keyed.example));
    let sketch_of = |keyed: &Keyed| &examples[keyed.example as usize];

    let mut pairs = Vec::new();
    for (position, own) in sorted.iter().enumerate() {
        for other in sorted[position + 1..].iter().take(REACH).take_while(|other| other.key == own.key) {
            let likeness = likeness(sketch_of(own), sketch_of(other));
            if likeness > Likeness::Distinct {
                pairs.push(Pair { examples: [own.example, other.example], likeness });
            }
        }
    }
    let likest = |sketch: &Option<Sketch>| {
        let key = sketch.as_ref()?.key(index);
        let from_key = &sorted[sorted.partition_point(|keyed| keyed.key < key)..];
        let sharing = from_key.iter().take(2 * REACH).take_while(|keyed| keyed.key == key);
        sharing.map(|keyed| likeness(sketch, sketch_of(keyed))).max()
    };
    Found { pairs, of_others: others.iter().map(|sketch| likest(sketch).unwrap_or_default()).collect() }
}

impl Twins {
    /// Searches the examples, which have this `truth` and these `vectors` if any, for twins of each
    /// other and of the items in `others`. Those change nothing that is found of the examples.
    pub fn find(
        binding: &Binding,
        vectors: &Matrix,
        truth: &Matrix,
        others: &[u32],
        watch: &dyn Watch,
    ) -> Result<Self> {
        watch.begin("finding twins", Sketch::KEYS as u64);
        let examples = sketches(binding, vectors, &truth.all_rows().collect::<Vec<_>>());
        let others = sketches(binding, vectors, others);
        let mut groups = Groups::new(examples.len());
        let mut twins = Self {
            of_examples: vec![[NO_TWIN; REMEMBERED]; examples.len()],
            groups: Vec::new(),
            of_others: vec![Likeness::Distinct; others.len()],
        };
        let search = |index| watch.advance(1).map(|()| find_by_key(index, &examples, &others));
        pipeline((0..Sketch::KEYS).map(Ok), search, |found| {
            for Pair { examples: [a, b], likeness } in found.pairs {
                if likeness.is_twin() {
                    twins.remember(a, b);
                    twins.remember(b, a);
                }
                if likeness == Likeness::Same || truth.row(a as usize) == truth.row(b as usize) {
                    groups.join(a, b);
                }
            }
            for (likest, likeness) in twins.of_others.iter_mut().zip(found.of_others) {
                *likest = likeness.max(*likest);
            }
            Ok(())
        })?;
        twins.groups = groups.into_ids();
        Ok(twins)
    }

    /// As if none of so many examples had a twin.
    pub fn none(examples: usize) -> Self {
        Self {
            of_examples: vec![[NO_TWIN; REMEMBERED]; examples],
            groups: (0..examples as u32).collect(),
            of_others: Vec::new(),
        }
    }

    fn remember(&mut self, example: u32, twin: u32) {
        if let Some(slot) =
            self.of_examples[example as usize].iter_mut().find(|known| [twin, NO_TWIN].contains(known))
        {
            *slot = twin;
        }
    }

    /// Whether an example has a twin that `counts` accepts.
    pub fn has_twin(&self, example: u32, counts: impl Fn(u32) -> bool) -> bool {
        self.of_examples[example as usize].iter().any(|&twin| twin != NO_TWIN && counts(twin))
    }
}
