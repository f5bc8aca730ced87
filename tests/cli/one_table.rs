//! One table in, and the same table out.

use crate::kitchen::{QUICK, RECIPES, Recipe, kitchen, learned, recipes, table};
use crate::sandbox::{Sandbox, compressed, number, rows};
use serde_json::{Value, json};

/// Each column's name and role, in the summary's order.
fn roles(summary: &Value) -> Vec<String> {
    let role =
        |column: &Value| format!("{}:{}", column["name"].as_str().unwrap(), column["role"].as_str().unwrap());
    summary["columns"].as_array().unwrap().iter().map(role).collect()
}

#[test]
fn the_table_comes_back_with_its_empty_rows_labelled() {
    let sandbox = kitchen();
    let summary = sandbox.json("tag shop.csv -o out");
    assert_eq!(roles(&summary), ["id:id", "tags:target", "title:text", "body:text", "shop:field"]);
    assert_eq!([&summary["examples"], &summary["emitted"]["items"]].map(number), [72.0, 18.0]);

    let [given, tagged, predictions] =
        ["shop.csv", "out/tagged.csv", "out/predictions.tsv"].map(|name| sandbox.read(name));
    assert_eq!(tagged.lines().count(), RECIPES + 1);
    assert!(tagged.starts_with("id,body,title,shop,tags,predicted,probabilities\n"));
    for (recipe, (given, tagged)) in recipes().zip(given.lines().zip(tagged.lines()).skip(1)) {
        let own: Vec<_> =
            rows(&predictions).into_iter().filter(|row| row[0] == recipe.id.to_string()).collect();
        let column = |index: usize| own.iter().map(|row| row[index]).collect::<Vec<_>>().join("|");
        assert_eq!(tagged, format!("{given},{},{}", column(1), column(2)));
        assert_eq!(own.is_empty(), !recipe.is_unknown());
        assert!(own.first().is_none_or(|best| recipe.labels.contains(&best[1])));
    }
}

#[test]
fn it_is_one_more_way_to_give_the_long_tables() {
    let sandbox = kitchen();
    let known =
        |recipe: &Recipe| recipe.known().iter().map(|label| format!("{}\t{label}\n", recipe.id)).collect();
    sandbox.write("l.tsv", table("item\tlabel", known));
    sandbox.write(
        "t.tsv",
        table("item\ttext", |Recipe { id, title, body, .. }| format!("{id}\t{title}\n{id}\t{body}")),
    );
    sandbox.write("e.tsv", table("query\titem", |recipe| format!("shop:{}\t{}", recipe.shop, recipe.id)));
    sandbox.ok("tag --labels l.tsv --texts t.tsv --graph e.tsv -o long");
    for call in ["shop.csv", "shop.csv --use title,body --graph e.tsv"] {
        sandbox.ok(&format!("tag {call} -o one"));
        assert_eq!(sandbox.read("one/predictions.tsv"), sandbox.read("long/predictions.tsv"), "{call}");
    }
}

#[test]
fn every_format_reads_and_writes_the_same_table() {
    let sandbox = kitchen();
    sandbox.ok(&format!("tag shop.csv {QUICK} -o out"));
    let expected = sandbox.read("out/predictions.tsv");
    let figures = sandbox.json("evaluate --labels labels.tsv --predictions out/predictions.tsv");
    sandbox.ok("predict out/model.lp shop.csv -o own.csv");
    let own_figures = sandbox.json("evaluate own.csv");
    assert_eq!(own_figures["precision_at"]["1"], 1.0);
    for format in ["tsv", "csv.gz", "jsonl", "parquet", "xlsx"] {
        sandbox.ok(&format!("predict out/model.lp shop.csv -o again.{format}"));
        assert_eq!(sandbox.json(&format!("evaluate again.{format}")), own_figures, "{format}");
        let summary = sandbox.json(&format!("tag again.{format} {QUICK} -o out"));
        assert_eq!(roles(&summary)[5..], ["predicted:unused", "probabilities:unused"]);
        assert_eq!(sandbox.read("out/predictions.tsv"), expected, "{format}");
        assert_eq!(
            sandbox.json(&format!("evaluate --labels labels.tsv --predictions out/tagged.{format}")),
            figures
        );
    }
}

#[test]
fn cells_keep_their_types_and_csv_its_dress() {
    let sandbox = kitchen();
    let line = |recipe: &Recipe| {
        let extra = if recipe.id == 101 {
            r#","extra":{"a": [1e3, null]},"big":12345678901234567890123"#
        } else {
            ""
        };
        format!(
            r#"{{"id":{},"text":"{}","ok":true,"price":1.50,"tags":{}{extra}}}"#,
            recipe.id,
            recipe.body,
            json!(recipe.known())
        )
    };
    let given = table("", line);
    sandbox.write("s.jsonl.zst", compressed("zst", given.as_bytes()));
    sandbox.ok(&format!("tag s.jsonl.zst {QUICK} -o out"));
    let tagged =
        String::from_utf8(zstd::decode_all(&sandbox.bytes("out/tagged.jsonl.zst")[..]).unwrap()).unwrap();
    for (given, tagged) in given.lines().skip(1).zip(tagged.lines()) {
        assert_eq!(tagged.split_once(",\"predicted\":").unwrap().0, given.strip_suffix('}').unwrap());
    }
    assert!(tagged.lines().next().unwrap().contains("\"predicted\":[\"bread\","));

    let row = |recipe: &Recipe| {
        format!("00{};\"{};\n\"\"so\"\"\";=1+1;{}\r", recipe.id, recipe.body, recipe.known().join(", "))
    };
    sandbox.write("s.csv", table("\u{feff}Stock;;;\r\nSKU;Text;Sum;Tags\r", row));
    sandbox.ok(&format!("tag s.csv {QUICK} -o out"));
    let start = "\u{feff}Stock;;;\r\nSKU;Text;Sum;Tags;predicted;probabilities\r\n00100;\"Take the dough and wait;\n\"\"so\"\"\";=1+1;;\"bread, ";
    assert!(sandbox.read("out/tagged.csv").starts_with(start), "{}", sandbox.read("out/tagged.csv"));
}

#[test]
fn each_column_gets_a_role_and_use_limits_them() {
    let sandbox = kitchen();
    let row = |recipe: &Recipe| {
        let Recipe { id, body, shop, .. } = recipe;
        let checker = if recipe.is_unknown() { "" } else { shop };
        let vector = format!("{:?}", [id % 7, id % 3, 1].map(|number| number as f32));
        let sellers = format!("s{}; s{}", id % 3, 3 + id % 4);
        format!(
            "{}\t{body}\t{sellers}\t{checker}\t{id}.25\t2024-01-0{}\tA{id}\t{vector}\t{}",
            id - 100,
            1 + id % 9,
            recipe.known().join("|")
        )
    };
    sandbox.write("s.tsv", table("\tblurb\tsellers\tchecker\tprice\tadded\tcode\tembedding\tthemes", row));
    sandbox.fails("tag s.tsv -o out", 1, &["s.tsv", "themes", "--target"]);
    let call = format!("train s.tsv --target Themes {QUICK} -o m.lp");
    let found = roles(&sandbox.json(&call));
    assert_eq!(found[..4], ["themes:target", "blurb:text", "sellers:field", "embedding:vector"]);
    assert_eq!(found[4..], [":unused", "checker:unused", "price:unused", "added:unused", "code:unused"]);
    assert!(sandbox.ok("inspect m.lp").contains("checker (only labelled rows have it)"));
    assert!(sandbox.ok("explain m.lp s.tsv --item 5").starts_with("5: Take the"));

    let limited = roles(&sandbox.json(&format!("{call} --id code --use checker")));
    assert_eq!(limited[..4], ["code:id", "themes:target", "checker:field", ":unused"]);
    sandbox.fails(&format!("{call} --use blub"), 1, &["\"blub\"", "--use", "blurb"]);
    sandbox.fails(&format!("{call} --use themes"), 1, &["holds the labels"]);
}

#[test]
fn a_model_reads_a_new_table_by_the_roles_that_it_remembers() {
    let sandbox = kitchen();
    sandbox.ok("train shop.csv -o m.lp");
    let added = |table: &str, line: usize| {
        rows(table)[line].iter().rev().take(2).map(|cell| cell.to_string()).collect::<Vec<_>>()
    };
    let among_all = added(&sandbox.ok("predict m.lp shop.csv"), 5);
    sandbox.write(
        "new.csv",
        "Shop,note,TITLE,body\nsouth,kettle,Dish n5,Take the dough and the kettle and wait\n",
    );
    assert_eq!(added(&sandbox.ok("predict m.lp new.csv"), 0), among_all);

    sandbox.write("new.csv", "body\nTake the trout\n");
    assert!(
        sandbox.json("predict m.lp new.csv")["notes"][0]
            .as_str()
            .unwrap()
            .contains("lacks \"title\", \"shop\"")
    );
    sandbox.write("new.csv", "a,b\nTake the trout,x\n");
    sandbox.fails("predict m.lp new.csv", 1, &["lacks \"title\", \"body\", \"shop\"", "\"a, b\""]);
    sandbox.write("new.csv", "id,title,body,shop\n");
    assert_eq!(sandbox.ok("predict m.lp new.csv"), "id\ttitle\tbody\tshop\tpredicted\tprobabilities\n");

    learned(&sandbox, "--labels labels.tsv --texts texts.tsv");
    assert_eq!(rows(&sandbox.ok("predict learned.lp shop.csv --top 1"))[0][5], "bread");
}

#[test]
fn with_a_vocabulary_labels_may_be_names_and_names_come_back() {
    let sandbox = kitchen();
    sandbox.write("names.tsv", "label\tname\nx:1\tbread\nx:2\tcake\n");
    sandbox.ok("tag shop.csv --names names.tsv --rule none --sources tree --top 1 -o out");
    let tagged = sandbox.read("out/tagged.csv");
    let [header, first] = [0, 1].map(|line| tagged.lines().nth(line).unwrap().split(',').collect::<Vec<_>>());
    assert_eq!([header[7], first[5], first[7]], ["predicted_names", "x:1", "bread"]);
}

#[test]
fn a_table_that_cannot_be_meant_so_is_refused_with_the_remedy() {
    let sandbox = Sandbox::new();
    for (content, parts) in [
        ("id,text,tags\n1,a,x\n1,a,y\n", &["line 3", "line 2", "--labels", "--id"][..]),
        ("id,text,tags\n1,a,x\n,b,y\n", &["line 3", "empty", "--id"]),
        ("id,text,tags,category\n1,a,x,y\n", &["\"tags\"", "\"category\"", "--target"]),
        ("id,text,tags\n1,a,\n2,b,\n", &["no row has a label"]),
        ("id,text,tags\n1,a\n", &["line 2", "3 fields"]),
        ("id,text,Text,text,tags\n1,a,b,c,x\n2,b,c,d,y\n", &["two columns named \"text\""]),
        ("id,price,tags\n1,1.5,x\n2,2.5,y\n", &["no column to go by", "\"price\"", "--use"]),
        ("id,text,tags\n", &["no rows"]),
    ] {
        sandbox.write("s.csv", content);
        sandbox.fails("tag s.csv -o out", 1, parts);
        assert!(sandbox.list("out").is_empty());
    }
    sandbox.fails("tag s.csv --labels s.csv -o out", 2, &["--labels"]);
}
