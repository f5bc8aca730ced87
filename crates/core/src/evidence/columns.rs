//! Picks the measures that a rule names, and transforms them as it says.

use super::measure::{Measure, Transform};
use super::pool::CandidatePool;
use super::table::{LANES, Table};
use crate::sparse::Entry;
use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use serde::{Deserialize, Serialize};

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

/// Some of a rule's columns that lie side by side in a table, and so are read at once.
#[derive(Clone, Default)]
struct Group {
    /// The first one's index among the rule's columns, and in the table.
    first: usize,
    in_table: usize,
    len: usize,
    /// For each column, its floor, or 0 if it is linear.
    floors: [f32; LANES],
    least: [i32; LANES],
    most: [i32; LANES],
}

/// Reads a rule's columns from tables.
#[derive(Clone)]
pub struct ColumnReader {
    groups: Vec<Group>,
    columns: usize,
}

/// Some values as a rule sees them, given the `floors` of their columns.
#[inline(always)]
fn quantise<S: Simd>(simd: S, values: &[f32], floors: &[f32]) -> i32x16<S> {
    let floors = f32x16::from_slice(simd, floors);
    let is_log = floors.simd_gt(0.0);
    let base = is_log.select(floors, f32x16::splat(simd, LINEAR_BASE));
    let bits = (f32x16::from_slice(simd, values) + base).bitcast::<i32x16<S>>() - base.bitcast::<i32x16<S>>();
    is_log.select(bits >> LOG_SHIFT, bits)
}

impl ColumnReader {
    /// Finds each of the `wanted` columns by its name among those that tables will have.
    pub fn new(wanted: &[Column], available: &[TableColumn]) -> Option<Self> {
        let mut groups: Vec<Group> = Vec::new();
        for (first, column) in wanted.iter().enumerate() {
            let is_it =
                |other: &TableColumn| other.source == column.source && other.measure.name == column.measure;
            let in_table = available.iter().position(is_it)?;
            if !groups.last().is_some_and(|last| last.len < LANES && last.in_table + last.len == in_table) {
                groups.push(Group { first, in_table, ..Group::default() });
            }
            let group = groups.last_mut()?;
            if let Transform::Log(floor) = column.transform {
                group.floors[group.len] = floor;
            }
            group.least[group.len] = column.least.into();
            group.most[group.len] = column.most.into();
            group.len += 1;
        }
        Some(Self { groups, columns: wanted.len() })
    }

    /// Sets `evidence` to the pool's candidates with their values from `table`.
    pub fn read(&self, pool: &CandidatePool, table: &Table, evidence: &mut Evidence) {
        pool.candidates().clone_into(&mut evidence.candidates);
        let len = evidence.candidates.len() * self.columns;
        evidence.values.resize(len + LANES, 0);
        dispatch!(Level::new(), simd => self.fill(simd, table, &mut evidence.values));
        evidence.values.truncate(len);
    }

    /// Whole groups are written, so each row's last spills into the next, which is written later.
    #[inline(always)]
    fn fill<S: Simd>(&self, simd: S, table: &Table, values: &mut [i16]) {
        let mut row_start = 0;
        for row in table.padded_rows() {
            for group in &self.groups {
                let steps = quantise(simd, &row[group.in_table..][..LANES], &group.floors);
                let within = steps
                    .max(i32x16::load_array_ref(simd, &group.least))
                    .min(i32x16::load_array_ref(simd, &group.most));
                let narrow = within.to_array().map(|steps| steps as i16);
                values[row_start + group.first..][..LANES].copy_from_slice(&narrow);
            }
            row_start += self.columns;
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
        let mut pool = CandidatePool::default();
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
