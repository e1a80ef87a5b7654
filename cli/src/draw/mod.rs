//! Draws the facade's records as lines for a terminal. Colour only ever repeats what a sign or a word says.

mod arrows;
mod figures;
pub mod leads;
mod outline;
mod prose;
mod rows;

use std::fmt;
use std::sync::LazyLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use mirx_core::explore::Severity;

pub use self::outline::{Outlined, Visibility, visibilities};
pub use self::prose::{paragraph, section, wrapped};
pub use self::rows::{Listing, Margin};

pub const PLAIN: Style = Style::new();
pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();

/// Text in a style. It may come from the input, so its control characters are made harmless.
#[derive(Clone, Debug)]
pub struct Painted<T>(pub Style, pub T);

impl<T: AsRef<str>> fmt::Display for Painted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The stream would take the styles out again, but they are most of the work.
        static HAS_COLOR: LazyLock<bool> =
            LazyLock::new(|| AutoStream::choice(&std::io::stdout()) != ColorChoice::Never);
        let (style, text) = (self.0, self.1.as_ref());
        let harmless =
            text.contains(char::is_control).then(|| text.replace('\t', " ").replace(char::is_control, "\u{fffd}"));
        let text = harmless.as_deref().unwrap_or(text);
        if *HAS_COLOR { write!(f, "{style}{text}{style:#}") } else { f.write_str(text) }
    }
}

pub fn severity(severity: Severity) -> Painted<&'static str> {
    let color = match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => CYAN,
    };
    Painted(color.bold(), severity.name())
}
