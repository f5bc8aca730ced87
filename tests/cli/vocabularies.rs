//! Vocabularies are read in every format, and labels go by their names.

use crate::sandbox::{Sandbox, compressed, number, rows};
use serde_json::json;

const TURTLE: &str = r#"@base <http://x.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<scheme> a skos:ConceptScheme ; skos:prefLabel "Drinks and more"@en .
<group> a skos:Collection ; skos:prefLabel "Hot drinks"@en ; skos:member <tea> .
<drink> a skos:Concept ; skos:prefLabel "drink"@en, "Getränk"@de ; skos:narrower <tea> .
<tea> a skos:Concept ; skos:prefLabel "tea"@en, "Tee"@de ; skos:altLabel "brew"@en ; skos:notation "1.1" .
<coffee> a skos:Concept ; skos:prefLabel "coffee"@en, "Kaffee"@de ; skos:altLabel "brew"@en ;
    skos:hiddenLabel "kofi"@en ; skos:broader <drink> ; skos:related <tea> .
<milk> a skos:Concept ; skos:prefLabel """fresh
    milk"""@en .
<cha> owl:deprecated true ; rdfs:label "cha"@en ; dct:isReplacedBy <chai> .
<chai> owl:deprecated true ; rdfs:label "chai"@en ; dct:isReplacedBy <tea> .
<mead> a skos:Concept ; owl:deprecated true ; skos:prefLabel "mead"@en .
"#;
const XML: &str = r#"<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
  <skos:Concept rdf:about="http://x.org/coffee">
    <skos:prefLabel xml:lang="de">Kaffee</skos:prefLabel>
  </skos:Concept>
</rdf:RDF>
"#;
const TAG: &str = "tag --labels labels.tsv --texts texts.tsv --rule none --sources tree -o out";
const PREDICT: &str = "predict out/model.lp --texts texts.tsv --top 9";

fn drinks() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("drinks.ttl", TURTLE);
    sandbox.write(
        "labels.tsv",
        "item\tlabel\na\t<http://x.org/cha>\nb\thttp://x.org/coffee\nc\thttp://x.org/mead\nc\tjuice\n",
    );
    sandbox.write(
        "texts.tsv",
        "item\ttext\na\tgrüner Tee\nb\tstarker Kaffee\nc\tMet und Saft\nu\tTee Kaffee Met\n",
    );
    sandbox
}

/// The distinct last cells of a table's rows, in rising order.
fn names(table: &str) -> Vec<&str> {
    assert!(table.lines().next().unwrap().ends_with("\tname"), "{table}");
    let mut names: Vec<&str> = rows(table).iter().map(|row| *row.last().unwrap()).collect();
    names.sort_unstable();
    names.dedup();
    names
}

#[test]
fn skos_declares_labels_and_retires_some() {
    let sandbox = drinks();
    let summary = sandbox.json(&format!("{TAG} --names drinks.ttl"));
    let counts = ["labels", "without_examples", "unlisted", "deprecated", "replaced"];
    assert_eq!(counts.map(|name| number(&summary["vocabulary"][name])), [4.0, 2.0, 1.0, 3.0, 1.0]);
    assert_eq!((&summary["labels"], &summary["vocabulary"]["language"]), (&json!(4), &json!("de")));
    assert_eq!(names(&sandbox.read("out/predictions.tsv")), ["Kaffee", "Tee", "juice"]);
    let explained = sandbox.ok("explain out/model.lp --texts texts.tsv --item u --label mead");
    assert!(
        explained.contains("mead <http://x.org/mead>") && explained.contains("deprecated"),
        "{explained}"
    );
    let explained = sandbox.json("explain out/model.lp --texts texts.tsv --item u --label 'fresh milk'");
    assert_eq!(explained["labels"][0]["label"], "http://x.org/milk");
}

#[test]
fn every_format_gives_names_and_languages() {
    let sandbox = drinks();
    let triple = "<http://x.org/coffee> <http://www.w3.org/2004/02/skos/core#prefLabel> \"Kaffee\"@DE .\n";
    let table =
        "label\tname\tlanguage\n<http://x.org/coffee>\tKaffee\tde\nhttp://x.org/coffee\tBohne\tde\nnew\t\t\n";
    let files = [
        ("v.rdf", XML.into()),
        ("v.nt.gz", compressed("gz", triple.as_bytes())),
        ("v.ttl", format!("\u{feff}{triple}").into()),
        ("v.tsv", table.into()),
        (
            "v.jsonl",
            r#"{"label": "http://x.org/coffee", "name": ["Kaffee", "Bohne"], "language": "de"}"#.into(),
        ),
        ("annif:v.csv", "uri,notation,label_de\nhttp://x.org/coffee,1.2,Kaffee\n".into()),
    ];
    for (name, content) in files {
        sandbox.write(name.trim_start_matches("annif:"), content);
        sandbox.ok(&format!("{TAG} --names {name} --language de"));
        assert!(names(&sandbox.read("out/predictions.tsv")).contains(&"Kaffee"), "{name}");
    }
    sandbox.write("v.tsv", "<http://x.org/coffee>\tKaffee\t1.2\n<http://x.org/mead>\n");
    sandbox.ok(&format!("{TAG} --names annif:v.tsv"));
    assert_eq!(names(&sandbox.read("out/predictions.tsv")), ["Kaffee", "http://x.org/cha", "juice"]);
}

#[test]
fn a_broken_vocabulary_gets_its_line() {
    let sandbox = drinks();
    let cases = [
        ("v.ttl", TURTLE.replace("skos:notation", "sko:notation"), "line 9"),
        ("v.nt", "<a:b> <a:c> <a:d> .\n<a:b> c .\n".into(), "line 2"),
        ("v.rdf", XML.replace("</skos:prefLabel>", "</skos:altLabel>"), "line 4"),
        ("v.rdf", XML.replace("</rdf:RDF>\n", ""), "line 5"),
        ("v.nt", "<a:b> <a:c> <a:d> .\n".into(), "no concepts"),
    ];
    for (name, content, part) in cases {
        sandbox.write(name, content);
        sandbox.fails(&format!("{TAG} --names {name}"), 1, &[name, part]);
    }
}

#[test]
fn skos_gives_parents() {
    let sandbox = drinks();
    sandbox.ok(&format!("{TAG} --names drinks.ttl --parents drinks.ttl"));
    let verdicts = sandbox.read("out/verdicts.tsv");
    assert!(verdicts.contains("http://x.org/drink\t2\t"), "{verdicts}");
}

#[test]
fn a_language_is_saved_and_can_be_overridden() {
    let sandbox = drinks();
    sandbox.fails(&format!("{TAG} --names drinks.ttl --language fi"), 2, &["--language", "de, en"]);
    sandbox.fails(&format!("{TAG} --language en"), 2, &["--language", "--names"]);
    sandbox.ok(&format!("{TAG} --names drinks.ttl --language EN"));
    assert_eq!(names(&sandbox.ok(PREDICT)), ["coffee", "juice", "tea"]);
    assert_eq!(names(&sandbox.ok(&format!("{PREDICT} --language de"))), ["Kaffee", "Tee", "juice"]);
    assert!(names(&sandbox.ok("inspect out/model.lp --labels --language de")).contains(&"Tee"));
    sandbox.fails(&format!("{PREDICT} --language fi"), 2, &["de, en"]);
}

#[test]
fn a_label_is_dropped_by_its_name_unless_that_is_ambiguous() {
    let sandbox = drinks();
    sandbox.write("drop.txt", "tea\n");
    sandbox.ok(&format!("{TAG} --names drinks.ttl --drop drop.txt"));
    assert_eq!(names(&sandbox.ok(PREDICT)), ["Kaffee", "juice"]);
    for typed in ["<http://x.org/coffee>", "Kaffee", "kofi"] {
        sandbox.write("drop.txt", typed);
        assert_eq!(names(&sandbox.ok(&format!("{PREDICT} --drop drop.txt"))), ["juice"], "{typed}");
    }
    sandbox.write("drop.txt", "brew");
    sandbox.fails(&format!("{PREDICT} --drop drop.txt"), 1, &["--drop", "x.org/coffee", "x.org/tea"]);

    sandbox.write("v.tsv", "label\tname\nhttp://x.org/coffee\tjuice\njuice\tSaft\n");
    sandbox.write("drop.txt", "juice");
    sandbox.ok(&format!("{TAG} --names v.tsv --drop drop.txt"));
    let table = sandbox.ok(PREDICT);
    assert!(names(&table).contains(&"juice") && !names(&table).contains(&"Saft"), "{table}");
}

#[test]
fn tables_with_names_read_back_and_groups_add_up() {
    let sandbox = Sandbox::demo();
    sandbox.write("v.tsv", "label\tname\nCastles\t<b>Burgen\nBridges\tBrücken\nMoons\tMonde\n");
    let summary = sandbox.json("tag --labels labels.tsv --graph edges.tsv --names v.tsv -o out");
    let results = summary["vocabulary"]["results"].as_object().unwrap();
    let bands = summary["by_frequency"].as_array().unwrap();
    for figure in ["truths", "predicted"] {
        let of_groups: f64 = results.values().filter_map(|band| band[figure].as_f64()).sum();
        assert_eq!(of_groups, bands.iter().map(|band| number(&band[figure])).sum::<f64>());
    }
    assert!(number(&results["with_examples"]["truths"]) < number(&results["unlisted"]["truths"]));
    assert!(sandbox.ok("inspect out/model.lp").contains("not in the vocabulary"));
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Burgen") && !page.contains("<b>Burgen") && page.contains("have no example"));

    let figures = sandbox.json("evaluate --labels answers.tsv --predictions out/predictions.tsv --gamma 0.3");
    assert!(number(&figures["gain"]) > 0.1);
    assert!(
        names(&sandbox.ok("predict out/model.lp --graph edges.tsv --drop out/verdicts.tsv"))
            .contains(&"Brücken")
    );
}
