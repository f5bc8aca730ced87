//! Parallel work whose results arrive in order, so that no output depends on the thread count.

use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;

/// Runs `work` on the jobs in parallel and hands the results to `sink` in the jobs' order.
///
/// Jobs move in waves: one is fetched while the one before is worked on and the one before that is
/// sunk, which bounds memory. The error returned is the first in the jobs' order.
pub fn pipeline<J: Send, T: Send, E: Send>(
    mut jobs: impl Iterator<Item = Result<J, E>> + Send,
    work: impl Fn(J) -> Result<T, E> + Sync,
    mut sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let wave = 4 * rayon::current_num_threads();
    let mut fetch = move || jobs.by_ref().take(wave).collect::<Vec<_>>();
    let mut waiting = fetch();
    let mut done: Vec<Result<T, E>> = Vec::new();
    while !(waiting.is_empty() && done.is_empty()) {
        let more = waiting.len() == wave && waiting.iter().all(Result::is_ok);
        let (sunk, (next, worked)) = rayon::join(
            || done.into_iter().try_for_each(|result| sink(result?)),
            || {
                rayon::join(
                    || if more { fetch() } else { Vec::new() },
                    || waiting.into_par_iter().with_max_len(1).map(|job| work(job?)).collect(),
                )
            },
        );
        sunk?;
        (waiting, done) = (next, worked);
    }
    Ok(())
}

/// Runs a [`pipeline`] over `0..len`, cut into ranges that keep all threads busy.
pub fn in_ranges<T: Send, E: Send>(
    len: usize,
    work: impl Fn(Range<usize>) -> Result<T, E> + Sync,
    sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let step = (len / (32 * rayon::current_num_threads())).clamp(8, 2048);
    pipeline((0..len).step_by(step).map(|start| Ok(start..len.min(start + step))), work, sink)
}

/// Scratch values that are costly to make, so that each thread makes about one.
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    /// Lends `work` a free value, or a new one from `make`.
    pub fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let free = self.0.lock().ok().and_then(|mut free| free.pop());
        let mut value = free.unwrap_or_else(make);
        let result = work(&mut value);
        if let Ok(mut free) = self.0.lock() {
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
