//! Vocabularies, joined to some labels so that replacements and parents are followed.

use super::{READER, Sample};
use crate::Format;
use crate::items::ItemFiles;

fn is_joined(format: Format, text: &str, edits: &[u8]) -> bool {
    let labels = Sample::new(Format::Tsv, "item\tlabel\n1\te:a\n2\te:b\n2\te:old\n", &[]);
    let vocabulary = Sample::new(format, text, edits);
    let files = ItemFiles {
        labels: Some(&labels.location),
        labels_suffice: true,
        names: Some(&vocabulary.location),
        parents: format.is_skos().then_some(&vocabulary.location),
        ..ItemFiles::default()
    };
    files.read(READER).is_ok()
}

/// SKOS as Turtle and as N-Triples.
pub fn turtle(edits: &[u8]) -> bool {
    let turtle = r#"@prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix d: <http://purl.org/dc/terms/> . @prefix o: <http://www.w3.org/2002/07/owl#> .
<e:a> a s:Concept; s:prefLabel "tea"@en, "tee"@fi; s:altLabel "chai"; s:notation "1.2"; s:broader <e:b> .
<e:b> a s:Concept; s:prefLabel "drink"@en-GB; s:hiddenLabel "drnk"; s:narrower <e:c>; s:related <e:a>, [] .
<e:c> a s:Concept; o:deprecated true; d:isReplacedBy <e:a>; d:replaces <e:old> .
<e:old> o:deprecated true; s:inScheme <e:s> . <e:s> a s:ConceptScheme; s:prefLabel "all" .
"#;
    let triples = r#"<e:a> <http://www.w3.org/2004/02/skos/core#prefLabel> "téa"@en .
<e:b> <http://www.w3.org/2004/02/skos/core#prefLabel> "drink" .
<e:a> <http://www.w3.org/2004/02/skos/core#broader> <e:b> .
"#;
    is_joined(Format::Turtle, turtle, edits) & is_joined(Format::NTriples, triples, edits)
}

/// SKOS as RDF/XML.
pub fn rdf_xml(edits: &[u8]) -> bool {
    let text = r#"<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE r:RDF [<!ENTITY e "e:">]>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept r:about="&e;a"><prefLabel xml:lang="en">tea &amp; cake</prefLabel><broader r:resource="e:b"/></Concept>
<Concept r:about="e:b"><prefLabel>drink</prefLabel><narrower><Concept r:about="e:c"/></narrower></Concept>
</r:RDF>"#;
    is_joined(Format::RdfXml, text, edits)
}

/// Annif's two forms, and a table of names.
pub fn annif(edits: &[u8]) -> bool {
    let samples = [
        (Format::AnnifTsv, "<e:a>\ttea\t1.2\n<e:b>\tdrink\n<e:old>\t\n"),
        (
            Format::AnnifCsv,
            "uri,notation,label_en,label_fi\ne:a,1.2,\"tea, green\",tee\ne:b,,drink,\ne:old,,,\n",
        ),
        (Format::Tsv, "label\tname\tlanguage\ne:a\ttea\ten_GB\ne:a\tchai\ten_GB\ne:b\t\t\n"),
    ];
    samples.map(|(format, text)| is_joined(format, text, edits)) == [true; 3]
}
