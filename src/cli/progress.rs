//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use labelprune_core::{Result, Watch};

pub(super) struct Progress(ProgressBar);

impl Progress {
    pub fn new(quiet: bool) -> Self {
        Self(if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() })
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Watch for Progress {
    fn begin(&self, stage: &str, steps: u64) {
        let template = if steps == 0 {
            "{spinner} {elapsed:>4} {wide_msg}"
        } else {
            "{bar:24} {percent:>3}% {eta:>4} left  {wide_msg}"
        };
        self.0.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        self.0.reset();
        self.0.set_length(steps);
        self.0.set_message(stage.to_string());
    }

    fn advance(&self, steps: u64) -> Result<()> {
        self.0.inc(steps);
        Ok(())
    }
}
