//! The one thing that speaks most for a finding.

use super::companions::Companions;
use crate::features::Item;
use crate::model::held_out::Asker;
use crate::sources::{Ground, Inquiry, Pooled, Reason};
use crate::sparse::Matrix;
use std::collections::HashMap;

/// Two labels seldom go together if under this share of one's examples have the other, and of the other's the one.
const SELDOM: f32 = 0.05;
/// Fewer examples of a label say nothing of what it seldom goes with.
const ENOUGH_EXAMPLES: u32 = 10;

/// Why a label seems to be missing, or wrong.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Grounds {
    /// Other examples have it beside this known label.
    GoesWith(u32),
    /// This similar example has it.
    Like(String),
    /// The item has this word of its name.
    Word(String),
    /// Examples seldom have it beside this known label.
    SeldomWith(u32),
    /// This similar example lacks it.
    Unlike(String),
    /// No one thing stands out.
    #[default]
    Overall,
}

/// Asks again about the examples that have findings.
pub(super) struct GroundsAsker<'a> {
    pub truth: &'a Matrix,
    pub companions: &'a Companions<'a>,
    pub depth: usize,
    /// The labels of each one's findings, of both kinds.
    pub labels: &'a HashMap<u32, Vec<u32>>,
}

fn reasons(pooled: &Pooled, item: &Item, label: u32) -> Vec<Reason> {
    pooled.proposals.iter().flat_map(|proposal| proposal.findings.reasons(item, label)).collect()
}

fn example_of(reason: &Reason) -> Option<&String> {
    if let Ground::Example { name, .. } = &reason.ground { Some(name) } else { None }
}

impl GroundsAsker<'_> {
    fn for_gap(&self, known: &[u32], label: u32, reasons: Vec<Reason>) -> Grounds {
        let by_label =
            known.iter().map(|&other| (self.companions.rate(other, label), Grounds::GoesWith(other)));
        let by_input = reasons.into_iter().filter_map(|Reason { ground, weight }| match ground {
            Ground::Example { name, .. } => Some((weight, Grounds::Like(name))),
            Ground::Word(word) => Some((weight, Grounds::Word(word))),
            _ => None,
        });
        let best =
            by_label.chain(by_input).filter(|(weight, _)| *weight > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, grounds)| grounds).unwrap_or_default()
    }

    /// `similar` are reasons that name similar examples, and `for_it` those that speak for the label.
    fn for_doubt(&self, known: &[u32], label: u32, similar: &[Reason], for_it: &[Reason]) -> Grounds {
        let examples = |other: &u32| self.companions.counts[*other as usize];
        let is_seldom = |&other: &u32| {
            self.companions.rate(other, label).max(self.companions.rate(label, other)) < SELDOM
        };
        let witnesses =
            known.iter().copied().filter(|other| *other != label && examples(other) >= ENOUGH_EXAMPLES);
        let lacks_it = |reason: &&Reason| {
            example_of(reason).is_some_and(|name| !for_it.iter().any(|own| example_of(own) == Some(name)))
        };
        let nearest = || {
            similar.iter().filter(lacks_it).max_by(|a, b| a.weight.total_cmp(&b.weight)).and_then(example_of)
        };
        let by_label = witnesses.filter(is_seldom).min_by_key(examples).map(Grounds::SeldomWith);
        by_label.or_else(|| nearest().cloned().map(Grounds::Unlike)).unwrap_or_default()
    }
}

impl Asker for GroundsAsker<'_> {
    type Answer = Vec<Grounds>;

    fn answer(&self, mut inquiry: Inquiry) -> Vec<Grounds> {
        let row = inquiry.question.row;
        let item = inquiry.item;
        let known: Vec<u32> = self.truth.row(row as usize).iter().map(|label| label.id).collect();
        let labels = &self.labels[&row];
        let pooled = inquiry.pool(self.depth, labels);
        let grounds = |&label: &u32| {
            let for_it = reasons(&pooled, item, label);
            if !known.contains(&label) {
                return self.for_gap(&known, label, for_it);
            }
            let strongest = pooled.pool.candidates().iter().max_by(|a, b| a.value.total_cmp(&b.value));
            let similar = strongest.map(|strongest| reasons(&pooled, item, strongest.id)).unwrap_or_default();
            self.for_doubt(&known, label, &similar, &for_it)
        };
        labels.iter().map(grounds).collect()
    }
}
