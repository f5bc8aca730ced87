//! Encodes many texts on all threads, each distinct one once, and only if no cache has it.

use super::saved::Encoder;
use crate::dense::{Vector, VectorList, Vectors};
use crate::{Result, Watch};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_128;

/// A thread takes texts of about this many bytes at a time: a fraction of a second's work.
const JOB_BYTES: usize = 8192;
/// What a text costs beside its bytes, for its special tokens.
const BYTES_A_TEXT: usize = 8;
/// The most work that is lost when a run is killed.
const KEPT_EVERY: Duration = Duration::from_secs(2);

/// A hash of as much of a text as the encoder reads.
pub type TextKey = u128;

/// Keeps vectors from one run to the next.
pub trait VectorCache: Sync {
    /// Gives `found` each wanted vector of this encoder that it has.
    fn recall(
        &self,
        _encoder: &Encoder,
        _is_wanted: &dyn Fn(TextKey) -> bool,
        _found: &mut dyn FnMut(TextKey, Vector),
    ) {
    }

    /// Keeps some vectors, if it can.
    fn keep(&self, _encoder: &Encoder, _vectors: &[(TextKey, Vector)]) {}
}

/// Keeps nothing.
pub struct NoCache;

impl VectorCache for NoCache {}

/// A text that is the first with its key.
#[derive(Clone, Copy)]
struct Distinct<'a> {
    index: usize,
    key: TextKey,
    text: &'a str,
    /// Those that the encoder reads.
    bytes: usize,
}

/// The vectors so far.
struct Gathered<'a> {
    /// By the texts' indices.
    vectors: VectorList,
    unkept: Vec<(&'a [Distinct<'a>], Vectors)>,
    last_kept: Instant,
}

impl<'a> Gathered<'a> {
    fn add(&mut self, job: &'a [Distinct], vectors: Vectors) {
        for (index, text) in job.iter().enumerate() {
            self.vectors.set(text.index, vectors.get(index));
        }
        self.unkept.push((job, vectors));
    }

    fn keep(&mut self, encoder: &Encoder, cache: &dyn VectorCache) {
        let mut keyed = Vec::new();
        for (job, vectors) in &self.unkept {
            keyed.extend(job.iter().enumerate().map(|(index, text)| (text.key, vectors.get(index))));
        }
        if !keyed.is_empty() {
            cache.keep(encoder, &keyed);
        }
        self.unkept.clear();
        self.last_kept = Instant::now();
    }
}

fn jobs<'a>(texts: &'a [Distinct<'a>]) -> Vec<&'a [Distinct<'a>]> {
    let mut bytes = 0;
    let ends_job = |text: &Distinct| {
        bytes = if bytes >= JOB_BYTES { 0 } else { bytes } + text.bytes + BYTES_A_TEXT;
        bytes >= JOB_BYTES
    };
    texts.split_inclusive(ends_job).collect()
}

impl Encoder {
    /// The unit vector of each of some texts, which progress calls `what`. That of a blank text is zero.
    pub fn encode_all(
        &self,
        texts: &[&str],
        what: &str,
        cache: &dyn VectorCache,
        watch: &dyn Watch,
    ) -> Result<Vectors> {
        let mut first_with: HashMap<TextKey, usize> = HashMap::new();
        let mut firsts = Vec::with_capacity(texts.len());
        let mut missing = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            let opening = self.tokeniser.opening(text);
            let key = xxh3_128(opening.as_bytes());
            let first = *first_with.entry(key).or_insert(index);
            firsts.push(first);
            if first == index && !opening.is_empty() {
                missing.push(Distinct { index, key, text, bytes: opening.len() });
            }
        }

        let mut vectors = VectorList::zeros(self.length(), texts.len());
        let mut is_recalled = vec![false; texts.len()];
        if !missing.is_empty() {
            cache.recall(self, &|key| first_with.contains_key(&key), &mut |key, vector| {
                vectors.set(first_with[&key], vector);
                is_recalled[first_with[&key]] = true;
            });
        }
        missing.retain(|text| !is_recalled[text.index]);

        if !missing.is_empty() {
            self.tokeniser.prepare()?;
        }
        watch.begin(&format!("encoding {} new {what}", missing.len()), missing.len() as u64);
        let gathered = Mutex::new(Gathered { vectors, unkept: Vec::new(), last_kept: Instant::now() });
        let outcome = jobs(&missing).into_iter().par_bridge().try_for_each(|job| {
            let vectors = self.encode(job.iter().map(|distinct| distinct.text));
            let mut gathered = gathered.lock().unwrap_or_else(PoisonError::into_inner);
            gathered.add(job, vectors);
            if gathered.last_kept.elapsed() >= KEPT_EVERY {
                gathered.keep(self, cache);
            }
            watch.advance(job.len() as u64)
        });
        let mut gathered = gathered.into_inner().unwrap_or_else(PoisonError::into_inner);
        gathered.keep(self, cache);
        outcome?;
        Ok(gathered.vectors.finish().select(firsts.into_iter()))
    }
}
