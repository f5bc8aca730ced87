//! Reads how much memory there is. Only Linux is asked: it ends a process without warning, where other
//! systems add swap and then fail an allocation.

/// The memory of the machine or the container, whichever is less, in bytes and with swap.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub total: u64,
    /// What no process holds. Cached files give way, so they count as free.
    pub free: u64,
    /// What this process holds.
    pub own: u64,
}

#[cfg(target_os = "linux")]
pub(crate) fn read() -> Option<Reading> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    let id = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, only_memory);
    let process = system.process(id)?;
    let mut total = system.total_memory();
    let mut free = system.available_memory() + system.free_swap();
    if let Some(container) = process.cgroup_limits() {
        total = total.min(container.total_memory);
        free = free.min(container.total_memory.saturating_sub(container.rss) + container.free_swap);
    }
    (total > 0).then(|| Reading { total: total + system.total_swap(), free, own: process.memory() })
}

/// The lower of `ulimit -v` and `ulimit -d`, if either is set.
#[cfg(target_os = "linux")]
#[allow(clippy::useless_conversion, reason = "a limit has 32 bits on some targets")]
pub(crate) fn process_limit() -> Option<u64> {
    let limit_of = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the call only fills `limit`, and leaves it alone if it fails.
        unsafe { libc::getrlimit(resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then(|| u64::from(limit.rlim_cur))
    };
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().filter_map(limit_of).min()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn read() -> Option<Reading> {
    None
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn process_limit() -> Option<u64> {
    None
}
