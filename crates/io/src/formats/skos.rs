//! What the triples of a SKOS file say of its concepts.

use super::rdf::for_each_triple;
use crate::batch::{Batch, clean_name};
use crate::concepts::{Concepts, Link, Relation};
use crate::error::Result;
use crate::location::Location;
use crate::table::Table;
use labelprune_core::Watch;
use labelprune_core::labels::{LabelName, NameKind, NamesBuilder};
use oxrdf::{Literal, NamedOrBlankNode, Term, Triple};

const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";
const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
const RDFS_LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
const DEPRECATED: &str = "http://www.w3.org/2002/07/owl#deprecated";
const REPLACED_BY: &str = "http://purl.org/dc/terms/isReplacedBy";
const REPLACES: &str = "http://purl.org/dc/terms/replaces";
/// The triples between two looks at whether to stop.
const TRIPLES_A_LOOK: u64 = 1 << 14;

/// The signs that a resource is a concept, or is none.
#[derive(Clone, Copy, Default)]
struct Signs {
    is_typed_concept: bool,
    /// It is a scheme or a collection.
    is_grouping: bool,
    has_preferred_name: bool,
    /// It is in a scheme, or has a replacement.
    has_place: bool,
}

#[derive(Default)]
struct Reading {
    concepts: Concepts,
    signs: Vec<Signs>,
    /// Each `rdfs:label`, which counts only where there is no `skos:prefLabel`.
    plain_names: NamesBuilder,
}

impl Reading {
    fn id(&mut self, uri: &str) -> Result<u32, String> {
        let id = self.concepts.id(&clean_name(uri)?)?;
        self.signs.resize(self.concepts.len(), Signs::default());
        Ok(id)
    }

    fn signs_of(&mut self, uri: &str) -> Result<&mut Signs, String> {
        let id = self.id(uri)?;
        Ok(&mut self.signs[id as usize])
    }

    fn link(&mut self, relation: Relation, from: &str, to: &str) -> Result<(), String> {
        let link = Link { relation, from: self.id(from)?, to: self.id(to)? };
        self.signs[link.from as usize].has_place |= relation == Relation::ReplacedBy;
        self.concepts.links.push(link);
        Ok(())
    }

    fn add_relation(&mut self, subject: &str, predicate: &str, object: &str) -> Result<(), String> {
        match (predicate.strip_prefix(SKOS), predicate) {
            (Some("broader"), _) => self.link(Relation::Broader, subject, object)?,
            (Some("narrower"), _) => self.link(Relation::Broader, object, subject)?,
            (Some("related"), _) => self.link(Relation::Related, subject, object)?,
            (Some("inScheme"), _) => self.signs_of(subject)?.has_place = true,
            (_, REPLACED_BY) => self.link(Relation::ReplacedBy, subject, object)?,
            (_, REPLACES) => self.link(Relation::ReplacedBy, object, subject)?,
            (_, TYPE) => match object.strip_prefix(SKOS) {
                Some("Concept") => self.signs_of(subject)?.is_typed_concept = true,
                Some("ConceptScheme" | "Collection" | "OrderedCollection") => {
                    self.signs_of(subject)?.is_grouping = true
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn add_value(&mut self, subject: &str, predicate: &str, value: &Literal) -> Result<(), String> {
        let kind = match (predicate.strip_prefix(SKOS), predicate) {
            (Some("prefLabel"), _) | (_, RDFS_LABEL) => NameKind::Preferred,
            (Some("altLabel"), _) => NameKind::Alternate,
            (Some("hiddenLabel"), _) => NameKind::Hidden,
            (Some("notation"), _) => NameKind::Notation,
            (_, DEPRECATED) if matches!(value.value().trim(), "true" | "1") => {
                let id = self.id(subject)?;
                self.concepts.standings[id as usize].is_deprecated = true;
                return Ok(());
            }
            _ => return Ok(()),
        };
        // A literal may run over lines, which a name in a table cannot.
        let one_line = value.value().split_whitespace().collect::<Vec<_>>().join(" ");
        let text = &clean_name(&one_line)?;
        if text.is_empty() {
            return Ok(());
        }
        let language = value.language().filter(|_| kind != NameKind::Notation).unwrap_or("");
        let name = LabelName { label: self.id(subject)?, kind, language, text };
        if predicate == RDFS_LABEL {
            self.plain_names.push(name);
            return Ok(());
        }
        self.signs[name.label as usize].has_preferred_name |= kind == NameKind::Preferred;
        self.concepts.add_name(name)
    }

    /// A blank node has no key, so it is no label.
    fn add(&mut self, Triple { subject, predicate, object }: &Triple) -> Result<(), String> {
        let NamedOrBlankNode::NamedNode(subject) = subject else { return Ok(()) };
        match object {
            Term::NamedNode(object) => {
                self.add_relation(subject.as_str(), predicate.as_str(), object.as_str())
            }
            Term::Literal(value) => self.add_value(subject.as_str(), predicate.as_str(), value),
            Term::BlankNode(_) => Ok(()),
        }
    }

    /// Some vocabularies take the type `skos:Concept` from a concept that they retire, and some give it to none.
    fn finish(mut self) -> Result<Concepts, String> {
        let gives_types = self.signs.iter().any(|signs| signs.is_typed_concept);
        for (standing, signs) in self.concepts.standings.iter_mut().zip(&self.signs) {
            let was_concept = standing.is_deprecated && (signs.has_place || signs.has_preferred_name);
            let seems_concept = !gives_types && signs.has_preferred_name;
            standing.is_listed =
                !signs.is_grouping && (signs.is_typed_concept || was_concept || seems_concept);
        }
        if !self.concepts.standings.iter().any(|standing| standing.is_listed) {
            return Err("it has no concepts: nothing in it is a skos:Concept or has a skos:prefLabel".into());
        }
        for name in self.plain_names.iter().filter(|name| !self.signs[name.label as usize].has_preferred_name)
        {
            self.concepts.add_name(name)?;
        }
        Ok(self.concepts)
    }
}

/// Reads a vocabulary.
pub(crate) fn read(location: &Location, watch: &dyn Watch) -> Result<Concepts> {
    watch.begin(&format!("reading {location}"), 0);
    let mut reading = Reading::default();
    let mut triples = 0;
    for_each_triple(location, |triple| {
        triples += 1;
        if triples % TRIPLES_A_LOOK == 0 {
            watch.advance(0)?;
        }
        reading.add(&triple).map_err(|problem| location.problem(problem))
    })?;
    reading.finish().map_err(|problem| location.problem(problem))
}

/// Reads each concept's broader ones, as a table of parents.
pub(crate) fn parents(location: &Location, watch: &dyn Watch) -> Result<Batch> {
    let concepts = read(location, watch)?;
    let mut batch = Batch::new(Table::Parents);
    for link in concepts.links_of(Relation::Broader) {
        batch
            .push(concepts.key(link.from), concepts.key(link.to), None)
            .map_err(|problem| location.problem(problem))?;
    }
    Ok(batch)
}
