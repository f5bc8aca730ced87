//! The cells of one table of labels, kept until it is whole: only then is it known whether they are lists.

use crate::batch::{Batch, clean_label};
use crate::error::shown;
use crate::lists;
use labelprune_core::Argument::Setting;
use labelprune_core::roles::ListStyle;
use labelprune_core::store::NameTable;
use labelprune_core::{Message, message};

/// A table has a row for each item if it has at most this many rows an item. A few may be there twice.
const ROWS_AN_ITEM: f64 = 1.05;

#[derive(Clone, Copy)]
struct Row {
    item: u32,
    cell: u32,
}

#[derive(Default)]
pub(super) struct LabelCells {
    pub cells: NameTable,
    rows: Vec<Row>,
    has_lists: bool,
    expects_lists: bool,
    denied: usize,
}

impl LabelCells {
    /// Adds the rows of a batch, which have these items and cells.
    pub fn add(&mut self, batch: &Batch, items: &[u32], cells: &[u32]) {
        self.rows.extend(items.iter().zip(cells).map(|(&item, &cell)| Row { item, cell }));
        self.has_lists |= batch.has_lists;
        self.expects_lists |= batch.expects_lists;
        self.denied += batch.denied;
    }

    fn text(&self, row: &Row) -> &str {
        self.cells.list().get(row.cell as usize)
    }

    fn push(&mut self, item: u32, label: &str) {
        let cell = self.cells.intern(label);
        self.rows.push(Row { item, cell });
    }

    fn has_a_row_an_item(&self) -> bool {
        let height = self.rows.iter().map(|row| row.item as usize + 1).max().unwrap_or(0);
        let mut is_seen = vec![false; height];
        let items =
            self.rows.iter().filter(|row| !std::mem::replace(&mut is_seen[row.item as usize], true)).count();
        self.rows.len() as f64 <= ROWS_AN_ITEM * items as f64
    }

    fn style(&self, split: Option<&str>) -> Result<ListStyle, Message> {
        match split {
            _ if self.has_lists => Ok(ListStyle::Single),
            Some(split) => Ok(lists::chosen(split)),
            None if self.has_a_row_an_item() => {
                lists::detect(self.rows.iter().map(|row| self.text(row)), self.expects_lists)
            }
            None => Ok(ListStyle::Single),
        }
    }

    fn split(&self, style: &ListStyle) -> Result<Self, String> {
        let mut split = Self::default();
        for row in &self.rows {
            for label in lists::split(self.text(row), style) {
                split.push(row.item, &clean_label(&label)?);
            }
        }
        Ok(split)
    }

    /// If every item has an equally long list of 0 and 1, the labels that those stand for: their positions.
    fn of_indicators(&self) -> Option<Self> {
        let mark = |row: &Row| match self.text(row) {
            "1" | "1.0" | "true" | "True" => Some(true),
            "0" | "0.0" | "false" | "False" => Some(false),
            _ => None,
        };
        let lists = || self.rows.chunk_by(|a, b| a.item == b.item);
        let length = lists().next()?.len();
        // A label that is given twice counts once, so a list must have both marks to be more than that.
        let has_both = |list: &[Row]| list.iter().any(|row| mark(row) != mark(&list[0]));
        let are_marks = self.rows.iter().all(|row| mark(row).is_some());
        if !are_marks || lists().any(|list| list.len() != length) || !lists().any(has_both) {
            return None;
        }
        let mut labels = Self::default();
        for list in lists() {
            for position in (0..length).filter(|&position| mark(&list[position]) == Some(true)) {
                labels.push(list[0].item, &position.to_string());
            }
        }
        Some(labels)
    }

    fn note_lists(&self, style: &ListStyle, notes: &mut Vec<Message>) {
        let cells = || self.rows.iter().map(|row| self.text(row));
        if let Some(list) = cells().find(|cell| lists::split(cell, style).len() > 1) {
            notes.push(message![
                format!("cells such as {} were read as several labels; if each is one, give ", shown(list)),
                Setting("split"),
                " none."
            ]);
        }
        let empty = cells().filter(|cell| lists::split(cell, style).is_empty()).count();
        if empty > 0 {
            notes.push(message![
                format!("{empty} items with an empty cell were taken to have no label; if theirs are unknown, give the file as one table, without "),
                Setting("labels"),
                "."
            ]);
        }
    }

    /// The same rows with one label in each. It adds to `notes` what it made of them.
    pub fn settle(self, split: Option<&str>, notes: &mut Vec<Message>) -> Result<Self, Message> {
        if self.denied > 0 {
            notes.push(
                format!("{} rows gave no label, since they say 0, no or nothing beside it.", self.denied)
                    .into(),
            );
        }
        let style = self.style(split)?;
        if style != ListStyle::Single && split.is_none() {
            self.note_lists(&style, notes);
        }
        let single = if style == ListStyle::Single { self } else { self.split(&style)? };
        let Some(positions) = single.of_indicators() else { return Ok(single) };
        notes
            .push("its lists hold only 0 and 1, so the labels are the positions of the ones, from 0.".into());
        Ok(positions)
    }

    /// Each item with a label's id in `labels`. An empty label says that the item has none.
    pub fn pairs(self, labels: &mut NameTable) -> impl Iterator<Item = (u32, u32)> + use<> {
        let cells = self.cells.list();
        let id = |cell: usize| {
            Some(cells.get(cell)).filter(|label| !label.is_empty()).map(|label| labels.intern(label))
        };
        let ids: Vec<Option<u32>> = (0..cells.len()).map(id).collect();
        self.rows.into_iter().filter_map(move |row| Some((row.item, ids[row.cell as usize]?)))
    }
}
