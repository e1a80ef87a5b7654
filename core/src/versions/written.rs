//! The account of a written wait, for a row of a log.

use std::rc::Rc;

use super::listing::Listing;
use super::machine::Machine;
use super::rerun::pair_rows;
use crate::explain::Doc;
use crate::pipeline::Options;
use crate::records::RowKey;
use crate::syntax::Source;

/// One function's dumps, of which one is read when a wait in it is selected.
pub struct Dumps {
    pub source: Rc<Source>,
    /// The function's place in the log.
    pub function: usize,
    pub options: Options,
}

impl Dumps {
    /// `listing` is that of one dump.
    pub fn explain(&self, doc: &mut Doc, listing: &Listing, key: RowKey) -> Option<()> {
        let (log, line) = (self.source.log.as_ref()?, listing.line(key)?.line?);
        let history = &log.functions[self.function];
        let source = log.read(&[(history, history.bodies().rfind(|body| body.line() <= line)?)]);
        source.functions.first()?;
        // A log is of llc's whole pipeline, which has alias information.
        let options = Options { passes: Some(Vec::new()), alias_info: true, ..self.options.clone() };
        let machine = Machine::new(&Rc::new(source), 0, options).ok()?;
        let rows = pair_rows(listing, &machine.run.input)?;
        machine.explain_written(doc, 0, rows.iter().find(|(theirs, _)| *theirs == key)?.1);
        doc.rekey(&|own| Some(rows.iter().find(|(_, ours)| *ours == own)?.0));
        Some(())
    }
}
