//! The files of fastText, Omikuji and Annif.

use crate::sandbox::{Sandbox, compressed, number, rows};

const TRUTH: &str = "item\tlabel\n0\t1\n0\t2\n1\t\n2\t3\n";
const TEXTS: &str = "item\ttext\n0\tgreen tea\n1\tnothing\n2\tred wine\n";

#[test]
fn each_corpus_trains_the_same_model_as_the_plain_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("labels.tsv", TRUTH);
    sandbox.write("texts.tsv", TEXTS);
    sandbox.ok("train --labels labels.tsv --texts texts.tsv --top 2 -o m.lp");
    let clean = sandbox.ok("predict m.lp --texts texts.tsv");
    assert_eq!(rows(&clean).len(), 6);
    let json = |ids: [&str; 3]| {
        let rests = [
            r#""text":"green tea","subjects":[{"uri":"1","label":"x"},{"label":"2"}]"#,
            r#""text":"nothing","subjects":[]"#,
            r#""metadata":{"title":"red wine"},"subjects":[{"uri":"3"}]"#,
        ];
        ids.iter().zip(rests).map(|(id, rest)| format!("{{{id}{rest}}}\n")).collect::<String>()
    };
    for (name, content) in [
        (
            "fasttext:a.txt",
            "__label__1 green __label__2\ttea\nnothing\n__label__3 __label__3 red wine\n".into(),
        ),
        ("annif:a.tsv", "green tea\t<1> <2>\nnothing\t\nred wine\t<3>\n".into()),
        ("annif:a.csv", "text,subject_uris\n\"green\ntea\",<1> <2>\nnothing,\nred wine,<3>\n".into()),
        (
            "annif:b.csv",
            "subject_uris,Text,document_id,more\n<1> <2>,green tea,0,\n,nothing,1,\n,,,\n<3>,red wine,2,\n"
                .into(),
        ),
        ("annif:a.jsonl", json(["", "", ""])),
        ("annif:b.jsonl", json([r#""document_id":"0","#, r#""document_id":1,"#, r#""document_id":"2","#])),
    ] {
        let windows = format!("\u{feff}{}\r\n", content.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (end, bytes) in [
            ("", content.trim_end().into()),
            ("", windows.into_bytes()),
            ("", utf16),
            (".gz", compressed("gz", content.as_bytes())),
        ] {
            sandbox.write(&format!("{}{end}", name.split_once(':').unwrap().1), bytes);
            sandbox.ok(&format!("train --labels {name}{end} --top 2 -o other.lp"));
            assert_eq!(sandbox.ok(&format!("predict other.lp --texts {name}{end}")), clean, "{name}");
        }
        sandbox.write(name.split_once(':').unwrap().1, [content.as_bytes(), b"\xff\n"].concat());
        sandbox.fails(
            &format!("train --labels {name} -o other.lp"),
            1,
            &[&format!("line {}", content.lines().count() + 1), "UTF-8"],
        );
    }
}

#[test]
fn a_second_file_of_texts_must_not_collide_with_row_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("train.txt", "__label__tea green\n__label__wine red\n");
    sandbox.write("test.txt", "red\ngreen\n");
    sandbox.fails("tag --labels train.txt --texts fasttext:test.txt -o out", 2, &["`train`", "`predict`"]);
    sandbox.write("named.tsv", "item\ttext\nnew\tred\n");
    sandbox.ok("tag --labels train.txt --texts named.tsv --rule none --top 1 -o out");
    assert_eq!(rows(&sandbox.read("out/predictions.tsv"))[0][..2], ["new", "wine"]);
}

#[test]
fn files_that_only_seem_to_fit_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("vocab.tsv", "<x:1>\tCats and dogs\n");
    sandbox.fails("train --labels annif:vocab.tsv -o m.lp", 1, &["line 1", "\"Cats\""]);
    sandbox.write("truth.txt", (0..30).map(|label| format!("__label__{label} words\n")).collect::<String>());
    sandbox.write("ids.tsv", "item\tlabel\n5\t5\n62\t5\n");
    sandbox.fails("evaluate --labels truth.txt --predictions ids.tsv", 1, &["\"62\"", "row number"]);
    sandbox.write("uris.txt", (0..30).map(|label| format!("__label__x:{label}\n")).collect::<String>());
    sandbox.fails(
        "prune --labels truth.txt --scores uris.txt --gamma 0.3",
        1,
        &["shares no label", "\"19\""],
    );
}

#[test]
fn validation_rows_follow_the_examples() {
    let sandbox = Sandbox::new();
    for rows in [["__label__tea green\n", "__label__wine red\n"], ["0 0:1\n", "1 1:1\n"]] {
        sandbox.write("train.txt", rows.concat().repeat(50));
        sandbox.write("valid.txt", rows[1].repeat(7));
        let summary = sandbox.json("train --labels train.txt --validation valid.txt --gamma 0.5 -o m.lp");
        assert_eq!([&summary["held_out"], &summary["gain"]].map(number), [7.0, 1.0]);
    }
}

#[test]
fn predictions_keep_their_empty_lines_and_the_order_of_ties() {
    let sandbox = Sandbox::new();
    sandbox.write("truth.txt", "1,2 0:1\n 0:1\n3 0:1\n4 0:1\n");
    let results = |hits: &[u32]| {
        format!(
            "{{\"results\":[{}]}}\n",
            hits.iter()
                .map(|uri| format!(r#"{{"uri":"{uri}","notation":null,"score":0.5}}"#))
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    for (name, content) in [
        ("omikuji:p.txt", "2 0.5\t0 0.5\n\n9 0.5\t3 0.5\n\n".into()),
        ("fasttext:p.txt", "__label__2 0.5 __label__0 0.5\n\n__label__9 0.5 __label__3 0.5\n\n".into()),
        ("fasttext:p.txt", "__label__2 __label__0\n\n__label__9 __label__3\n\n".into()),
        ("sparse:p.txt", "2:0.5 0:0.5 \n\n9:0.5 3:0.5 \n\n".into()),
        ("annif:p.jsonl", [&[2, 0][..], &[], &[9, 3], &[]].map(results).concat()),
    ] {
        let (file, call) =
            (name.split_once(':').unwrap().1, format!("evaluate --labels truth.txt --predictions {name}"));
        sandbox.write(file, &content);
        let figures = sandbox.json(&call);
        assert_eq!(
            [&figures["precision_at"]["1"], &figures["precision"], &figures["recall"]].map(number),
            [0.25, 0.5, 0.5],
            "{name}"
        );
        sandbox.write(file, content.split_inclusive('\n').take(3).collect::<String>());
        sandbox.fails(&call, 1, &["3 rows", "has 4"]);
        sandbox
            .write(file, format!("{content}{}", content.replace("0.5", "NaN").replace("2 __", "2 inf __")));
        sandbox.fails(&call, 1, &["line 5"]);
    }
}

#[test]
fn a_vocabulary_gives_names_in_every_language() {
    let sandbox = Sandbox::small();
    sandbox.write("texts.tsv", "item\ttext\na\tone\nb\ttwo\nc\tthree\nu\tZebras\nv\tSteppenpferd\n");
    sandbox.write("vocab.tsv", "<z>\tZebra\t59.9\n<x>\tSteppenpferd\n");
    sandbox.write("vocab.csv", "uri,label_en,label_de,notation\nz,Zebra,,59.9\nx,,Steppenpferd,\n");
    for name in ["vocab.tsv", "vocab.csv"] {
        sandbox.ok(&format!("tag --labels labels.tsv --texts texts.tsv --names annif:{name} --sources names --rule none -o out"));
        assert_eq!(
            rows(&sandbox.read("out/predictions.tsv"))
                .iter()
                .map(|row| row[..2].join(">"))
                .collect::<Vec<_>>(),
            ["u>z", "v>x"]
        );
    }
}

#[test]
fn the_exclude_rule_rests_on_evidence_and_holds_only_safe_uris() {
    let sandbox = Sandbox::new();
    let record = |id: usize| {
        let suggested = [("x:good", 40), ("x:worst", 40), ("x:a,b", 35), ("x:bad", 30), ("x:rare", 2)];
        let results: Vec<_> = suggested
            .iter()
            .filter(|(_, times)| id < *times)
            .map(|(uri, _)| serde_json::json!({"uri": uri, "score": 0.5}))
            .collect();
        format!(
            "{}\n",
            serde_json::json!({"document_id": id, "text": "", "subjects": [{"uri": "x:good"}], "results": results})
        )
    };
    sandbox.write("index.jsonl", (0..40).map(record).collect::<String>());
    let call = "prune --labels annif:index.jsonl --gamma 0.3";
    assert_eq!(sandbox.ok(call).matches("\tprune").count(), 4);
    let outcome = sandbox.run(&format!("{call} --annif-exclude 10"), "");
    assert_eq!(
        (outcome.stdout.as_str(), outcome.stderr.contains("Refused \"x:a,b\"")),
        ("exclude=x:worst|x:bad\n", true)
    );
    assert_eq!(sandbox.ok(&format!("{call} --annif-exclude 1")), "exclude=x:worst\n");
}
