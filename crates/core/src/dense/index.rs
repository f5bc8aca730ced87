//! Finds the vectors whose products with a probe are largest.
//!
//! Up to [`BUDGET`] vectors the search is exact. More are dealt into cells, of which a probe reads the
//! nearest until it has met that many, so a search costs about the same at any size.
//!
//! Memory: a byte for each number, and 16 for each vector.

use super::GROUP;
use super::cells::Cells;
use super::panels::Panels;
use super::probe::Probe;
use super::vectors::{Vector, Vectors};
use crate::sparse::{Entry, rank};
use crate::store::Array;
use crate::{Result, Watch};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The vectors that one search may read.
const BUDGET: usize = 1 << 17;
/// Fewer probes than this are multiplied one by one, since a panel costs as much as if it were full.
const FEWEST_IN_PANEL: usize = 12;
/// Vectors that are multiplied at once. They stay in the nearest cache, beside a panel.
const ROWS_AT_ONCE: usize = 48;
const NOWHERE: u32 = u32::MAX;

/// The best vectors so far, for one probe.
struct Best<'a> {
    found: &'a mut Vec<Entry>,
    limit: usize,
    /// No lower product can be among the best.
    bar: f32,
}

impl Best<'_> {
    fn offer(&mut self, candidate: Entry) {
        self.found.push(candidate);
        if self.found.len() >= 2 * self.limit {
            rank(self.found, self.limit);
            self.bar = self.found[self.limit - 1].value;
        }
    }
}

/// Vectors with ids, searchable by their products.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    budget: usize,
    /// Cell by cell.
    vectors: Vectors,
    ids: Array<u32>,
    /// For each id, its row of the vectors.
    rows: Array<u32>,
    /// Where each cell ends. There are none if the search is exact.
    ends: Array<u32>,
    centres: Vectors,
}

impl Index {
    /// Indexes vectors, each with its position as its id. Zero vectors are left out.
    pub fn new(vectors: &Vectors, watch: &dyn Watch) -> Result<Self> {
        Self::with_budget(vectors, BUDGET, watch)
    }

    fn with_budget(all: &Vectors, budget: usize, watch: &dyn Watch) -> Result<Self> {
        let mut ids: Vec<u32> = (0..all.len() as u32).filter(|&id| !all.get(id as usize).is_zero()).collect();
        let select = |ids: &[u32]| all.select(ids.iter().map(|&id| id as usize));
        let mut index = Self { budget, vectors: select(&ids), ..Self::default() };
        if ids.len() > budget {
            let cells = Cells::deal(&index.vectors, watch)?;
            ids = cells.order.iter().map(|&row| ids[row as usize]).collect();
            index.vectors = select(&ids);
            index.ends = cells.ends.into();
            index.centres = cells.centres;
        }
        let mut rows = vec![NOWHERE; all.len()];
        for (row, &id) in (0..).zip(&ids) {
            rows[id as usize] = row;
        }
        Ok(Self { ids: ids.into(), rows: rows.into(), ..index })
    }

    /// Whether a value read from a file is consistent, and has only ids below `ids`.
    pub fn is_valid(&self, ids: usize) -> bool {
        self.ids.len() == self.vectors.len()
            && self.ids.iter().all(|&id| (id as usize) < ids)
            && self.ends.len() == self.centres.len()
            && self.ends.is_sorted()
            && self.ends.iter().all(|&end| end as usize <= self.ids.len())
            && (self.ends.is_empty() || self.centres.length() == self.length())
    }

    /// The numbers in each vector.
    pub fn length(&self) -> usize {
        self.vectors.length()
    }

    /// Whether it holds no vector.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The vector of an id, if it has one.
    #[inline]
    pub fn get(&self, id: u32) -> Option<Vector<'_>> {
        self.vectors.known(*self.rows.get(id as usize)? as usize)
    }

    fn cell(&self, cell: usize) -> Range<usize> {
        cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[cell] as usize
    }

    /// For each cell, those of the `wanted` probes that read it.
    fn readers(&self, level: Level, probes: &[Probe], wanted: &[usize]) -> Vec<Vec<usize>> {
        let mut readers = vec![Vec::new(); self.ends.len()];
        let mut nearest = Vec::new();
        for &probe in wanted {
            let product =
                |cell: usize| Entry::new(cell as u32, probes[probe].times(level, self.centres.get(cell)));
            nearest.clear();
            nearest.extend((0..self.ends.len()).map(product));
            rank(&mut nearest, 0);
            let mut read = 0;
            for cell in &nearest {
                readers[cell.index()].push(probe);
                read += self.cell(cell.index()).len();
                if read >= self.budget {
                    break;
                }
            }
        }
        readers
    }

    /// Sets each of `nearest` to the best `limit` vectors for its probe, best first. Ties go to the lower id.
    pub fn search(&self, level: Level, probes: &[Probe], limit: usize, nearest: &mut Vec<Vec<Entry>>) {
        nearest.resize(probes.len(), Vec::new());
        nearest.iter_mut().for_each(Vec::clear);
        let limit = limit.max(1);
        let best = nearest.iter_mut().map(|found| Best { found, limit, bar: f32::MIN }).collect();
        let mut scan = Scan { index: self, level, probes, best, products: Vec::new() };
        let wanted: Vec<usize> = (0..probes.len()).filter(|&probe| !probes[probe].is_zero()).collect();
        if self.ends.is_empty() {
            scan.read(0..self.ids.len(), &wanted);
        } else {
            for (cell, readers) in self.readers(level, probes, &wanted).iter().enumerate() {
                scan.read(self.cell(cell), readers);
            }
        }
        for found in nearest {
            rank(found, limit);
        }
    }
}

/// One search, for a block of probes.
struct Scan<'a> {
    index: &'a Index,
    level: Level,
    probes: &'a [Probe],
    best: Vec<Best<'a>>,
    products: Vec<f32>,
}

impl Scan<'_> {
    /// Offers the vectors in `rows` to some of the probes.
    fn read(&mut self, rows: Range<usize>, readers: &[usize]) {
        if rows.is_empty() || readers.is_empty() {
            return;
        }
        let rest = readers.len() % GROUP;
        let (together, alone) =
            readers.split_at(readers.len() - if rest < FEWEST_IN_PANEL { rest } else { 0 });
        let panels = Panels::new(self.index.length(), together.iter().map(|&probe| &self.probes[probe]));
        let mut bars = vec![f32::INFINITY; panels.width()];
        for (bar, &probe) in bars.iter_mut().zip(together) {
            *bar = self.best[probe].bar;
        }
        for first in rows.clone().step_by(ROWS_AT_ONCE) {
            let rows = first..rows.end.min(first + ROWS_AT_ONCE);
            if !together.is_empty() {
                panels.multiply(self.level, &self.index.vectors, rows.clone(), &mut self.products);
                dispatch!(self.level, simd => self.offer_products(simd, first, together, &mut bars));
            }
            for &probe in alone {
                self.read_alone(rows.clone(), probe);
            }
        }
    }

    fn read_alone(&mut self, rows: Range<usize>, probe: usize) {
        let best = &mut self.best[probe];
        for row in rows {
            let product = self.probes[probe].times(self.level, self.index.vectors.get(row));
            if product >= best.bar {
                best.offer(Entry::new(self.index.ids[row], product));
            }
        }
    }

    /// Offers the products of the rows from `first` on that reach their readers' `bars`.
    #[inline(always)]
    fn offer_products<S: Simd>(&mut self, simd: S, first: usize, readers: &[usize], bars: &mut [f32]) {
        const LANES: usize = 16;
        for (products, &id) in self.products.chunks_exact(bars.len()).zip(&self.index.ids[first..]) {
            let groups = products.as_chunks::<LANES>().0.iter().zip(bars.as_chunks_mut::<LANES>().0);
            for ((products, bars), readers) in groups.zip(readers.chunks(LANES)) {
                let mut reached =
                    f32x16::from_slice(simd, products).simd_ge(f32x16::from_slice(simd, bars)).to_bitmask();
                while reached != 0 {
                    let lane = reached.trailing_zeros() as usize;
                    reached &= reached - 1;
                    let Some(&reader) = readers.get(lane) else { break };
                    self.best[reader].offer(Entry::new(id, products[lane]));
                    bars[lane] = self.best[reader].bar;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::floats::{add_scaled, to_unit};
    use super::super::{levels, random_rows};
    use super::*;
    use crate::Unwatched;

    const LENGTH: usize = 24;
    const CLUSTERS: usize = 101;

    /// Unit vectors in loose clusters.
    fn clustered(count: usize, seed: u64) -> Vec<Vec<f32>> {
        let centres = random_rows(CLUSTERS, LENGTH, 0);
        let mut rows = random_rows(count, LENGTH, seed);
        for (row, centre) in rows.iter_mut().zip(centres.iter().cycle()) {
            add_scaled(row, centre, 2.5);
            to_unit(row);
        }
        rows
    }

    fn brute_force(vectors: &Vectors, probe: &Probe) -> Vec<Entry> {
        let product = |id: usize| Some(Entry::new(id as u32, probe.times(Level::new(), vectors.known(id)?)));
        let mut all: Vec<Entry> = (0..vectors.len()).filter_map(product).collect();
        rank(&mut all, 10);
        all
    }

    fn probes() -> Vec<Probe> {
        clustered(70, 2).iter().map(|row| Probe::new(row)).collect()
    }

    #[test]
    fn within_the_budget_the_search_is_brute_force_with_ties_to_the_lower_id() {
        let mut rows = clustered(300, 1);
        rows.extend_from_within(..);
        rows[5].clear();
        let vectors = Vectors::of(LENGTH, rows.iter().map(Vec::as_slice));
        let index = Index::new(&vectors, &Unwatched).unwrap();
        assert!(index.is_valid(600) && index.get(5).is_none() && index.get(6) == Some(vectors.get(6)));
        let expected: Vec<_> = probes().iter().map(|probe| brute_force(&vectors, probe)).collect();
        for level in levels() {
            let mut nearest = Vec::new();
            index.search(level, &probes(), 10, &mut nearest);
            assert_eq!(nearest, expected);
        }
    }

    #[test]
    fn past_the_budget_most_of_the_nearest_are_found_and_the_same_alone() {
        let vectors = Vectors::of(LENGTH, clustered(30_000, 1).iter().map(Vec::as_slice));
        let index = Index::with_budget(&vectors, 5000, &Unwatched).unwrap();
        assert!(index.is_valid(30_000) && index.ends.len() > 20);
        let mut nearest = Vec::new();
        index.search(Level::new(), &probes(), 10, &mut nearest);
        let mut hits = 0;
        for (probe, found) in probes().into_iter().zip(&nearest) {
            hits += brute_force(&vectors, &probe).iter().filter(|best| found.contains(best)).count();
            let mut alone = Vec::new();
            index.search(Level::new(), &[probe], 10, &mut alone);
            assert_eq!(&alone[0], found);
        }
        assert!(hits > 680, "{hits} of 700");
    }
}
