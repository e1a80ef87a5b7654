//! What `mirx diff` says of two texts before it lists their rows.

use std::io::{self, Write};

use mirx_core::explore::{Comparison, Explorer, Frame};

use crate::draw::{self, DIM, Painted, leads};

/// Each explanation takes several audits of the function, and half a screen.
pub const MOST_EXPLAINED: usize = 10;

/// The summary, and a line for each changed wait. The first few get their reasons.
pub fn lead(
    out: &mut dyn Write,
    explorer: &Explorer,
    compared: &Comparison,
    names: [&str; 2],
    explained: usize,
) -> io::Result<()> {
    writeln!(out, "{}", draw::section(&compared.summary, None).join("\n"))?;
    leads::compared_passes(out, &compared.passes)?;
    for (at, wait) in compared.waits.iter().enumerate() {
        writeln!(out, "{}{}", if at <= explained { "\n" } else { "" }, leads::wait_change(wait, names))?;
        let why = (at < explained).then(|| explorer.explain(Frame::default(), wait.row.key)).flatten();
        for line in why.iter().flat_map(|why| &why.sections).flat_map(|section| draw::section(section, None)) {
            writeln!(out, "  {} {line}", Painted(DIM, "┃"))?;
        }
    }
    Ok(())
}
