//! A progress bar on standard error, shown only on a terminal, and the notes that wait for the summary.

use indicatif::{ProgressBar, ProgressStyle};
use labelprune_core::{Message, Result, Watch};
use std::sync::Mutex;

pub(super) struct Progress {
    bar: ProgressBar,
    notes: Mutex<Vec<Message>>,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        Self {
            bar: if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() },
            notes: Mutex::default(),
        }
    }

    /// Takes the bar away, and returns the notes.
    pub fn finish(&self) -> Vec<Message> {
        self.bar.finish_and_clear();
        self.notes.lock().map(|mut notes| std::mem::take(&mut *notes)).unwrap_or_default()
    }
}

impl Watch for Progress {
    fn begin(&self, stage: &str, steps: u64) {
        let template = if steps == 0 {
            "{spinner} {elapsed:>4} {wide_msg}"
        } else {
            "{bar:24} {percent:>3}% {eta:>4} left  {wide_msg}"
        };
        self.bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.bar.reset();
        self.bar.set_length(steps);
        self.bar.set_message(stage.to_string());
    }

    fn note(&self, note: Message) {
        if let Ok(mut notes) = self.notes.lock()
            && !notes.contains(&note)
        {
            notes.push(note);
        }
    }

    fn advance(&self, steps: u64) -> Result<()> {
        self.bar.inc(steps);
        Ok(())
    }
}
