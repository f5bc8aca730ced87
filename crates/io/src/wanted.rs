//! Finds a table's columns among a file's.

use crate::error::{Error, shown};
use crate::location::Location;
use crate::table::{
    ACTION, Column, LABEL, LABEL_LISTS, PREDICTED, PROBABILITIES, Places, Table, VECTOR, is_among, is_index,
};
use labelprune_core::{Argument, Message, Watch, message};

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

fn placeholders(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|column| column[0].to_uppercase()).collect()
}

/// Finds a table's columns in a file.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub table: Table,
    chosen: Option<&'a [String]>,
    /// Whether the rows stand for emitted labels, which those for review are not.
    pub only_emitted: bool,
}

impl<'a> Wanted<'a> {
    pub fn new(table: Table, choices: &'a [ColumnChoice]) -> Self {
        Self {
            table,
            chosen: choices.iter().rfind(|choice| choice.table == table).map(|choice| &choice.columns[..]),
            only_emitted: false,
        }
    }

    /// The place of the column that marks rows for review, if those are to be left out.
    pub fn action(self, header: &[impl AsRef<str>]) -> Option<usize> {
        header.iter().position(|name| self.only_emitted && is_among(name.as_ref(), &[ACTION]))
    }

    /// The places that the user gave by number, which also says that there is no header.
    pub fn numbered(self) -> Option<Places> {
        let mut places = [None; 3];
        for (place, column) in places.iter_mut().zip(self.chosen?) {
            *place = Some(column.parse::<usize>().ok()?.checked_sub(1)?);
        }
        Some(places)
    }

    /// Whether the user said where the columns are.
    pub fn is_chosen(self) -> bool {
        self.chosen.is_some()
    }

    /// The places in `header` that could be one of the table's columns.
    fn candidates(
        self,
        index: usize,
        header: &[impl AsRef<str>],
        is_list: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let column = self.table.shape().1[index];
        let all = |answers: &dyn Fn(usize, &str) -> bool| -> Vec<usize> {
            (0..header.len()).filter(|&place| answers(place, header[place].as_ref().trim())).collect()
        };
        if let Some(chosen) = self.chosen {
            return all(&|_, name| chosen.get(index) == Some(&name.to_lowercase()));
        }
        let plurals = if column == LABEL { LABEL_LISTS } else { &[] };
        let found = all(&|place, name| is_among(name, column) || (is_list(place) && is_among(name, plurals)));
        if found.is_empty() && self.table == Table::Labels {
            all(&|_, name| is_among(name, plurals))
        } else {
            found
        }
    }

    /// The places of whichever columns `header` has.
    pub fn locate(self, header: &[impl AsRef<str>], is_list: impl Fn(usize) -> bool) -> Places {
        let mut places = [None; 3];
        for (index, place) in places.iter_mut().enumerate().take(self.table.shape().1.len()) {
            *place = self.candidates(index, header, &is_list).first().copied();
        }
        places
    }

    /// The places of the columns among `header`, if all that are needed are there.
    pub fn find(
        self,
        header: &[impl AsRef<str>],
        is_list: impl Fn(usize) -> bool,
    ) -> Result<Option<Places>, Message> {
        let (_, columns, required) = self.table.shape();
        let has = |wanted: &str| header.iter().any(|name| is_among(name.as_ref(), &[wanted]));
        // Its target would pass for the predictions.
        if self.table == Table::Scores && !self.is_chosen() && has(PREDICTED) && has(PROBABILITIES) {
            return Err("a tagged table cannot be read as a stream; give its file".into());
        }
        let places = self.locate(header, &is_list);
        // With no other column, none can be an id under an unknown name.
        if self.table.has_vectors() && header.len() == 1 && places[1].is_some() && !self.is_chosen() {
            return Ok(Some(places));
        }
        if places[..self.chosen.map_or(required, <[_]>::len)].contains(&None) {
            return Ok(None);
        }
        for (index, column) in columns.iter().enumerate() {
            if let [a, b, ..] = self.candidates(index, header, &is_list)[..] {
                let [a, b] = [a, b].map(|place| shown(header[place].as_ref()));
                return Err(message![
                    format!("both {a} and {b} could be the {} column; choose with ", column[0]),
                    self.choice_by_name()
                ]);
            }
        }
        Ok(Some(places))
    }

    /// Whether a column of this name would be one of the table's.
    pub fn uses(self, name: &str) -> bool {
        self.locate(&[name], |_| true) != [None; 3]
    }

    /// Tells of the columns that are not read, where one of them might be a weight, a score or a decision.
    pub fn note_unused(
        self,
        header: &[impl AsRef<str>],
        places: Places,
        location: &Location,
        watch: &dyn Watch,
    ) {
        let may_have_third = matches!(self.table, Table::Labels | Table::Graph | Table::Scores);
        if !may_have_third || places[2].is_some() || self.is_chosen() {
            return;
        }
        let is_harmless =
            |name: &str| is_index(name) || is_among(name, &["text", "name"]) || is_among(name, VECTOR);
        let others = (0..header.len()).filter(|&place| !places.contains(&Some(place)));
        let unused: Vec<String> =
            others.map(|place| header[place].as_ref()).filter(|name| !is_harmless(name)).map(shown).collect();
        if !unused.is_empty() {
            let (table, columns, _) = self.table.shape();
            let choice = Argument::Columns { table, columns: placeholders(columns) };
            let found = format!("{location}: these columns were not used: {}.", unused.join(", "));
            watch.note(message![
                found,
                format!(" If one is the {}, name it with ", columns[2][0]),
                choice,
                "."
            ]);
        }
    }

    /// The columns that a choice usually names.
    fn usual_columns(self) -> &'static [Column] {
        let (_, columns, required) = self.table.shape();
        if self.table == Table::Labels { &columns[..required] } else { columns }
    }

    /// The choice that the user could make, with a placeholder for each name.
    fn choice_by_name(self) -> Argument {
        Argument::Columns { table: self.table.name(), columns: placeholders(self.usual_columns()) }
    }

    /// The choice for a file that has the columns in their usual order, and no header.
    fn choice_by_number(self) -> Argument {
        let numbers = (1..=self.usual_columns().len()).map(|number| number.to_string());
        Argument::Columns { table: self.table.name(), columns: numbers.collect() }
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
