//! A label tree of linear classifiers, after Prabhu and others, "Parabel" (WWW 2018).
//!
//! Labels with similar examples are clustered into a balanced tree. Each node has a classifier for
//! each child, trained on the examples that reach the node, and beam search finds an item's labels.
//! Labels that have exactly the same examples form one *class* and share a classifier.
//!
//! Memory while training: the examples' vectors, a cut-down centroid for each class, and for each
//! thread one node's rows with 64 bytes for each feature that they share. The tree itself takes two
//! bytes a weight and two more for each feature of each node.

mod classes;
mod cluster;
mod compact;
mod grow;
mod packed;
mod scorer;
mod search;
mod solver;

use super::{Measure, Scorer, Source, Training};
use crate::items::Items;
use crate::sparse::Matrix;
use crate::{Input, Result};
use classes::Classes;
use search::Tree;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// One or more label trees, whose scores are averaged.
#[derive(Serialize, Deserialize)]
pub struct Forest {
    trees: Vec<Tree>,
    /// The labels of each class.
    members: Matrix,
    /// For each tree, each label's place in its order of classes. Only evidence needs it.
    #[serde(skip)]
    places: OnceLock<Vec<Vec<u32>>>,
}

impl Source for Forest {
    const INPUTS: &[Input] = &[Input::Texts, Input::Graph, Input::Features];
    const READS_VECTORS: bool = true;

    const MEASURES: &[Measure] = &[
        Measure::linear("in the beam"),
        Measure::linear("margin + 1"),
        Measure::log("path", 1e-3),
        Measure::log("score", 1e-4),
    ];

    fn copies(items: &Items) -> usize {
        usize::from(items.has_own_input())
    }

    fn fit(training: &Training) -> Result<Self> {
        let classes = Classes::find(training.truth, training.examples);
        let count = training.settings.trees;
        training.watch.begin("growing the label tree", (classes.len() * (count + 1)) as u64);
        let centroids = cluster::centroids(&classes.examples, training.vectors, training.watch)?;
        let trees = (0..count)
            .map(|tree| grow::tree(training, &classes, &centroids, tree as u64))
            .collect::<Result<_>>()?;
        Ok(Self { trees, members: classes.members, places: OnceLock::new() })
    }

    fn fits(&self, labels: usize) -> bool {
        self.members.width() == labels && self.trees.iter().all(|tree| tree.fits(self.members.height()))
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(scorer::Search::new(self))
    }
}
