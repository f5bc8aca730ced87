//! Feeds damaged input to the parsers that we wrote, none of which may panic.
//!
//! Each function takes any bytes as a list of edits to a valid sample, which reaches deeper than
//! random files do, and returns whether the result was accepted. The tests below and `make fuzz` call them.

use crate::blocks::Block;
use crate::formats::npz;
use crate::wikipedia::{sql, wikitext, xml};
use crate::{Format, Location, Reader, Table};
use labelprune_core::Unwatched;
use labelprune_core::items::{Examples, Graph, Items, Scores, Texts, Truth};
use labelprune_core::model::{Fit, Model, Settings};
use labelprune_core::rules::cut::Cut;
use labelprune_core::sparse::{Entry, Matrix};
use labelprune_core::store::{LabelKeys, NameTable, file};
use std::io::{Cursor, Write};
use std::sync::LazyLock;

/// An edit is a place, a number of bytes to remove, and a number of those that follow to put in.
fn edited(sample: &[u8], mut edits: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    while let [high, middle, low, sizes, rest @ ..] = edits {
        let start = u32::from_be_bytes([0, *high, *middle, *low]) as usize % (bytes.len() + 1);
        let (new, rest) = rest.split_at(rest.len().min(usize::from(sizes % 8)));
        let removed = if sizes & 8 == 0 { new.len() } else { usize::from(sizes >> 4) };
        bytes.splice(start..bytes.len().min(start + removed), new.iter().copied());
        edits = rest;
    }
    bytes
}

/// An SQL dump.
pub fn sql(edits: &[u8]) -> bool {
    let sample = b"CREATE TABLE `t` (\n  `a` int,\n  `b` blob\n);\nINSERT INTO `t` VALUES (1,'x\\'y\\n),('),(-2,NULL),\n  (3,'\xff''z');\n";
    let block = Block::new(edited(sample, edits), 1);
    let read = |values: &[sql::Value]| {
        values.iter().for_each(|value| _ = (value.text(), value.number()));
        Ok(())
    };
    sql::Schema::find(&block.bytes).is_some_and(|schema| schema.for_each_row(&block, read).is_ok())
}

/// A page of wikitext, and a dump of it.
pub fn wikitext(edits: &[u8]) -> bool {
    let sample = "<mediawiki><case>first-letter</case><namespace key=\"14\">K</namespace><page><title>é</title><ns>0</ns><id>1</id><redirect title=\"a\"/><text>\
        {{a|{|\n|}\n}}'''[[b%20&amp;#c|ß]]'''<ref a=b>[http://d e]</ref><!-- f --><nowiki>[[</nowiki>[[K:g|h]]\n* [[:de:i]] __HIDDENCAT__</text></page></mediawiki>";
    let (block, mut parsed) = (Block::new(edited(sample.as_bytes(), edits), 1), wikitext::Parsed::default());
    let text = String::from_utf8_lossy(&block.bytes);
    parsed.read(&text, &xml::site(&text).unwrap_or_default());
    assert!(
        !parsed.text.contains(['\t', '\n', '\r'])
            && !parsed.links.contains(['\t', '\n'])
            && !parsed.categories.contains('\n')
    );
    xml::for_each_page(&block, |_| Ok(())).is_ok()
}

/// The arrays of a SciPy matrix. They are zipped after the edits, so that no checksum stops them.
pub fn npy(edits: &[u8]) -> bool {
    let numbers = |numbers: &[i32]| {
        (
            "<i4",
            format!("{},", numbers.len()),
            numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
        )
    };
    let arrays = [
        ("|S3", String::new(), b"csr".to_vec()),
        numbers(&[2, 3]),
        numbers(&[5, 6]),
        numbers(&[0, 2]),
        numbers(&[0, 1, 2]),
        numbers(&[0, 1]),
        numbers(&[2, 0]),
    ];
    let files = arrays.map(|(kind, shape, data): (&str, String, Vec<u8>)| {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}\n");
        [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
    });
    let (mut archive, bytes) =
        (zip::ZipWriter::new(Cursor::new(Vec::new())), edited(&files.join(&b'@'), edits));
    for (name, file) in ["format", "shape", "data", "indices", "indptr", "row", "col"]
        .iter()
        .zip(bytes.split(|&byte| byte == b'@'))
    {
        let stored =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), stored).expect("memory takes any name");
        archive.write_all(file).expect("memory takes any bytes");
    }
    archive.finish().is_ok_and(|bytes| npz::matrix(bytes).is_ok())
}

/// The Extreme Classification Repository's format.
pub fn repository(edits: &[u8]) -> bool {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(&edited(b"3 10 6\n0,4 1:0.5 7:2e1\n5 3:1 3:-1 # note\r\n 2:0.25\n", edits))
        .expect("room for it");
    let (reader, location) =
        (Reader { columns: &[], split: None, watch: &Unwatched }, Location::new(file.path(), Format::Xmc));
    [Table::Labels, Table::Scores]
        .into_iter()
        .filter(|&table| reader.read(&location, table, |_| Ok(())).is_ok())
        .count()
        > 0
}

static TRAINED: LazyLock<(Items, Vec<u8>)> = LazyLock::new(|| {
    let names = ["red", "green", "blue", "red apple", "green apple", "blue sky", "sky", "apples"];
    let (labels, mut queries) =
        (LabelKeys::sorted(&names[..3].iter().copied().collect()).0, NameTable::default());
    names[..3].iter().for_each(|name| _ = queries.intern(name));
    let matrix = Matrix::from_fn((8, 3), |item, row| {
        row.extend((0..3).filter(|id| id % 3 != item as u32 % 4).map(|id| Entry::new(id, 1.0)))
    });
    let items = Items {
        names: names.into_iter().collect(),
        graph: Some(Graph { queries: queries.into_strings(), edges: matrix.clone() }),
        texts: Some(Texts { strings: names.into_iter().collect(), indices: (0..8).map(Some).collect() }),
        features: Some(matrix.clone()),
        feature_length: None,
        scores: vec![Scores { labels: labels.clone(), ranked: matrix.clone() }],
    };
    let (examples, mut bytes) =
        (Examples { labels, truth: Truth::new(matrix, None), ..Examples::default() }, Vec::new());
    Fit {
        encoder: None,
        cache: &labelprune_core::encoder::NoCache,
        items: &items,
        examples: &examples,
        others: &[],
        drop: &[],
        settings: &Settings::default(),
        watch: &Unwatched,
    }
    .run()
    .and_then(|new| new.assess(None).model.write(&mut bytes))
    .expect("the sample trains");
    (items, bytes)
});

/// A model with every source, whose checksum is made to match. If it loads, it must work.
pub fn model(edits: &[u8]) -> bool {
    let (items, sample) = &*TRAINED;
    let mut bytes = edited(&sample[..sample.len() - 8], edits);
    bytes.extend(file::checksum(&bytes).to_le_bytes());
    let Ok(model) = Model::from_bytes(&bytes) else { return false };
    _ = (model.verdicts().by_harm(), model.substitutions(3), model.select(Some(Cut::Precision(0.1)), &[]));
    if let (Ok(binding), Ok(selection)) = (model.bind(items), model.select(None, &[])) {
        let mut labeller = model.labeller();
        [3, 7].into_iter().for_each(|row| _ = labeller.explain(&binding, row, &selection, None, 3));
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const PARSERS: [fn(&[u8]) -> bool; 5] = [sql, wikitext, npy, repository, model];

    #[test]
    fn the_samples_are_valid() {
        assert_eq!(PARSERS.map(|parser| parser(&[])), [true; 5]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn damage_causes_no_panic_and_gets_the_same_answer_twice(edits in prop::collection::vec(any::<u8>(), 0..24)) {
            prop_assert_eq!(PARSERS.map(|parser| parser(&edits)), PARSERS.map(|parser| parser(&edits)));
        }
    }
}
