//! Which of an item's words and queries a model knows.

use super::saved::Model;
use crate::features::{Binding, Vectoriser, Zone, read_name};
use crate::sources::Fitted;
use crate::text::{Term, Text, WordTerms};
use serde::Serialize;

/// The most unknown words that are listed.
const UNKNOWN_WORDS: usize = 20;

/// What a model makes of an item's inputs.
#[derive(Debug, Serialize)]
pub struct Recognition {
    /// Its text, unless the model cuts no text into words.
    pub text: Option<TextRecognition>,
    /// Its distinct queries.
    pub queries: Vec<QueryRecognition>,
}

/// What a model makes of a text.
#[derive(Debug, Serialize)]
pub struct TextRecognition {
    /// The number of words that were read.
    pub words: usize,
    /// How many of them, or their stems, an example or a label's name has.
    pub known: usize,
    /// The first of the others, each once.
    pub unknown: Vec<String>,
    /// Whether only its opening was read, since it is far longer than the examples' texts.
    pub shortened: bool,
}

/// What a model makes of a query.
#[derive(Debug, Serialize)]
pub struct QueryRecognition {
    /// The query.
    pub query: String,
    /// Whether the model learned something of this very query.
    pub known: bool,
    /// Whether it reads the words of queries, and knows one of these.
    pub has_known_words: bool,
}

/// All that knows words.
struct Lexicon<'a> {
    vectoriser: &'a Vectoriser,
    sources: &'a [Fitted],
}

impl Lexicon<'_> {
    fn knows(&self, zone: Zone, word: WordTerms) -> bool {
        let is_in_a_name = |term: Term| {
            self.sources.iter().any(|source| matches!(source, Fitted::Names(names) if names.knows(term)))
        };
        word.iter().any(|term| self.vectoriser.column(zone, term).is_some() || is_in_a_name(term))
    }

    fn recognise(&self, raw: &str) -> TextRecognition {
        let mut text = Text::default();
        self.vectoriser.tokenisation.read(raw, &mut text);
        let mut known = 0;
        let mut unknown: Vec<String> = Vec::new();
        for (word, terms) in text.terms() {
            if self.knows(Zone::Text, terms) {
                known += 1;
            } else if unknown.len() < UNKNOWN_WORDS && !unknown.iter().any(|listed| listed == word) {
                unknown.push(word.into());
            }
        }
        TextRecognition { words: text.words.len(), known, unknown, shortened: text.is_shortened }
    }

    fn knows_a_word_of(&self, query: &str) -> bool {
        if self.vectoriser.graph_words.queries == 0 {
            return false;
        }
        let mut text = Text::default();
        read_name(self.vectoriser.tokenisation.unlimited(), query, &mut text);
        text.terms().any(|(_, word)| self.knows(Zone::Queries, word))
    }
}

impl Model {
    /// What it knows of the inputs of the item in `row`.
    pub fn recognise(&self, binding: &Binding, row: u32) -> Recognition {
        let sources = &self.predictor.sources;
        let lexicon =
            binding.featuriser.vectoriser.as_ref().map(|vectoriser| Lexicon { vectoriser, sources });
        let mut queries = Vec::new();
        if let Some(graph) = &binding.items.graph {
            for edge in graph.edges.row(row as usize) {
                let query = graph.queries.get(edge.index());
                queries.push(QueryRecognition {
                    query: query.into(),
                    known: binding.query_id(edge.id).is_some(),
                    has_known_words: lexicon.as_ref().is_some_and(|lexicon| lexicon.knows_a_word_of(query)),
                });
            }
        }
        Recognition {
            text: lexicon.map(|lexicon| lexicon.recognise(binding.items.text(row as usize))),
            queries,
        }
    }

    /// Whether an encoder reads its texts, so that a word which no example has still means something.
    pub fn has_encoder(&self) -> bool {
        self.predictor.featuriser.encoder().is_some()
    }
}
