//! What a model knows of its inputs.

use super::embedder::Embedder;
use super::graph_words::GraphWords;
use super::vectoriser::Vectoriser;
use crate::encoder::Encoder;
use crate::items::{Graph, Items};
use crate::sparse::{Entry, rank};
use crate::store::{HashedNames, Strings};
use crate::{Error, Input, Message, Result, Watch, message};
use serde::{Deserialize, Serialize};

/// The most queries that are kept by name, to show what one looks like.
const NAMED_QUERIES: usize = 10;
/// A query that leads to this many examples is unlikely to be anyone's secret.
const MANY_EXAMPLES: u32 = 20;

/// What the sources will read.
pub struct Needs {
    /// The inputs.
    pub inputs: Vec<Input>,
    /// Whether they read vectors.
    pub vectors: bool,
    /// Whether they learn something of queries that lead to no example.
    pub all_queries: bool,
    /// The words in the graph that go into vectors.
    pub graph_words: GraphWords,
    /// What makes embeddings, if they read those.
    pub embedder: Option<Embedder>,
}

/// The ids and weights of words, queries and features. It is fitted without the examples' labels,
/// so all folds share it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Featuriser {
    /// The inputs that were learned from.
    pub inputs: Vec<Input>,
    /// The queries that something was learned of: the first of the training graph.
    pub queries: HashedNames,
    /// A few of those that many examples share, commonest first.
    pub common_queries: Vec<String>,
    /// What makes vectors, if a source reads them.
    pub vectoriser: Option<Vectoriser>,
    /// What makes embeddings, if a source reads them.
    pub embedder: Option<Embedder>,
    /// The number of files of outside scores.
    pub score_files: usize,
    /// The training graph's queries, while they are in memory: its ids need no looking up.
    #[serde(skip)]
    pub(super) training_queries: Option<Strings>,
}

fn common_queries(graph: &Graph, counts: &[u32]) -> Vec<String> {
    let shared = counts.iter().zip(0..).filter(|&(&count, _)| count >= MANY_EXAMPLES);
    let mut queries: Vec<Entry> = shared.map(|(&count, query)| Entry::new(query, count as f32)).collect();
    rank(&mut queries, NAMED_QUERIES);
    queries.iter().map(|query| graph.queries.get(query.index()).into()).collect()
}

impl Featuriser {
    /// Learns from the first `examples` of `items`.
    pub fn fit(items: &Items, examples: usize, needs: Needs, watch: &dyn Watch) -> Result<Self> {
        let graph = items.graph.as_ref().filter(|_| needs.inputs.contains(&Input::Graph) || needs.vectors);
        let mut query_counts =
            graph.map(|graph| graph.edges.column_counts(0..examples as u32)).unwrap_or_default();
        if !needs.all_queries {
            query_counts
                .truncate(query_counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
        }
        let training_queries = graph.map(|graph| graph.queries.clone());
        Ok(Self {
            inputs: needs.inputs,
            queries: HashedNames::new(&training_queries.clone().unwrap_or_default(), query_counts.len()),
            common_queries: graph.map(|graph| common_queries(graph, &query_counts)).unwrap_or_default(),
            vectoriser: needs
                .vectors
                .then(|| Vectoriser::fit(items, examples, &query_counts, needs.graph_words, watch))
                .transpose()?,
            embedder: needs.embedder,
            score_files: items.scores.len(),
            training_queries,
        })
    }

    /// Whether a value read from a file names only queries that it has.
    pub fn is_valid(&self) -> bool {
        self.vectoriser.as_ref().is_none_or(|vectoriser| vectoriser.queries().len() == self.queries.len())
            && self.embedder.as_ref().is_none_or(Embedder::is_valid)
    }

    /// What encodes texts, if anything does.
    pub fn encoder(&self) -> Option<&Encoder> {
        self.embedder.as_ref()?.encoder.as_ref()
    }

    /// Checks that `items` have inputs like those in training.
    pub fn check(&self, items: &Items) -> Result<()> {
        if !self.inputs.iter().any(|&input| items.has(input)) && !items.is_empty() {
            let inputs = Message::inputs(&self.inputs, "and");
            return Err(Error::Settings(message![
                "the model was trained on ",
                inputs,
                "; give one of those"
            ]));
        }
        if items.has(Input::Scores) && items.scores.len() != self.score_files {
            return Err(Error::Settings(message![
                format!("the model was trained on {} files of ", self.score_files),
                Input::Scores,
                "; give as many, in the same order, or none"
            ]));
        }
        self.embedder.as_ref().map_or(Ok(()), |embedder| embedder.check(items))
    }
}
