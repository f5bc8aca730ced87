//! What the sources said of a label, as a few plain sentences.

use super::explain::{Cause, CauseKind, Opinion};
use crate::features::Zone;
use crate::sources::SourceKind;

/// The most sentences about a label.
const SENTENCES: usize = 4;
/// The most words, queries, examples or labels in a sentence.
const MENTIONS: usize = 3;
/// A cause with less than this share of the weight of its source's best is left out, as "of" and "the" mostly are.
const NOTABLE_SHARE: f32 = 0.3;
/// Centred embeddings of unrelated texts seldom have a cosine above this.
const CLOSE_MEANING: f32 = 0.25;

/// What a sentence is about.
#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Words(Zone),
    /// Queries that lead to examples with the label.
    SharedQueries,
    /// Queries that a classifier weighs for it, which need not lead to any.
    WeighedQueries,
    Examples,
    Features,
    Companions,
    Relatives,
    Meaning,
    OutsideScores,
}

struct Sentence {
    topic: Topic,
    mentions: Vec<String>,
}

fn topic(opinion: &Opinion, cause: &Cause) -> Option<Topic> {
    Some(match (cause.kind, opinion.source) {
        (CauseKind::Word, _) => Topic::Words(cause.zone?),
        (CauseKind::Query, SourceKind::Graph) => Topic::SharedQueries,
        (CauseKind::Query, _) => Topic::WeighedQueries,
        (CauseKind::Example, _) => Topic::Examples,
        (CauseKind::Feature, _) => Topic::Features,
        (CauseKind::Label, SourceKind::Relatives) => Topic::Relatives,
        (CauseKind::Label, _) => Topic::Companions,
        (CauseKind::Name, _) if cause.weight >= CLOSE_MEANING => Topic::Meaning,
        (CauseKind::Name, _) => return None,
    })
}

impl Sentence {
    /// `has_fields` tells that the queries are the values of a table's fields.
    fn worded(&self, has_fields: bool) -> String {
        let quoted: Vec<String> = self.mentions.iter().map(|mention| format!("“{mention}”")).collect();
        let list = quoted.join(", ");
        let by_number = |one, several| if self.mentions.len() == 1 { one } else { several };
        let words = by_number("word", "words");
        let (query, queries) = if has_fields { ("value", "values") } else { ("query", "queries") };
        match self.topic {
            Topic::Words(Zone::Text) => format!("Its text has the {words} {list}."),
            Topic::Words(Zone::Name) => format!("Its name has the {words} {list}."),
            Topic::Words(Zone::Queries) => format!("Its {queries} have the {words} {list}."),
            Topic::SharedQueries => {
                let lead = by_number("leads", "lead");
                format!("Its {} {list} {lead} to examples with this label.", by_number(query, queries))
            }
            Topic::WeighedQueries => {
                format!(
                    "Its {} {list} {} for this label.",
                    by_number(query, queries),
                    by_number("speaks", "speak")
                )
            }
            Topic::Examples => {
                format!("{} this label: {list}.", by_number("A similar example has", "Similar examples have"))
            }
            Topic::Features => {
                let features = by_number("feature", "features");
                format!(
                    "Its {features} {} {} for this label.",
                    self.mentions.join(", "),
                    by_number("speaks", "speak")
                )
            }
            Topic::Companions => format!("This label can go with {list}, which the model also considered."),
            Topic::Relatives => {
                format!("The vocabulary relates this label to {list}, which the model also considered.")
            }
            Topic::Meaning => "Its meaning is close to that of the label.".into(),
            Topic::OutsideScores => "An outside classifier suggests this label.".into(),
        }
    }
}

/// The sentences so far, in the order in which their topics came up.
#[derive(Default)]
struct Account(Vec<Sentence>);

impl Account {
    fn mention(&mut self, topic: Topic, mention: &str) {
        let index = self.0.iter().position(|sentence| sentence.topic == topic).unwrap_or_else(|| {
            self.0.push(Sentence { topic, mentions: Vec::new() });
            self.0.len() - 1
        });
        let mentions = &mut self.0[index].mentions;
        if mentions.len() < MENTIONS && !mentions.iter().any(|known| known == mention) {
            mentions.push(mention.into());
        }
    }
}

/// The reasons in some opinions. Sources weigh on scales of their own, so those that put the label
/// highest speak first.
pub(super) fn reasons(opinions: &[Opinion], has_fields: bool) -> Vec<String> {
    let is_shared = |query: &str| {
        let of_graph = opinions.iter().filter(|opinion| opinion.source == SourceKind::Graph);
        of_graph.flat_map(|opinion| &opinion.because).any(|cause| cause.name == query)
    };
    let mut ordered: Vec<&Opinion> = opinions.iter().collect();
    // What follows from other candidates says least about the item.
    let follows = |opinion: &Opinion| opinion.because.iter().any(|cause| cause.kind == CauseKind::Label);
    ordered.sort_by_key(|opinion| (follows(opinion), opinion.place.unwrap_or(usize::MAX)));

    let mut account = Account::default();
    for opinion in ordered {
        if opinion.source == SourceKind::Scores && opinion.place.is_some() {
            account.mention(Topic::OutsideScores, "");
        }
        let least = opinion.because.first().map_or(0.0, |best| best.weight * NOTABLE_SHARE);
        for cause in opinion.because.iter().filter(|cause| cause.weight >= least) {
            let shown = cause.title.as_deref().unwrap_or(&cause.name);
            match topic(opinion, cause) {
                Some(Topic::WeighedQueries) if is_shared(shown) => {
                    account.mention(Topic::SharedQueries, shown)
                }
                Some(topic) => account.mention(topic, shown),
                None => {}
            }
        }
    }
    account.0.iter().take(SENTENCES).map(|sentence| sentence.worded(has_fields)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(kind: CauseKind, name: &str, weight: f32) -> Cause {
        Cause { kind, name: name.into(), title: None, zone: Some(Zone::Text), weight }
    }

    fn opinion(source: SourceKind, place: usize, because: Vec<Cause>) -> Opinion {
        Opinion { source, place: Some(place), score: None, evidence: Default::default(), because }
    }

    #[test]
    fn the_best_place_speaks_first_and_nothing_is_said_twice() {
        let titled = Cause { title: Some("The Haunted House".into()), ..cause(CauseKind::Example, "7", 0.5) };
        let weighed = vec![
            cause(CauseKind::Word, "ghost", 1.0),
            cause(CauseKind::Query, "author:1", 0.9),
            cause(CauseKind::Word, "haunted", 0.8),
            cause(CauseKind::Word, "the", 0.1),
        ];
        let opinions = [
            opinion(SourceKind::Neighbours, 3, vec![titled]),
            opinion(SourceKind::Graph, 4, vec![cause(CauseKind::Query, "author:1", 0.2)]),
            opinion(SourceKind::Tree, 1, weighed),
            opinion(SourceKind::Names, 2, vec![cause(CauseKind::Word, "ghost", 1.0)]),
        ];
        let expected = [
            "Its text has the words “ghost”, “haunted”.",
            "Its query “author:1” leads to examples with this label.",
            "A similar example has this label: “The Haunted House”.",
        ];
        assert_eq!(reasons(&opinions, false), expected);
        assert_eq!(reasons(&opinions, true)[1], "Its value “author:1” leads to examples with this label.");
    }
}
