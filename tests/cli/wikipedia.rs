//! `import wikipedia`, on a small wiki written out in each layout.

use crate::sandbox::{Sandbox, compressed, rows};

/// Each page's id, namespace, title, and redirect or text.
const PAGES: [(u32, u32, &str, &str); 12] = [
    (
        1,
        0,
        "Green tea",
        "'''Green tea''' is a [[drink]] from [[Nippon|Japan]].[[Loop]] [[Red link]]\n[[Kategorie:teas]][[Category:Stubs]]",
    ),
    (2, 0, "Drink", "Such as [[green_tea]] & [[Green tea#Taste]].[[Category:Old name]]"),
    (3, 0, "Japan's (a),(b) é", "[[Category:Countries|J]]"),
    (4, 0, "Nippon", "#Nihon"),
    (5, 0, "Nihon", "#Japan's (a),(b) é"),
    (6, 0, "Loop", "#Pool"),
    (7, 0, "Pool", "#Loop"),
    (8, 14, "Teas", "[[Category:Drinks]]"),
    (9, 14, "Stubs", "__HIDDENCAT__[[Category:Upkeep]]"),
    (10, 14, "Old name", "#Drinks"),
    (11, 2, "Someone", "[[Category:Teas]]"),
    (12, 0, "Uncategorised", ""),
];
const MEMBERS: [(u32, &str); 7] = [
    (1, "Teas"),
    (1, "Stubs"),
    (2, "Old_name"),
    (3, "Countries"),
    (8, "Drinks"),
    (9, "Upkeep"),
    (11, "Teas"),
];
const LABELS: [&str; 3] = ["Drink>Drinks", "Green tea>Teas", "Japan's (a),(b) é>Countries"];
const CLICKS: &str = "other-search\tDrink\texternal\t900\nDrink\tNippon\tlink\t12\nNew_page\tGreen_tea\tother\t10\nDrink\tLoop\tlink\t11\n";

fn xml() -> String {
    let page = |(id, space, title, text): (u32, u32, &str, &str)| {
        let prefix = [(2, "Benutzer:"), (14, "Kategorie:")]
            .iter()
            .find(|known| known.0 == space)
            .map_or("", |known| known.1);
        let redirect = text
            .strip_prefix('#')
            .map_or(String::new(), |target| format!("<redirect title=\"{prefix}{target}\" />"));
        let text = if text.is_empty() {
            "<text />".into()
        } else {
            format!("<text>{}</text>", text.replace('&', "&amp;"))
        };
        format!(
            "<page><title>{prefix}{title}</title><ns>{space}</ns><id>{id}</id>{redirect}<revision><id>99</id>{text}</revision></page>\n"
        )
    };
    let site = "<siteinfo><case>first-letter</case><namespaces><namespace key=\"0\" /><namespace key=\"14\">Kategorie</namespace></namespaces></siteinfo>";
    format!("<mediawiki version=\"0.11\">\n{site}\n{}</mediawiki>\n", PAGES.map(page).concat())
}

/// A dump whose `~` are bytes that are not UTF-8.
fn sql(table: &str, columns: &str, rows: impl IntoIterator<Item = String>, between: &str) -> Vec<u8> {
    let columns: String = columns.split(' ').map(|column| format!("  `{column}` blob,\n")).collect();
    let rows: Vec<_> = rows.into_iter().map(|row| format!("({row})")).collect();
    let text = format!(
        "/*M!999999\\- sandbox */\nCREATE TABLE `{table}` (\n{columns}  KEY (`x`)\n);\nINSERT INTO `{table}` VALUES{between}{};\n",
        rows.join(&format!(",{between}"))
    );
    text.bytes().map(|byte| if byte == b'~' { 0xff } else { byte }).collect()
}

fn wiki() -> Sandbox {
    let (sandbox, quoted) =
        (Sandbox::new(), |title: &str| format!("'{}'", title.replace(' ', "_").replace('\'', "\\'")));
    let pages = PAGES.map(|(id, space, title, text)| {
        format!("{id},{space},{},'',{},1e-3", quoted(title), u8::from(text.starts_with('#')))
    });
    sandbox.write(
        "page.sql",
        sql(
            "page",
            "page_id page_namespace page_title page_restrictions page_is_redirect page_random",
            pages,
            "\n  ",
        ),
    );
    let redirects = PAGES.iter().filter_map(|(id, space, _, text)| {
        Some(format!("{id},{space},{},NULL", quoted(text.strip_prefix('#')?)))
    });
    sandbox
        .write("redirect.sql", sql("redirect", "rd_from rd_namespace rd_title rd_interwiki", redirects, " "));
    sandbox.write(
        "props.sql.gz",
        compressed(
            "gz",
            &sql("page_props", "pp_page pp_propname", ["9,'hiddencat'".into(), "8,'other'".into()], " "),
        ),
    );
    let targets = MEMBERS.iter().zip(50..).map(|((_, title), id)| format!("{id},14,'{title}'"));
    sandbox.write(
        "targets.sql",
        sql("linktarget", "lt_id lt_namespace lt_title", targets.chain(["7,0,'Drink'".into()]), " "),
    );
    let members = |row: fn(u32, &str, u32) -> String| {
        MEMBERS.iter().zip(50..).map(move |(&(from, to), target)| row(from, to, target))
    };
    sandbox.write(
        "old.sql",
        sql(
            "categorylinks",
            "cl_from cl_to cl_sortkey",
            members(|from, to, _| format!("{from},'{to}','~\\n\\\\'")),
            " ",
        ),
    );
    sandbox.write(
        "both.sql",
        sql(
            "categorylinks",
            "cl_from cl_to cl_target_id",
            members(|from, to, _| format!("{from},'{to}',NULL")),
            "\n",
        ),
    );
    let either = |from: u32, to: &str, target: u32| match target % 2 {
        0 => format!("{from},'{to}',NULL"),
        _ => format!("{from},'',{target}"),
    };
    sandbox.write("mixed.sql", sql("categorylinks", "cl_from cl_to cl_target_id", members(either), " "));
    let new = members(|from, _, target| format!("{from},'~),(',{target}")).chain(["1,'',7".into()]);
    sandbox.write("new.sql", sql("categorylinks", "cl_from cl_sortkey cl_target_id", new, " "));
    let xml = xml();
    sandbox.write(
        "pages.xml.bz2",
        xml.as_bytes().chunks(400).flat_map(|part| compressed("bz2", part)).collect::<Vec<_>>(),
    );
    sandbox.write("clicks.tsv", CLICKS);
    sandbox
}

fn table(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let mut rows: Vec<_> =
        rows(&sandbox.read(&format!("out/{name}.tsv"))).iter().map(|row| row.join(">")).collect();
    rows.sort();
    rows
}

#[test]
fn every_layout_and_the_xml_give_the_same_labels() {
    let tables = "page.sql redirect.sql props.sql.gz";
    for files in [
        &format!("old.sql {tables}"),
        &format!("both.sql {tables}"),
        &format!("new.sql targets.sql {tables}"),
        &format!("mixed.sql targets.sql {tables}"),
        "pages.xml.bz2",
        "old.sql pages.xml.bz2",
    ] {
        let sandbox = wiki();
        let skipped = &sandbox.json(&format!("import wikipedia {files} -o out"))["skipped"];
        assert_eq!(
            (table(&sandbox, "labels"), table(&sandbox, "parents")),
            (LABELS.map(String::from).into(), vec!["Teas>Drinks".into()]),
            "{files}"
        );
        assert_eq!(
            [&skipped["hidden_category"], &skipped["redirect"], &skipped["other_namespace"]],
            [1, 5, 1],
            "{files}"
        );
    }
}

#[test]
fn the_xml_gives_texts_and_edges_that_tag_takes() {
    let sandbox = wiki();
    sandbox.ok("import wikipedia pages.xml.bz2 -o out");
    assert_eq!(
        table(&sandbox, "edges"),
        ["Drink>Green tea>1", "Green tea>Drink>1", "Green tea>Japan's (a),(b) é>1"]
    );
    assert_eq!(table(&sandbox, "texts")[1], "Green tea>Green tea is a drink from Japan.Loop Red link");
    let tagged = sandbox.json("tag --labels out/labels.tsv --parents out/parents.tsv --graph out/edges.tsv --texts out/texts.tsv -o tagged");
    assert_eq!([&tagged["examples"], &tagged["emitted"]["items"]], [3, 1]);
}

#[test]
fn clicks_follow_redirects_and_articles_can_be_named_by_url() {
    let sandbox = wiki();
    let summary =
        sandbox.ok("import wikipedia clicks.tsv page.sql redirect.sql old.sql --url-prefix w/ -o out");
    assert_eq!(
        table(&sandbox, "edges"),
        ["w/Drink>w/Japan%27s_(a),(b)_%C3%A9>12", "w/New_page>w/Green_tea>10"]
    );
    assert_eq!(table(&sandbox, "labels")[3], "w/Japan%27s_(a),(b)_%C3%A9>Countries");
    assert!(summary.contains("no search queries") && summary.contains("page_props"), "{summary}");
}

#[test]
fn a_quoted_title_of_the_clickstream_loses_only_the_added_quotes() {
    let sandbox = Sandbox::new();
    sandbox.write("clicks.tsv", "\"Heroes\"\t\"\\\"Iced\\\"_tea\"\tlink\t40\n");
    sandbox.ok("import wikipedia clicks.tsv -o out");
    assert_eq!(table(&sandbox, "edges"), ["\"Heroes\">\"Iced\" tea>40"]);
}

#[test]
fn a_missing_table_is_named_and_a_cut_off_dump_changes_nothing() {
    let sandbox = wiki();
    sandbox.fails("import wikipedia new.sql page.sql -o out", 1, &["new.sql", "`linktarget`"]);
    sandbox.fails("import wikipedia old.sql -o out", 1, &["`page`"]);
    sandbox.fails("import wikipedia page.sql -o out", 1, &["`categorylinks`"]);
    sandbox.ok("import wikipedia pages.xml.bz2 -o out");
    let (members, xml) = (sandbox.bytes("both.sql"), xml());
    for cut in [
        &members[..members.len() - 2],
        &members[..members.len() - 9],
        &xml.as_bytes()[..xml.len() - 13],
        &xml.as_bytes()[..xml.len() / 2],
    ] {
        sandbox.write("cut", cut);
        sandbox.fails("import wikipedia page.sql cut -o out", 1, &["cut off"]);
    }
    assert_eq!((table(&sandbox, "labels"), sandbox.list("out").len()), (LABELS.map(String::from).into(), 4));
}
