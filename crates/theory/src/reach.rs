//! Counts the true and false positives of the paper's propagation without storing its pairs.
//!
//! There, a label goes to every item within reach, which after two rounds can be nearly all of
//! them. Here 128 labels travel together as the bits of one word.
//!
//! Memory: 16 bytes for each item and each query, on each thread.

use labelprune_core::metrics::Counts;
use labelprune_core::parallel::{Spares, pipeline};
use labelprune_core::sparse::{Entry, Matrix};
use labelprune_core::{Result, Watch};

const LANES: usize = u128::BITS as usize;

/// What an item is to the experiment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Its labels travel, and it receives none.
    Seed,
    /// It receives labels, and they are counted in this group.
    Judged(usize),
    /// It only passes labels on.
    Unlabelled,
}

/// The labels that have reached each node of one side of the graph.
struct Side {
    labels: Vec<u128>,
    reached: Vec<u32>,
}

impl Side {
    fn new(nodes: usize) -> Self {
        Self { labels: vec![0; nodes], reached: Vec::new() }
    }

    #[inline]
    fn give(&mut self, node: u32, labels: u128) {
        if self.labels[node as usize] == 0 {
            self.reached.push(node);
        }
        self.labels[node as usize] |= labels;
    }

    fn pass_on(&mut self, edges: &Matrix, other: &mut Side) {
        // Rows that are read in order come from memory far faster.
        self.reached.sort_unstable();
        for &node in &self.reached {
            let labels = self.labels[node as usize];
            for edge in edges.row(node as usize) {
                other.give(edge.id, labels);
            }
        }
    }

    fn clear(&mut self) {
        for node in self.reached.drain(..) {
            self.labels[node as usize] = 0;
        }
    }
}

/// A counter for each lane. Word n holds bit n of all of them, so adding takes two steps on average.
#[derive(Clone, Copy, Default)]
struct Counters([u128; 32]);

impl Counters {
    fn add(&mut self, mut carry: u128) {
        for word in &mut self.0 {
            (*word, carry) = (*word ^ carry, *word & carry);
            if carry == 0 {
                break;
            }
        }
    }

    fn get(&self, lane: usize) -> u32 {
        self.0.iter().zip(0..).map(|(word, bit)| ((word >> lane & 1) as u32) << bit).sum()
    }
}

/// Each label's counts in the two judged groups, after one round and after two.
pub(crate) fn count(
    edges: &Matrix,
    truth: &Matrix,
    roles: &[Role],
    watch: &dyn Watch,
) -> Result<[[Vec<Counts>; 2]; 2]> {
    let by_query = edges.transpose_rows(edges.all_rows().filter(|&item| roles[item as usize] != Role::Seed));
    let by_label = truth.transpose_rows(truth.all_rows());
    let pool = Spares::default();
    let spread = |(items, queries): &mut (Side, Side), first: usize| {
        let lanes = || (first..truth.width().min(first + LANES)).map(|label| by_label.row(label)).enumerate();
        for (lane, examples) in lanes() {
            for item in examples.iter().filter(|item| roles[item.index()] == Role::Seed) {
                items.give(item.id, 1 << lane);
            }
        }
        let rounds = [(); 2].map(|()| {
            items.pass_on(edges, queries);
            queries.pass_on(&by_query, items);
            let mut reached = [Counters::default(); 2];
            for &item in &items.reached {
                if let Role::Judged(group) = roles[item as usize] {
                    reached[group].add(items.labels[item as usize]);
                }
            }
            [0, 1].map(|group| {
                let counts = |(lane, examples): (usize, &[Entry])| {
                    let is_hit = |item: &&Entry| {
                        roles[item.index()] == Role::Judged(group)
                            && items.labels[item.index()] >> lane & 1 == 1
                    };
                    let tp = examples.iter().filter(is_hit).count() as u32;
                    Counts { tp, fp: reached[group].get(lane) - tp }
                };
                lanes().map(counts).collect::<Vec<_>>()
            })
        });
        items.clear();
        queries.clear();
        rounds
    };
    watch.begin("spreading labels", truth.width().div_ceil(LANES) as u64);
    let mut all: [[Vec<Counts>; 2]; 2] = Default::default();
    let sides = || (Side::new(roles.len()), Side::new(edges.width()));
    pipeline(
        (0..truth.width()).step_by(LANES).map(Ok),
        |first| watch.advance(1).map(|()| pool.with(sides, |sides| spread(sides, first))),
        |part| {
            for (all, part) in all.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
                all.extend(part);
            }
            Ok(())
        },
    )?;
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::BTreeSet;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 128,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn counts_equal_those_of_plain_sets(
            items in prop::collection::vec((0usize..4, prop::collection::btree_set(0u32..8, 0..3), prop::collection::btree_set(124u32..132, 0..3)), 1..25),
        ) {
            let roles: Vec<_> = items.iter().map(|item| [Role::Seed, Role::Judged(0), Role::Judged(1), Role::Unlabelled][item.0]).collect();
            let edges = Matrix::from_fn((items.len(), 8), |item, row| row.extend(items[item].1.iter().map(|&id| Entry::new(id, 1.0))));
            let truth = Matrix::from_fn((items.len(), 132), |item, row| row.extend(items[item].2.iter().map(|&id| Entry::new(id, 1.0))));
            let mut held: Vec<BTreeSet<u32>> = items.iter().map(|item| if item.0 == 0 { item.2.clone() } else { BTreeSet::new() }).collect();
            for round in count(&edges, &truth, &roles, &labelprune_core::Unwatched).unwrap() {
                let near = |own: &BTreeSet<u32>| items.iter().zip(&held).filter(|(other, _)| !other.1.is_disjoint(own)).flat_map(|(_, labels)| labels.clone()).collect();
                held = items.iter().map(|item| if item.0 == 0 { item.2.clone() } else { near(&item.1) }).collect();
                for (group, label) in (0..2).flat_map(|group| (124..132).map(move |label| (group, label))) {
                    let plain = |is_true| items.iter().zip(&held).filter(|(item, held)| item.0 == group + 1 && held.contains(&label) && item.2.contains(&label) == is_true).count() as u32;
                    prop_assert_eq!(round[group][label as usize], Counts { tp: plain(true), fp: plain(false) });
                }
            }
        }
    }
}
