//! Turns tables into matrices whose rows and columns agree across files.

use crate::collected::Collected;
use crate::error::{Error, Result, shown};
use crate::{Batch, Place, Reader, Table};
use labelprune_core::items::{Graph, Texts};
use labelprune_core::labels::{LabelName, LabelNames};
use labelprune_core::sparse::{Entry, Matrix, MatrixBuilder, rank_as_given, sum_repeats, to_set};
use labelprune_core::store::{Labels, NameTable, Strings};

/// Gives items and labels their ids as files are read. Items keep the order of first appearance, so
/// those of the first file, the examples, are the first rows.
pub struct Loader<'a> {
    reader: Reader<'a>,
    items: NameTable,
    labels: NameTable,
    /// The first file that named its items by number, and how many it had.
    numbered: Option<(String, usize)>,
    /// The number of the first row of the next such file, which continues the others unless it is 0.
    first_number: usize,
    /// The first file of labels, and whether it names its items by number.
    first: Option<(Place, bool)>,
    /// The inputs that came in one file with labels.
    carried: Collected,
}

/// A table with labels in it, which waits for the label set to be complete.
pub struct Pairs {
    builder: MatrixBuilder,
    table: Table,
    /// The number of items known once it was read.
    height: usize,
}

/// The complete label set.
pub struct LabelIds {
    /// The labels, sorted.
    pub labels: Labels,
    /// The place there of each label, in the order read.
    ids: Vec<u32>,
}

impl Pairs {
    /// Which kind of table it is.
    pub fn table(&self) -> Table {
        self.table
    }

    /// The matrix: a set of labels in each row, or a ranking for scores.
    pub fn finish(self, LabelIds { labels, ids }: &LabelIds) -> Matrix {
        let height = if self.table == Table::Parents { ids.len() } else { self.height };
        let matrix = self.builder.finish((height, labels.len()), |row| {
            row.iter_mut().for_each(|label| label.id = ids[label.index()]);
            if self.table == Table::Scores { rank_as_given(row) } else { to_set(row) }
        });
        if self.table != Table::Parents {
            return matrix;
        }
        let mut as_read = vec![0; ids.len()];
        ids.iter()
            .enumerate()
            .filter(|&(_, &id)| id != u32::MAX)
            .for_each(|(read, &id)| as_read[id as usize] = read);
        Matrix::from_fn((labels.len(), labels.len()), |label, row| {
            row.extend_from_slice(matrix.row(as_read[label]))
        })
    }
}

/// The ids of one column's names.
fn intern(names: &mut NameTable, batch: &Batch, column: usize, place: &Place) -> Result<Vec<u32>> {
    if names.list().len() + batch.numbers.len() > NameTable::LIMIT {
        return Err(
            place.problem(format!("it has more than the limit of {} different names", NameTable::LIMIT))
        );
    }
    let mut ids = Vec::with_capacity(batch.numbers.len());
    names.intern_all(&batch.hashes[column], |row| batch.columns[column].get(row), &mut ids);
    Ok(ids)
}

fn intern_both(
    first: &mut NameTable,
    second: &mut NameTable,
    batch: &Batch,
    place: &Place,
) -> Result<[Vec<u32>; 2]> {
    let (first, second) = rayon::join(|| intern(first, batch, 0, place), || intern(second, batch, 1, place));
    Ok([first?, second?])
}

/// Checks that a file joins the items known before it.
struct Overlap {
    known: usize,
    shared: bool,
    first: Option<u32>,
}

impl Overlap {
    fn see(&mut self, items: &[u32]) {
        self.first = self.first.or(items.first().copied());
        self.shared = self.shared || items.iter().any(|&item| (item as usize) < self.known);
    }
}

impl<'a> Loader<'a> {
    /// A loader that knows no item yet.
    pub fn new(reader: Reader<'a>) -> Self {
        Self {
            reader,
            items: NameTable::default(),
            labels: NameTable::default(),
            numbered: None,
            first_number: 0,
            first: None,
            carried: Collected::default(),
        }
    }

    /// The number of items so far.
    pub fn items(&self) -> usize {
        self.items.list().len()
    }

    /// The items' names.
    pub fn into_names(self) -> Strings {
        self.items.into_strings()
    }

    /// Reads a table, giving `sink` each batch with the ids of its two columns. The column that is
    /// not the item goes to `others`. If `examples` is not 0, the table must have one of that many
    /// first items.
    fn read(
        &mut self,
        (place, table): (&Place, Table),
        examples: usize,
        mut others: Option<&mut NameTable>,
        mut sink: impl FnMut(&Batch, &[u32], &[u32]) -> Result<()> + Send,
    ) -> Result<()> {
        let mut overlap = Overlap { known: examples, shared: false, first: None };
        let first_number = std::mem::take(&mut self.first_number);
        let numbered = self.reader.read_from(first_number, place, table, |batch| {
            let [items, others] = match (table, &mut others) {
                (Table::Graph, Some(queries)) => {
                    let [queries, items] = intern_both(queries, &mut self.items, &batch, place)?;
                    [items, queries]
                }
                (_, Some(others)) => intern_both(&mut self.items, others, &batch, place)?,
                (_, None) => [intern(&mut self.items, &batch, 0, place)?, Vec::new()],
            };
            overlap.see(&items);
            sink(&batch, &items, &others)
        })?;
        if let Some(rows) = numbered.filter(|_| first_number == 0) {
            self.check_numbered(place, rows, examples)?;
        }
        match overlap.first {
            None if examples > 0 && table != Table::Scores => {
                Err(place.problem("it has no rows, so there is nothing to learn from"))
            }
            Some(first) if examples > 0 && !overlap.shared => {
                let [ours, theirs] = [first as usize, 0].map(|item| shown(self.items.list().get(item)));
                Err(place.problem(format!(
                    "it shares no item with the labels: it has names like {ours}, and they have names like {theirs}; name the items alike in both"
                )))
            }
            _ => Ok(()),
        }
    }

    /// Checks that a file whose items are row numbers joins the others for sure, not by accident.
    fn check_numbered(&mut self, place: &Place, rows: usize, examples: usize) -> Result<()> {
        let (other, count) = self.numbered.get_or_insert_with(|| (place.to_string(), rows));
        if *count != rows {
            return Err(place.problem(format!(
                "it has {rows} rows but {other} has {count}; files without item names join row by row"
            )));
        }
        let mut names = (0..examples).map(|item| self.items.list().get(item));
        names.find(|name| !name.parse::<usize>().is_ok_and(|row| row < rows)).map_or(Ok(()), |name| {
            Err(place.problem(format!("its {rows} items are named by row number from 0, but the labels have the item {}; name the items alike in both", shown(name))))
        })
    }

    /// Reads labels or scores. See [`graph`](Self::graph) for `examples`.
    pub fn pairs(&mut self, place: &Place, table: Table, examples: usize) -> Result<Pairs> {
        let (mut builder, mut labels) = (MatrixBuilder::default(), std::mem::take(&mut self.labels));
        let (mut carried, takes_features) =
            (std::mem::take(&mut self.carried), self.first.is_none() || self.first_number > 0);
        self.read((place, table), examples, Some(&mut labels), |batch, items, labels| {
            if takes_features {
                carried.add_features(batch, items);
            }
            carried.add_carried_texts(batch, items);
            for (row, &item) in
                items.iter().enumerate().filter(|&(row, _)| !batch.columns[1].get(row).is_empty())
            {
                builder.push(item, Entry::new(labels[row], batch.numbers[row]));
            }
            Ok(())
        })?;
        (self.labels, self.carried) = (labels, carried);
        self.first.get_or_insert_with(|| (place.clone(), self.numbered.is_some()));
        Ok(Pairs { builder, table, height: self.items() })
    }

    /// Reads the labels of further items. If the examples' file held their inputs too and no names, so
    /// may this one, and its rows are numbered on from theirs.
    pub fn validation(&mut self, place: &Place) -> Result<Pairs> {
        let carries = self.carried.has_features() || self.carried.has_texts();
        self.first_number = self.numbered.as_ref().filter(|_| carries).map_or(0, |(_, rows)| *rows);
        self.pairs(place, Table::Labels, 0)
    }

    /// Reads predictions for the `examples`. Were those row numbers and these names, they would join by accident.
    pub fn judged(&mut self, place: &Place, examples: usize) -> Result<Pairs> {
        let pairs = self.pairs(place, Table::Scores, examples)?;
        match self.first.as_ref().filter(|(_, is_numbered)| *is_numbered && self.items() > examples) {
            None => Ok(pairs),
            Some((labels, _)) => Err(place.problem(format!(
                "it has the item {}, but the {examples} items of {labels} are named by row number from 0; name the items alike in both",
                shown(self.items.list().get(examples))
            ))),
        }
    }

    /// Reads labels that belong to other items, such as a training set's, into the same label set.
    pub fn foreign_labels(&mut self, place: &Place) -> Result<Pairs> {
        let own = (std::mem::take(&mut self.items), self.numbered.take());
        let pairs = self.pairs(place, Table::Labels, 0);
        (self.items, self.numbered) = own;
        pairs
    }

    /// Reads the labels' parents.
    pub fn parents(&mut self, place: &Place) -> Result<Pairs> {
        let mut builder = MatrixBuilder::default();
        self.reader.read(place, Table::Parents, |batch| {
            for (label, parent, _) in batch.rows().filter(|(_, parent, _)| !parent.is_empty()) {
                builder.push(self.labels.intern(label), Entry::new(self.labels.intern(parent), 1.0));
            }
            Ok(())
        })?;
        Ok(Pairs { builder, table: Table::Parents, height: 0 })
    }

    /// Reads the names that some of `labels` go by, ordered by label.
    pub fn label_names(&self, place: &Place, labels: &Labels) -> Result<LabelNames> {
        let (mut names, mut first) = (Vec::new(), None);
        self.reader.read(place, Table::Names, |batch| {
            for (label, name, _) in batch.rows().filter(|(_, name, _)| !name.is_empty()) {
                first.get_or_insert_with(|| shown(label));
                names.extend(labels.find(label).map(|label| LabelName { label, text: name.into() }));
            }
            Ok(())
        })?;
        if let Some((first, known)) = first.zip(labels.iter().next()).filter(|_| names.is_empty()) {
            return Err(place.problem(format!(
                "it names none of the labels: it has labels like {first}, and they are like {}",
                shown(known)
            )));
        }
        Ok(LabelNames::new(names))
    }

    /// Closes the label set; tables read afterwards start a new one.
    pub fn label_ids(&mut self) -> LabelIds {
        let (labels, ids) = Labels::sorted(&std::mem::take(&mut self.labels).into_strings());
        LabelIds { labels, ids }
    }

    /// Reads a list of items, and returns their rows in its order, each once.
    pub fn list(&mut self, place: &Place) -> Result<Vec<u32>> {
        let mut rows = Vec::new();
        self.read((place, Table::Items), 0, None, |_, items, _| {
            rows.extend_from_slice(items);
            Ok(())
        })?;
        let mut seen = vec![false; self.items()];
        rows.retain(|&row| !std::mem::replace(&mut seen[row as usize], true));
        Ok(rows)
    }

    /// `place`, unless it is the file of labels and every row of it is an example, so that all its inputs are read.
    fn unread<'p>(&self, place: Option<&'p Place>) -> Option<&'p Place> {
        place.filter(|place| {
            self.first.as_ref().is_none_or(|(labels, is_numbered)| !is_numbered || labels.path != place.path)
        })
    }

    fn collision(&self, place: &Place) -> Error {
        let labels = self.first.as_ref().map_or(String::new(), |(labels, _)| labels.to_string());
        Error::Call(format!(
            "{labels} already holds that input, and the items of {place} would collide with its row numbers; run `train` on the first, then `predict` on the second"
        ))
    }

    /// Reads features, or takes those that came with the labels. See [`graph`](Self::graph) for `examples`.
    pub fn features(&mut self, place: Option<&Place>, examples: usize) -> Result<Option<Matrix>> {
        if self.carried.has_features() {
            return self
                .unread(place)
                .map_or(Ok(()), |place| Err(self.collision(place)))
                .map(|()| Some(self.carried.take_features()));
        }
        let (Some(place), mut collected) = (place, Collected::default()) else { return Ok(None) };
        self.read((place, Table::Features), examples, None, |batch, items, _| {
            collected.add_features(batch, items);
            Ok(())
        })?;
        Ok(Some(collected.take_features()))
    }

    /// Reads texts, beside any that came with the labels. See [`graph`](Self::graph) for `examples`.
    pub fn texts(&mut self, place: Option<&Place>, examples: usize) -> Result<Option<Texts>> {
        let (carries, mut collected) = (self.carried.has_texts(), std::mem::take(&mut self.carried));
        let Some(place) = (if carries { self.unread(place) } else { place }) else {
            return Ok(carries.then(|| collected.take_texts()));
        };
        let mut collision = self
            .first
            .as_ref()
            .filter(|(_, is_numbered)| carries && *is_numbered)
            .map(|_| self.collision(place));
        collected.expect_texts(place);
        self.read((place, Table::Texts), if carries { 0 } else { examples }, None, |batch, items, _| {
            collected.add_texts(batch, items);
            collision.take_if(|_| items.iter().any(|&item| (item as usize) < examples)).map_or(Ok(()), Err)
        })?;
        Ok(Some(collected.take_texts()))
    }

    /// Reads a graph. It must have one of the first `examples` items, unless that is 0.
    pub fn graph(&mut self, place: &Place, examples: usize) -> Result<Graph> {
        let (mut builder, mut queries) = (MatrixBuilder::default(), NameTable::default());
        self.read((place, Table::Graph), examples, Some(&mut queries), |batch, items, queries| {
            for ((&item, &query), &weight) in items.iter().zip(queries).zip(&batch.numbers) {
                builder.push(item, Entry::new(query, weight));
            }
            Ok(())
        })?;
        let edges = builder.finish((self.items(), queries.list().len()), sum_repeats);
        Ok(Graph { queries: queries.into(), edges })
    }
}
