//! Picks the measures that a rule names, and transforms them as it says.

use super::measure::{Measure, Transform};
use super::pool::CandidatePool;
use super::table::Table;
use crate::sparse::Entry;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The value 1 in [`Evidence`], or a doubling under a logarithm.
pub const UNIT: f32 = 1024.0;
/// Added to this, a value near 0 has its 1024ths in the float's last bits.
const LINEAR_BASE: f32 = 1.5 * 8192.0;
/// A float's bits are a good enough logarithm: smooth, rising, and nearly free. This many of its 23
/// fraction bits are dropped to leave 1024 steps to a doubling.
const LOG_SHIFT: u32 = 13;

/// One measure in a [`Table`].
#[derive(Clone, Copy)]
pub struct TableColumn {
    /// The index of the source that it belongs to, if it belongs to one.
    pub source: Option<usize>,
    /// The measure.
    pub measure: Measure,
}

impl TableColumn {
    /// How a newly fitted rule reads it, if it does.
    pub fn for_new_rule(&self) -> Option<Column> {
        Some(Column::new(self.source, self.measure.name, self.measure.transform?))
    }
}

/// One measure that a rule reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The index of the source that it belongs to, if it belongs to one.
    pub source: Option<usize>,
    /// The measure's name.
    pub measure: String,
    /// How the rule sees it.
    pub transform: Transform,
    /// The least value that the rule was fitted on, after the transform. Past that range a network
    /// would extrapolate, so values are held within it.
    pub least: i16,
    /// The most.
    pub most: i16,
}

impl Column {
    /// A column whose values may be any.
    pub fn new(source: Option<usize>, measure: &str, transform: Transform) -> Self {
        Self { source, measure: measure.into(), transform, least: i16::MIN, most: i16::MAX }
    }
}

/// One item's candidates, as a rule sees them.
#[derive(Clone, Default)]
pub struct Evidence {
    /// The labels, each with the mean strength that the sources gave it.
    pub candidates: Vec<Entry>,
    /// For each candidate, a value for each column. They are 16-bit, since those of all held-out
    /// examples are kept.
    pub values: Vec<i16>,
}

/// Reads a rule's columns from tables.
#[derive(Clone)]
pub struct ColumnReader {
    /// Where the columns lie in a table's row. Neighbours form one run, so that they are read in bulk.
    runs: Vec<Range<usize>>,
    /// For each column, its floor, or 0 if it is linear.
    floors: Vec<f32>,
    least: Vec<i16>,
    most: Vec<i16>,
}

#[inline(always)]
fn quantise(value: f32, floor: f32) -> i16 {
    let is_log = floor > 0.0;
    let base = if is_log { floor } else { LINEAR_BASE };
    let bits = ((value + base).to_bits() as i32).wrapping_sub(base.to_bits() as i32);
    let steps = if is_log { bits >> LOG_SHIFT } else { bits };
    steps.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

impl ColumnReader {
    /// Finds each of the `wanted` columns by its name among those that tables will have.
    pub fn new(wanted: &[Column], available: &[TableColumn]) -> Option<Self> {
        let mut reader = Self {
            runs: Vec::new(),
            floors: Vec::new(),
            least: wanted.iter().map(|column| column.least).collect(),
            most: wanted.iter().map(|column| column.most).collect(),
        };
        for column in wanted {
            let is_it =
                |other: &TableColumn| other.source == column.source && other.measure.name == column.measure;
            let index = available.iter().position(is_it)?;
            match reader.runs.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                _ => reader.runs.push(index..index + 1),
            }
            reader.floors.push(match column.transform {
                Transform::Linear => 0.0,
                Transform::Log(floor) => floor,
            });
        }
        Some(reader)
    }

    /// Sets `evidence` to the pool's candidates with their values from `table`.
    pub fn read(&self, pool: &CandidatePool, table: &Table, evidence: &mut Evidence) {
        dispatch!(Level::new(), _simd => self.fill(pool, table, evidence));
    }

    #[inline(always)]
    fn fill(&self, pool: &CandidatePool, table: &Table, evidence: &mut Evidence) {
        pool.candidates().clone_into(&mut evidence.candidates);
        let columns = self.floors.len();
        evidence.values.resize(evidence.candidates.len() * columns, 0);
        let mut picked = Vec::new();
        for (row, values) in table.rows().zip(evidence.values.chunks_exact_mut(columns)) {
            let raw = if let [run] = &self.runs[..] {
                &row[run.clone()]
            } else {
                picked.clear();
                for run in &self.runs {
                    picked.extend_from_slice(&row[run.clone()]);
                }
                &picked
            };
            let ranges = self.least.iter().zip(&self.most);
            for ((value, (&raw, &floor)), (&least, &most)) in
                values.iter_mut().zip(raw.iter().zip(&self.floors)).zip(ranges)
            {
                *value = quantise(raw, floor).max(least).min(most);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evidence::{Measures, measures};

    measures! {
        struct Three {
            first: "first", LINEAR;
            added: "added", LINEAR;
            last: "last", LINEAR;
        }
    }

    #[test]
    fn a_rule_reads_only_the_measures_that_it_names_and_as_it_saved_them() {
        let column = |measure: &str, transform| Column::new(Some(0), measure, transform);
        let available: Vec<_> =
            Three::ALL.iter().map(|&measure| TableColumn { source: Some(0), measure }).collect();
        let mut pool = CandidatePool::new(10);
        pool.add(7, 0.5);
        let mut table = Table::new(3);
        table.reset(1);
        table.part(0..3).typed()[0] = Three { first: -1.5, added: 9.0, last: 0.75 };

        let wanted = [
            column("last", Transform::Log(0.25)),
            column("first", Transform::Linear),
            Column { most: -2000, ..column("first", Transform::Linear) },
        ];
        let mut evidence = Evidence::default();
        ColumnReader::new(&wanted, &available).unwrap().read(&pool, &table, &mut evidence);
        assert_eq!(evidence.values, [2 * UNIT as i16, -1536, -2000]);
        assert!(ColumnReader::new(&[column("unheard of", Transform::Linear)], &available).is_none());
    }
}
