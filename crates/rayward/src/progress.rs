//! Shows a sequence of steps on standard error: with a spinner on a terminal, as plain lines elsewhere.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Clones share one display. A step that is still open when the last is dropped is marked as unfinished.
#[derive(Clone, Default)]
pub(crate) struct Progress(Arc<Mutex<Option<Step>>>);

impl Progress {
    /// Marks the open step as done, and begins the next.
    pub(crate) fn step(&self, title: impl Into<String>) {
        self.finish();
        self.replace(Some(Step::begin(title.into())));
    }

    /// Marks the open step as done. Call it before printing anything else.
    pub(crate) fn finish(&self) {
        if let Some(mut step) = self.replace(None) {
            step.mark = '✓';
        }
    }

    fn replace(&self, step: Option<Step>) -> Option<Step> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), step)
    }
}

struct Step {
    spinner: Option<ProgressBar>,
    mark: char,
}

impl Step {
    fn begin(title: String) -> Self {
        let style = ProgressStyle::with_template("{spinner:.cyan} {msg} {elapsed:.dim}").ok();
        let spinner = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(ProgressStyle::default_spinner));
        let spinner = if io::stderr().is_terminal() && !spinner.is_hidden() {
            spinner.set_message(title);
            spinner.enable_steady_tick(Duration::from_millis(100));
            Some(spinner)
        } else {
            eprintln!("{title}");
            None
        };
        Self { spinner, mark: '✗' }
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        if let Some(spinner) = &self.spinner {
            spinner.finish_and_clear();
            eprintln!(
                "{} {} ({:.1} s)",
                self.mark,
                spinner.message(),
                spinner.elapsed().as_secs_f32()
            );
        }
    }
}
