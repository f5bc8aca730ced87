//! Tells when memory cannot suffice, or is about to run out, and says so in plain words.

use crate::gauge::{self, Reading};
use std::fmt;
use std::io;
use std::time::{Duration, Instant};

const MEGABYTE: u64 = 1 << 20;
const GIGABYTE: u64 = 1 << 30;
/// A smaller need is not worth a look at the limits.
const SMALL_NEED: u64 = 64 * MEGABYTE;
/// Memory is nearly gone when less than one part in this many is free.
const LAST_PART: u64 = 50;
/// More bytes a second than a run can fill. Looks are spaced so that memory cannot run out between two.
const FASTEST_GROWTH: f64 = 8.0 * GIGABYTE as f64;
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A run that is shorter pays for no look.
const FIRST_PAUSE: Duration = Duration::from_millis(50);

const REMEDY: &str = "allow it more memory, or give it less at once: fewer examples, or the items in parts";

/// Bytes, for a person to read.
struct Size(u64);

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            bytes @ GIGABYTE.. => write!(out, "{:.1} GB", bytes as f64 / GIGABYTE as f64),
            bytes => write!(out, "{} MB", bytes.div_ceil(MEGABYTE)),
        }
    }
}

/// Refuses work that is certain to hold this many bytes at once, if the process can never have as many.
pub fn require(bytes: u64) -> io::Result<()> {
    if bytes < SMALL_NEED {
        return Ok(());
    }
    let refuse = |setter: &str, limit: u64| {
        let need = format!("it needs at least {} of memory", Size(bytes));
        Err(io::Error::new(
            io::ErrorKind::OutOfMemory,
            format!("{need}, but {setter} {}; {REMEDY}", Size(limit)),
        ))
    };
    match (gauge::process_limit(), gauge::read()) {
        (Some(limit), _) if bytes > limit => refuse("ulimit allows", limit),
        (_, Some(Reading { total, .. })) if bytes > total => refuse("the machine or container has", total),
        _ => Ok(()),
    }
}

/// How memory ran out. Showing it allocates nothing.
#[derive(Clone, Copy, Debug)]
pub enum Shortage {
    /// The system refused this many bytes.
    Refused(usize),
    /// The system is about to end the process.
    NearlyFull {
        /// The bytes that the process holds.
        own: u64,
        /// Those of the machine or the container.
        total: u64,
    },
}

impl fmt::Display for Shortage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("out of memory: ")?;
        match *self {
            Self::Refused(bytes) => {
                write!(out, "the system refused the run another {}", Size(bytes as u64))?;
                if let Some(limit) = gauge::process_limit() {
                    write!(out, ", where ulimit allows {} in all", Size(limit))?;
                }
            }
            Self::NearlyFull { own, total } => write!(
                out,
                "the run holds {} of the {} that the machine or container has",
                Size(own),
                Size(total)
            )?,
        }
        write!(out, "; {REMEDY}")
    }
}

/// The system ends the largest process, so one that holds less than the others together may be spared.
fn shortage(Reading { total, free, own }: Reading) -> Option<Shortage> {
    (free < total / LAST_PART && own > total / 2).then_some(Shortage::NearlyFull { own, total })
}

fn pause_after(reading: Reading) -> Duration {
    Duration::from_secs_f64(reading.free as f64 / FASTEST_GROWTH).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}

/// Looks at the free memory from outside the work, the more often the less is left.
pub struct Lookout {
    next_look: Instant,
}

impl Default for Lookout {
    fn default() -> Self {
        Self { next_look: Instant::now() + FIRST_PAUSE }
    }
}

impl Lookout {
    /// The time until a look is due.
    pub fn pause(&self) -> Duration {
        self.next_look.saturating_duration_since(Instant::now())
    }

    /// Looks, if that is due.
    pub fn check(&mut self) -> Result<(), Shortage> {
        if !self.pause().is_zero() {
            return Ok(());
        }
        let reading = gauge::read();
        self.next_look = Instant::now() + reading.map_or(LONGEST_PAUSE, pause_after);
        reading.and_then(shortage).map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_8_gigabytes(free: u64, own: u64) -> Reading {
        Reading { total: 8 * GIGABYTE, free: free * MEGABYTE, own: own * MEGABYTE }
    }

    #[test]
    fn only_the_run_that_fills_the_memory_is_stopped() {
        let message = shortage(of_8_gigabytes(100, 7168)).unwrap().to_string();
        assert!(message.contains("holds 7.0 GB of the 8.0 GB"), "{message}");
        assert!(shortage(of_8_gigabytes(400, 7168)).is_none());
        assert!(shortage(of_8_gigabytes(100, 500)).is_none());
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_need_is_refused_only_past_all_the_memory() {
        let Reading { total, free, own } = gauge::read().unwrap();
        assert!(0 < own && own < total && 0 < free && free <= total);
        assert!(require(total.min(gauge::process_limit().unwrap_or(total))).is_ok());
        assert_eq!(require(total + 1).unwrap_err().kind(), io::ErrorKind::OutOfMemory);
    }
}
