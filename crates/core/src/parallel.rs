//! Parallel work whose results arrive in order, so that no output depends on the thread count.

use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;

/// Jobs in a wave for each thread: enough that one slow job leaves few threads idle.
const JOBS_PER_THREAD: usize = 4;
/// Ranges for each thread, so that uneven work evens out.
const RANGES_PER_THREAD: usize = 32;
/// A shorter range would cost more to hand over than to work on.
const SHORTEST_RANGE: usize = 8;
/// Bounds the results that a wave holds in memory.
const LONGEST_RANGE: usize = 2048;

/// Runs `work` on the jobs in parallel and hands the results to `sink` in the jobs' order.
///
/// Jobs move in waves: one is fetched while the one before is worked on and the one before that is
/// sunk, which bounds memory. The error returned is the first in the jobs' order.
pub fn pipeline<J: Send, T: Send, E: Send>(
    mut jobs: impl Iterator<Item = Result<J, E>> + Send,
    work: impl Fn(J) -> Result<T, E> + Sync,
    mut sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let wave = JOBS_PER_THREAD * rayon::current_num_threads();
    let mut fetch = move || jobs.by_ref().take(wave).collect::<Vec<_>>();
    let mut waiting = fetch();
    let mut done: Vec<Result<T, E>> = Vec::new();
    while !(waiting.is_empty() && done.is_empty()) {
        let more = waiting.len() == wave && waiting.iter().all(Result::is_ok);
        let sink_done = || done.into_iter().try_for_each(|result| sink(result?));
        let fetch_next = || if more { fetch() } else { Vec::new() };
        let work_on_waiting = || waiting.into_par_iter().with_max_len(1).map(|job| work(job?)).collect();
        let (sunk, (fetched, worked)) = rayon::join(sink_done, || rayon::join(fetch_next, work_on_waiting));
        sunk?;
        waiting = fetched;
        done = worked;
    }
    Ok(())
}

/// Runs a [`pipeline`] over `0..len`, cut into ranges that keep all threads busy.
pub fn in_ranges<T: Send, E: Send>(
    len: usize,
    work: impl Fn(Range<usize>) -> Result<T, E> + Sync,
    sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let step =
        (len / (RANGES_PER_THREAD * rayon::current_num_threads())).clamp(SHORTEST_RANGE, LONGEST_RANGE);
    let ranges = (0..len).step_by(step).map(|start| start..len.min(start + step));
    pipeline(ranges.map(Ok), work, sink)
}

/// Scratch values that are costly to make, so that each thread makes about one.
pub struct Spares<T> {
    free: Mutex<Vec<T>>,
}

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self { free: Mutex::default() }
    }
}

impl<T> Spares<T> {
    /// Lends `work` a free value, or a new one from `make`.
    pub fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let free = self.free.lock().ok().and_then(|mut free| free.pop());
        let mut value = free.unwrap_or_else(make);
        let result = work(&mut value);
        if let Ok(mut free) = self.free.lock() {
            free.push(value);
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_arrive_in_order_and_the_first_error_wins() {
        let mut seen = Vec::new();
        let outcome = pipeline(
            (0..1000).map(|job| if job == 705 { Err(job) } else { Ok(job) }),
            |job| if job >= 703 { Err(job) } else { Ok(job) },
            |job| {
                seen.push(job);
                Ok(())
            },
        );
        assert_eq!(outcome, Err(703));
        assert_eq!(seen, (0..703).collect::<Vec<_>>());
    }
}
