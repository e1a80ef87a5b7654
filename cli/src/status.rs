//! One line on standard error that says how far long work has come. Only a terminal gets it.

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use mirx_core::explore::{Milestone, Milestones, Monitor};

/// How long there must have been no output before the line appears.
const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(200);

const ERASE: &str = "\r\x1b[K";
/// A line that wrapped could not be erased.
const WRAPPING_OFF: &str = "\x1b[?7l";
const WRAPPING_ON: &str = "\x1b[?7h";

static LINE: Mutex<Line> = Mutex::new(Line::new());

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first call starts the clock, so it must come after any wait for the user's input.
pub fn monitor() -> Monitor {
    static MONITOR: LazyLock<Monitor> = LazyLock::new(|| {
        if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return Monitor::default();
        }
        let start = Instant::now();
        line().quiet_since = Some(start);
        thread::spawn(move || {
            loop {
                thread::sleep(REDRAW);
                line().draw(&mut io::stderr(), start, Instant::now());
            }
        });
        Monitor::new(|milestone| line().milestones.reach(milestone))
    });
    MONITOR.clone()
}

/// Says what the terminal itself does next.
pub fn reach(milestone: Milestone) {
    monitor().reach(milestone);
}

/// Erases the line, and keeps it away while `action` uses the terminal.
pub fn without<T>(action: impl FnOnce() -> T) -> T {
    line().hide(&mut io::stderr());
    let result = action();
    line().quiet_since = Some(Instant::now());
    result
}

/// Erases the line for good.
pub fn end() {
    line().hide(&mut io::stderr());
}

/// Standard output, which erases the line before each write that may reach the terminal.
pub struct Stdout<W> {
    stream: W,
    may_reach_terminal: bool,
}

impl<W: Write> Stdout<W> {
    pub fn new(stream: W) -> Self {
        Self { stream, may_reach_terminal: io::stderr().is_terminal() && !is_stdout_stored() }
    }
}

impl<W: Write> Write for Stdout<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.may_reach_terminal {
            return self.stream.write(bytes);
        }
        line().hide(&mut io::stderr());
        self.stream.write_all(bytes)?;
        // The status would overwrite an unfinished line of the output.
        line().quiet_since = bytes.ends_with(b"\n").then(Instant::now);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Whether it goes to a file or to `/dev/null`. A pipe may lead to a program that prints to the terminal.
#[cfg(unix)]
fn is_stdout_stored() -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;

    let metadata = io::stdout().as_fd().try_clone_to_owned().and_then(|copy| std::fs::File::from(copy).metadata());
    !io::stdout().is_terminal() && metadata.is_ok_and(|it| it.is_file() || it.file_type().is_char_device())
}

#[cfg(not(unix))]
fn is_stdout_stored() -> bool {
    false
}

struct Line {
    milestones: Milestones,
    /// `None` while the terminal is in other use.
    quiet_since: Option<Instant>,
    is_drawn: bool,
}

// There is nowhere to say that standard error is closed, so failed writes are ignored.
impl Line {
    const fn new() -> Self {
        Self { milestones: Milestones::NONE, quiet_since: None, is_drawn: false }
    }

    fn draw(&mut self, terminal: &mut dyn Write, start: Instant, now: Instant) {
        if self.quiet_since.is_some_and(|since| now - since >= PATIENCE) {
            let (seconds, words) = ((now - start).as_secs(), self.milestones.to_string());
            let words = if words.is_empty() { "working" } else { &words };
            _ = terminal.write_all(format!("{ERASE}{WRAPPING_OFF}[{seconds} s] {words}{WRAPPING_ON}").as_bytes());
            self.is_drawn = true;
        }
    }

    fn hide(&mut self, terminal: &mut dyn Write) {
        self.quiet_since = None;
        if std::mem::take(&mut self.is_drawn) {
            _ = terminal.write_all(ERASE.as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use mirx_core::explore::{Nth, Task};

    use super::*;

    #[test]
    fn the_line_appears_after_a_quiet_second_and_is_erased_once() {
        let (start, mut line) = (Instant::now(), Line::new());
        let drawn_at = |line: &mut Line, millis| {
            let mut terminal = Vec::new();
            line.draw(&mut terminal, start, start + Duration::from_millis(millis));
            String::from_utf8(terminal).unwrap()
        };
        line.quiet_since = Some(start);
        line.milestones.reach(Milestone::Function(Nth::new(2, 7)));
        line.milestones.reach(Milestone::Task(Task::Audit));
        assert_eq!(drawn_at(&mut line, 900), "");
        assert_eq!(drawn_at(&mut line, 2100), "\r\x1b[K\x1b[?7l[2 s] function 3 of 7, auditing\x1b[?7h");

        let mut terminal = Vec::new();
        line.hide(&mut terminal);
        line.hide(&mut terminal);
        assert_eq!(terminal, b"\r\x1b[K");
        assert_eq!(drawn_at(&mut line, 9000), "", "output is under way");

        line.quiet_since = Some(start + Duration::from_secs(9));
        assert_eq!(drawn_at(&mut line, 9900), "");
        assert!(drawn_at(&mut line, 10_000).contains("[10 s] function 3 of 7"));
    }
}
