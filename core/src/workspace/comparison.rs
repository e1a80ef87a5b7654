//! The function that is shown, in two texts: what each has of it, and the audit of both.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Workspace;
use super::file::{File, Unit};
use super::reading::Readings;
use super::session::run;
use crate::findings::not_checked;
use crate::ir::Diagnostic;
use crate::pipeline::Options;
use crate::records::{self, Audit, Frame};
use crate::syntax::dump::History;
use crate::versions::comparison::{LogPair, Side};
use crate::versions::window::View;

/// For each function of two logs, its passes. They are paired when it is first shown.
pub type LogPairs = Vec<OnceCell<Option<LogPair>>>;

impl File {
    fn units(&self) -> Option<[&Unit; 2]> {
        Some([&self.main, self.other.as_ref()?])
    }

    /// A function's place in the source or log of each text. It is `None` if the text lacks the function, and
    /// `Some(None)` if the function has an error there.
    fn places(&self, function: usize) -> Option<[Option<Option<usize>>; 2]> {
        let [main, other] = self.units()?.map(|unit| &unit.catalog);
        let listed = &main.listed[function];
        let are_alone = main.listed.len() == 1 && other.listed.len() == 1;
        let second = other.find(&listed.info.name).or(are_alone.then_some(0));
        Some([(!listed.info.in_other).then_some(listed.index), second.map(|at| other.listed[at].index)])
    }

    /// `None` unless two logs are compared, and both have machine code of the function.
    pub fn log_pair(&self, function: usize) -> Option<(&LogPair, [&History; 2])> {
        let (cell, units, places) = (self.log_pairs.get(function)?, self.units()?, self.places(function)?);
        let history = |side: usize| units[side].source.log.as_ref()?.functions.get(places[side]??);
        let histories = [history(0)?, history(1)?];
        Some((cell.get_or_init(|| LogPair::new(histories, self.side_names())).as_ref()?, histories))
    }

    /// The function as each text has it; in two logs, after `pass` or else at the end. `None` if it has an error.
    pub fn sides(
        &self,
        function: usize,
        pass: Option<usize>,
        found: [&mut Vec<Diagnostic>; 2],
    ) -> Option<[Option<Side>; 2]> {
        let (units, places, pair) = (self.units()?, self.places(function)?, self.log_pair(function));
        let options = Options { passes: Some(Vec::new()), ..self.plan.options.clone() };
        let side = |at: usize, index: usize, found: &mut Vec<Diagnostic>| {
            let (source, name) = (&units[at].source, self.side_names()[at]);
            let (Some(log), false) = (&source.log, self.log_pairs.is_empty()) else {
                return Some(Side::new(name, run(source, index, options.clone(), found)?, false));
            };
            let history = &log.functions[index];
            let (body, lacks_waits) = match pair {
                Some((pair, _)) => pair.dump(history, at, pass.unwrap_or(pair.passes.len() - 1))?,
                None => (history.bodies().rfind(|body| body.is_machine_code)?, false),
            };
            let dump = Rc::new(log.read(&[(history, body)]));
            found.extend(dump.diagnostics.iter().filter(|said| said.is_gap).cloned());
            dump.functions.first()?;
            // A log is of llc's whole pipeline, which has alias information.
            let options = Options { alias_info: true, ..options.clone() };
            Some(Side::new(name, run(&dump, 0, options, found)?, lacks_waits))
        };
        let [in_first, in_second] = found;
        let first = places[0].map(|index| side(0, index?, in_first));
        match (first, places[1].map(|index| side(1, index?, in_second))) {
            (Some(None), _) | (_, Some(None)) => None,
            (first, second) => Some([first.flatten(), second.flatten()]),
        }
    }
}

impl Workspace {
    pub fn comparison(&self, frame: Frame) -> Option<records::Comparison> {
        let (view, session) = (self.view()?, self.session.as_ref()?);
        let logs = self.file.as_ref()?.log_pair(session.report.function? as usize);
        let pass = logs.and(session.report.only.as_deref());
        Some(view.code.comparison()?.record(logs, pass, &|key| view.reference(frame, key)))
    }
}

/// `None` for one text. The first text stands for the input, and the second for the result.
pub fn audit(view: View, texts: &Readings, frame: Frame) -> Option<Audit> {
    let (comparison, mut audit) = (view.code.comparison()?, Audit::default());
    let mut knows_hazards = true;
    let readings = [Some(&texts.input), texts.other.as_ref()];
    let [input, result] = [0, 1].map(|at| {
        let side = comparison.sides[at].as_ref()?;
        let say_why = |why| audit.not_checked.push(format!("{} is not audited, as {why}.", side.name));
        let checked = side.checked().map_err(say_why).ok()?;
        knows_hazards &= checked.knows_hazards;
        let find = |own| side.reference(own, &|key| view.reference(frame, key));
        let mut findings = checked.findings(&[], &readings[at]?.locator, &find);
        // Two texts are there to be read, not mended.
        findings.listed.iter_mut().for_each(|finding| finding.fix = None);
        Some(findings)
    });
    audit.not_checked.extend(not_checked(false, knows_hazards));
    Some(Audit { input, result, ..audit })
}
