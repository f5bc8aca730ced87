//! Parallel work whose results arrive in order, so that no output depends on the thread count.

use rayon::ScopeFifo;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Jobs under way for each thread: enough that one slow job leaves few threads idle.
const JOBS_PER_THREAD: usize = 6;
/// Ranges for each thread, so that uneven work evens out.
const RANGES_PER_THREAD: usize = 32;
/// A shorter range would cost more to hand over than to work on.
const SHORTEST_RANGE: usize = 8;
/// Bounds the results that wait in memory.
const LONGEST_RANGE: usize = 2048;

/// What the tasks of a [`pipeline`] share.
struct Progress<I, S, T, E> {
    /// None while a task fetches, and once there are no more.
    jobs: Option<I>,
    /// None while a task sinks, and after an error.
    sink: Option<S>,
    /// A place for the result of each job under way, in their order.
    results: VecDeque<Option<Result<T, E>>>,
    /// The jobs before those.
    sunk: usize,
    error: Option<E>,
}

/// No task ever waits for another, since a thread that waits inside `work` may be running that other.
struct Pipeline<I, W, S, T, E> {
    work: W,
    most_under_way: usize,
    progress: Mutex<Progress<I, S, T, E>>,
}

impl<J, I, W, S, T, E> Pipeline<I, W, S, T, E>
where
    J: Send,
    I: Iterator<Item = Result<J, E>> + Send,
    W: Fn(J) -> Result<T, E> + Sync,
    S: FnMut(T) -> Result<(), E> + Send,
    T: Send,
    E: Send,
{
    fn progress(&self) -> MutexGuard<'_, Progress<I, S, T, E>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts jobs while there is room, unless another task is doing so.
    fn fetch<'s>(&'s self, scope: &ScopeFifo<'s>)
    where
        J: 's,
    {
        let mut progress = self.progress();
        while progress.results.len() < self.most_under_way && progress.error.is_none() {
            let Some(mut jobs) = progress.jobs.take() else { return };
            drop(progress);
            let Some(job) = jobs.next() else { return };
            progress = self.progress();
            progress.jobs = job.is_ok().then_some(jobs);
            let number = progress.sunk + progress.results.len();
            progress.results.push_back(None);
            scope.spawn_fifo(move |scope| self.finish(number, job.and_then(&self.work), scope));
        }
    }

    /// Hands in a job's result, and sinks those that are due, unless another task is doing so.
    fn finish<'s>(&'s self, number: usize, result: Result<T, E>, scope: &ScopeFifo<'s>)
    where
        J: 's,
    {
        let mut progress = self.progress();
        let place = number - progress.sunk;
        progress.results[place] = Some(result);
        let Some(mut sink) = progress.sink.take() else { return };
        while let Some(result) = progress.results.front_mut().and_then(Option::take) {
            drop(progress);
            let outcome = result.and_then(&mut sink);
            progress = self.progress();
            if let Err(error) = outcome {
                progress.error = Some(error);
                return;
            }
            progress.results.pop_front();
            progress.sunk += 1;
            scope.spawn_fifo(|scope| self.fetch(scope));
        }
        progress.sink = Some(sink);
    }
}

/// Runs `work` on the jobs in parallel and hands the results to `sink` in the jobs' order.
///
/// Only so many jobs are under way at once, which bounds memory. The error returned is the first in the jobs' order.
pub fn pipeline<J: Send, T: Send, E: Send>(
    jobs: impl Iterator<Item = Result<J, E>> + Send,
    work: impl Fn(J) -> Result<T, E> + Sync,
    sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let progress =
        Progress { jobs: Some(jobs), sink: Some(sink), results: VecDeque::new(), sunk: 0, error: None };
    let most_under_way = JOBS_PER_THREAD * rayon::current_num_threads();
    let pipeline = Pipeline { work, most_under_way, progress: Mutex::new(progress) };
    rayon::scope_fifo(|scope| pipeline.fetch(scope));
    pipeline.progress().error.take().map_or(Ok(()), Err)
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

    #[test]
    fn nested_work_ends_with_few_jobs_under_way_at_any_thread_count() {
        use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
        for threads in [1, 2, 7] {
            let fetched = AtomicUsize::new(0);
            let jobs = (0..300).inspect(|_| _ = fetched.fetch_add(1, Relaxed)).map(Ok::<usize, ()>);
            let sum_below = |end: usize| {
                let mut sum = 0;
                let add = |part: usize| {
                    sum += part;
                    Ok(())
                };
                in_ranges(end, |range| Ok(range.sum()), add).map(|()| sum)
            };
            let mut sums = Vec::new();
            let keep = |sum: usize| {
                assert!(fetched.load(Relaxed) <= sums.len() + JOBS_PER_THREAD * threads);
                sums.push(sum);
                Ok(())
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| pipeline(jobs, sum_below, keep)).unwrap();
            assert_eq!(sums, Vec::from_iter((0..300).map(|end| (0..end).sum::<usize>())));
        }
    }
}
