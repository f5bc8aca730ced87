//! Wikimedia's dumps.

use super::edited;
use crate::blocks::Block;
use crate::wikipedia::{sql, wikitext, xml};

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
