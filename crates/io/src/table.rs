//! The kinds of table, their columns, and how those are found among a file's.

use crate::error::{Error, shown};
use labelprune_core::{Argument, Message, message};

/// A kind of table. Each has a name column, then maybe a second column, then maybe a number
/// or a language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// `item`, `label`
    Labels,
    /// `query`, `item`, optional `weight`
    Graph,
    /// `item`, `text`
    Texts,
    /// `item`, `label`, optional `score`
    Scores,
    /// `label`, `name`, optional `language`
    Names,
    /// `label`, `parent`
    Parents,
    /// `item`, or an item a line
    Items,
    /// `label`, optional `verdict`, or a label a line
    Drop,
    /// `item`, `vector`, or a row of numbers for each item
    Features,
    /// `label`, `vector`, or a row of numbers for each label
    LabelFeatures,
}

/// A column's own name, then the others that it usually goes by.
type Column = &'static [&'static str];
const ITEM: Column = &["item", "url", "page", "id", "item_id", "document_id"];
const LABEL: Column = &["label", "tag", "category", "subject"];
const VECTOR: Column = &["vector", "embedding"];
/// Only formats with lists take these: elsewhere a cell of several labels would be read as one.
const LABEL_LISTS: Column = &["labels", "tags", "categories", "subjects"];

/// For each of a table's columns, its place among a file's.
pub(crate) type Places = [Option<usize>; 3];

impl Table {
    const ALL: [Table; 10] = [
        Self::Labels,
        Self::Graph,
        Self::Texts,
        Self::Scores,
        Self::Names,
        Self::Parents,
        Self::Items,
        Self::Drop,
        Self::Features,
        Self::LabelFeatures,
    ];

    /// Its name, its columns, and how many of them a file must have.
    fn shape(self) -> (&'static str, &'static [Column], usize) {
        match self {
            Self::Labels => ("labels", &[ITEM, LABEL], 2),
            Self::Graph => ("graph", &[&["query"], ITEM, &["weight", "clicks", "count"]], 2),
            Self::Texts => ("texts", &[ITEM, &["text"]], 2),
            Self::Scores => {
                ("scores", &[ITEM, LABEL, &["score", "probability", "prob", "proba", "confidence"]], 2)
            }
            Self::Names => ("names", &[LABEL, &["name"], &["language", "lang"]], 2),
            Self::Parents => ("parents", &[LABEL, &["parent"]], 2),
            Self::Features => ("features", &[ITEM, VECTOR], 2),
            Self::LabelFeatures => ("label_features", &[LABEL, VECTOR], 2),
            Self::Items => ("items", &[ITEM], 1),
            Self::Drop => ("drop", &[&["label"], &["verdict"]], 1),
        }
    }

    /// The kind of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|table| table.name() == name)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.shape().0
    }

    /// The name of one of its columns.
    pub fn column(self, index: usize) -> &'static str {
        self.shape().1[index][0]
    }

    /// Whether one of its first two columns holds labels.
    #[inline]
    pub(crate) fn has_labels_in(self, column: usize) -> bool {
        matches!(
            (self, column),
            (Self::Labels | Self::Scores, 1)
                | (Self::Names | Self::Drop | Self::LabelFeatures, 0)
                | (Self::Parents, _)
        )
    }

    /// Whether its second column holds vectors.
    pub(crate) fn has_vectors(self) -> bool {
        matches!(self, Self::Features | Self::LabelFeatures)
    }

    /// Whether a file may be a bare list of names.
    pub(crate) fn may_be_bare(self) -> bool {
        matches!(self, Self::Items | Self::Drop)
    }
}

/// The user's word on where a table's columns are: by name, or by numbers from 1 for a file that has
/// no header.
#[derive(Clone, Debug)]
pub struct ColumnChoice {
    table: Table,
    columns: Vec<String>,
}

impl ColumnChoice {
    /// The choice of these `columns` for the table of this name.
    pub fn new(table: &str, columns: &[impl AsRef<str>]) -> Result<Self, Error> {
        let name = &if table == "predictions" { "scores".into() } else { table.replace('-', "_") };
        let Some(table) = Table::named(name) else {
            let tables = Table::ALL.map(Table::name).join(", ");
            return Err(Error::call(format!("there is no table {}; choose one of {tables}", shown(name))));
        };
        let columns: Vec<String> =
            columns.iter().map(|column| column.as_ref().trim().to_lowercase()).collect();
        let (_, own, required) = table.shape();
        let distinct = columns
            .iter()
            .enumerate()
            .all(|(i, column)| !column.is_empty() && !columns[..i].contains(column));
        if !distinct || !(required..=own.len()).contains(&columns.len()) {
            let own: Vec<_> = own.iter().map(|column| column[0]).collect();
            return Err(Error::call(format!(
                "name a different column for each of {}, in that order",
                own.join(", ")
            )));
        }
        Ok(Self { table, columns })
    }
}

/// Finds a table's columns in a file.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub table: Table,
    chosen: Option<&'a [String]>,
}

impl<'a> Wanted<'a> {
    pub fn new(table: Table, choices: &'a [ColumnChoice]) -> Self {
        Self {
            table,
            chosen: choices.iter().rfind(|choice| choice.table == table).map(|choice| &choice.columns[..]),
        }
    }

    /// The places that the user gave by number, which also says that there is no header.
    pub fn numbered(self) -> Option<Places> {
        let mut places = [None; 3];
        for (place, column) in places.iter_mut().zip(self.chosen?) {
            *place = Some(column.parse::<usize>().ok()?.checked_sub(1)?);
        }
        Some(places)
    }

    /// The places of the columns among `header`, if all that are needed are there.
    pub fn find(
        self,
        header: &[impl AsRef<str>],
        may_be_list: impl Fn(usize) -> bool,
    ) -> Result<Option<Places>, Message> {
        let (_, columns, required) = self.table.shape();
        let (mut places, mut rivals) = ([None; 3], None);
        for (index, column) in columns.iter().enumerate().take(self.chosen.map_or(3, <[_]>::len)) {
            let answers = |&place: &usize| {
                let (name, others) = (
                    header[place].as_ref().trim(),
                    if *column == LABEL && may_be_list(place) { LABEL_LISTS } else { &[] },
                );
                match self.chosen {
                    Some(chosen) => chosen[index] == name.to_lowercase(),
                    None => column.iter().chain(others).any(|known| known.eq_ignore_ascii_case(name)),
                }
            };
            let mut found = (0..header.len()).filter(answers);
            places[index] = found.next();
            rivals = rivals.or(places[index].zip(found.next()).map(|both| (column[0], both)));
        }
        // With no other column, none can be an id under an unknown name.
        if self.table.has_vectors() && header.len() == 1 && places[1].is_some() && self.chosen.is_none() {
            return Ok(Some(places));
        }
        if places[..self.chosen.map_or(required, <[_]>::len)].contains(&None) {
            return Ok(None);
        }
        rivals.map_or(Ok(Some(places)), |(column, (a, b))| {
            let (a, b) = (shown(header[a].as_ref()), shown(header[b].as_ref()));
            Err(message![
                format!("both {a} and {b} could be the {column} column; choose with "),
                self.choice_by_name()
            ])
        })
    }

    /// Whether a column of this name would be one of the table's.
    pub fn uses(self, name: &str) -> bool {
        let own = || {
            self.table
                .shape()
                .1
                .iter()
                .flat_map(|column| *column)
                .any(|known| known.eq_ignore_ascii_case(name))
        };
        self.chosen.map_or_else(own, |chosen| chosen.contains(&name.to_lowercase()))
    }

    /// The choice that the user could make, with a placeholder for each name.
    fn choice_by_name(self) -> Argument {
        let (table, columns, _) = self.table.shape();
        Argument::Columns { table, columns: columns.iter().map(|column| column[0].to_uppercase()).collect() }
    }

    /// The choice for a file that has the columns in their usual order, and no header.
    fn choice_by_number(self) -> Argument {
        let (table, columns, _) = self.table.shape();
        Argument::Columns { table, columns: (1..=columns.len()).map(|number| number.to_string()).collect() }
    }

    /// The message for a file that lacks the columns and starts with `found`.
    pub fn missing(self, found: &str, numbers_help: bool) -> Message {
        let (_, columns, required) = self.table.shape();
        let own = || columns[..required].iter().map(|column| column[0].to_string()).collect();
        let names: Vec<String> = self.chosen.map_or_else(own, <[_]>::to_vec);
        let problem = format!("expected the columns {} but found {}", names.join(" and "), shown(found));
        let advice = message![problem, "; name the columns with ", self.choice_by_name()];
        if !numbers_help {
            return advice;
        }
        message![advice, ", or, if there is no header, number them, as in ", self.choice_by_number()]
    }
}
