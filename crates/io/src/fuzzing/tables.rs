//! Tables, and what their cells hold.

use super::{READER, Sample, edited};
use crate::items::ItemFiles;
use crate::one_table::{RoleChoices, TableFile, TableUse};
use crate::{Format, Table, lists};
use labelprune_core::roles::ListStyle;
use labelprune_core::text::{Text, Tokenisation, without_markup};
use std::io::{Cursor, Write};

const LONG: [Table; 3] = [Table::Labels, Table::Scores, Table::Texts];

/// Quotes, titles and decimal commas in CSV and TSV, and a table with a column for each label.
pub fn quoting(edits: &[u8]) -> bool {
    let samples = [
        (
            Format::Csv,
            "\u{feff}Title\nitem;label;score;text\r\na;\"x;\"\"y\"\"\";0,5;\"two\nlines\"\r\nb;z;1.200,5;\r\n",
        ),
        (
            Format::Tsv,
            "item\tlabel\ttext\na\t\"9\"\" cake\"\t\"two\nlines\"\nb\t\"Crocodile\"_Dundee\t\"open\n",
        ),
        (Format::Csv, "id,tea,fish,text\na,1,0,green\nb,0,1,cod\nc,1,1,both\n"),
    ];
    samples.map(|(format, text)| Sample::new(format, text, edits).is_read_as(&LONG)) == [true; 3]
}

/// JSON Lines, with lists and missing keys.
pub fn json_lines(edits: &[u8]) -> bool {
    let text = r#"{"item":12.0,"labels":["a","é\n"],"text":"x"}
{"item":"b","label":["c",7],"score":[0.5,1e-3],"action":"review"}
{"item":"c","text":null}
"#;
    Sample::new(Format::Jsonl, text, edits).is_read_as(&LONG)
}

/// Lists in cells, and the detection of their style. What is joined must split again.
pub fn lists(edits: &[u8]) -> bool {
    let columns = [
        "['a', \"b's\", 'c\\'\\u00e9']\n{x,\"y z\"}\n('a',)\n['a' 'b']\n[]",
        "<a><b c>\n<a> <d>\n<b c>",
        "a|b\nb|Paris, Texas\na\nb|a",
    ];
    let is_split = |column: &str| {
        let bytes = edited(column.as_bytes(), edits);
        let text = String::from_utf8_lossy(&bytes);
        lists::of_numbers(text.lines());
        let Ok(style) = lists::detect(text.lines(), true) else { return false };
        for cell in text.lines() {
            let values = lists::split(cell, &style);
            let values: Vec<&str> = values.iter().map(AsRef::as_ref).collect();
            let joined = lists::join(&values, &ListStyle::Brackets, false);
            assert_eq!(lists::split(&joined, &ListStyle::Brackets).len(), values.len());
        }
        true
    };
    columns.map(is_split) == [true; 3]
}

/// HTML in a text, and the words that are left.
pub fn markup(edits: &[u8]) -> bool {
    let sample = "<!DOCTYPE html><p class=\"a>b\">İß C++ &amp; C#&#233;<br/>1 < 2<!-- c --></p><script>x<y</script>\
        <style>p{}</style><a href='u'>東京</a>";
    let bytes = edited(sample.as_bytes(), edits);
    let text = String::from_utf8_lossy(&bytes);
    Tokenisation::default().read(&text, &mut Text::default());
    without_markup(&text) != text
}

fn is_one_table(sample: &Sample) -> bool {
    let purpose = TableUse::Learn(&RoleChoices::default());
    let table = Some(TableFile { location: &sample.location, purpose });
    ItemFiles { table, ..ItemFiles::default() }.read(READER).is_ok()
}

/// One table, with a column of each role and vectors in its cells.
pub fn one_table(edits: &[u8]) -> bool {
    let csv = "Stock\nid,text,brand,tags,vector,sold\n\
        1,Green tea in a tin,Acme,tea|tins,\"[0.5, -1e-2]\",2020-01-02\n\
        2,Cod from the sea,Acme,fish,[0.25 0.5],2020-01-03\n\
        3,Black tea,Best,tea|fish,,\n\
        4,Smoked cod,Best,,\"[1.5, 2]\",2021-05-06\n";
    let json = r#"{"id":1,"text":"Green tea","tags":["tea","tins"],"vector":[0.5,1],"more":{"a":true}}
{"id":2,"text":"Cod","tags":["fish"],"brand":["Acme"],"vector":null}
{"id":3,"text":"Black tea"}
"#;
    [(Format::Csv, csv), (Format::Jsonl, json)]
        .map(|(format, text)| is_one_table(&Sample::new(format, text, edits)))
        == [true; 2]
}

const SHEET: &str = r#"<worksheet><sheetData>
<row r="1"><c r="A1" t="str"><v>item</v></c><c r="B1" t="str"><v>label</v></c><c r="C1" t="str"><v>text</v></c></row>
<row r="2"><c r="A2"><v>1</v></c><c r="B2" t="str"><v>tea</v></c><c r="C2" s="1"><v>45000.5</v></c></row>
<row r="3"><c r="A3"><v>2.5</v></c><c r="C3" t="e"><v>#N/A</v></c><c r="D3"><f>A1</f></c></row>
<row r="9"><c r="A9" t="b"><v>1</v></c><c r="B9" t="str"><v>cod</v></c><c r="C9" s="2"><v>0.25</v></c></row>
</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells></worksheet>"#;

const OTHER_PARTS: [(&str, &str); 4] = [
    (
        "_rels/.rels",
        r#"<Relationships><Relationship Id="a" Target="xl/workbook.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#,
    ),
    (
        "xl/workbook.xml",
        r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<sheets><sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>"#,
    ),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>"#,
    ),
    (
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>"#,
    ),
];

/// A sheet with merged cells, dates and errors. It is zipped after the edits, so that no checksum stops them.
pub fn workbook(edits: &[u8]) -> bool {
    let sheet = edited(SHEET.as_bytes(), edits);
    let others = OTHER_PARTS.map(|(name, xml)| (name, xml.as_bytes()));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in others.into_iter().chain([("xl/worksheets/sheet1.xml", &sheet[..])]) {
        let stored =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).expect("memory takes any name");
        archive.write_all(xml).expect("memory takes any bytes");
    }
    let bytes = archive.finish().expect("memory takes any bytes").into_inner();
    let sample = Sample::new(Format::Xlsx, bytes, &[]);
    is_one_table(&sample) | sample.is_read_as(&LONG)
}

/// A queue that a reviewer filled in, and a tagged table as predictions.
pub fn feedback(edits: &[u8]) -> bool {
    let labels = Sample::new(Format::Tsv, "item\tlabel\na\ttea\nb\tfish\n", &[]);
    let queue =
        "item,label,score,action,decision\na,fish,0.4,review,no\nb,tea,0.9,accept,yes\nb,cod,0.1,review,\n";
    let queue = Sample::new(Format::Csv, queue, edits);
    let tagged = "id,text,predicted,probabilities\na,x,tea|cod,0.5|1e-2\nb,y,,\n";
    let tagged = Sample::new(Format::Csv, tagged, edits);
    let files = || ItemFiles { labels: Some(&labels.location), labels_suffice: true, ..ItemFiles::default() };
    let with_queue = ItemFiles { feedback: std::slice::from_ref(&queue.location), ..files() };
    let with_tagged = ItemFiles { judged: vec![&tagged.location], ..files() };
    with_queue.read(READER).is_ok() & with_tagged.read(READER).is_ok()
}

/// The lines of fastText, Omikuji and Annif, and the raw texts and filters of the Extreme Classification Repository.
pub fn other_tools(edits: &[u8]) -> bool {
    let samples = [
        (Format::FastText, "__label__a __label__b green tea\n__label__a 0.5 __label__c 0.25\n"),
        (Format::Omikuji, "1 0.5\t7 0.25\n\n"),
        (Format::Json, "{\"uid\":\"a\",\"title\":\"Tea\",\"content\":\"green\",\"target_ind\":[0,4]}\n"),
        (Format::Pairs, "0 4\n1 2\n"),
        (Format::AnnifTsv, "Green tea\t<http://e.org/a> <http://e.org/b>\nno tab\n"),
        (Format::AnnifCsv, "document_id,text,subject_uris,title\n1,,http://e.org/a <http://e.org/b>,Tea\n"),
        (
            Format::AnnifJsonl,
            "{\"text\":\"\",\"metadata\":{\"a\":\"b\"},\"subjects\":[{\"uri\":\"u\"},{\"label\":\"tea\"}]}\n",
        ),
    ];
    samples.map(|(format, text)| Sample::new(format, text, edits).is_read_as(&LONG)) == [true; 7]
}
