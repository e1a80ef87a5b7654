//! `mirx diff --variable`: where a variable of the source is after each pass.

use std::collections::BTreeSet;

use mirx_core::explore::{Explorer, Frame, Settings};

use super::heading;
use crate::draw::leads;
use crate::subject::check;
use crate::{Failure, Outcome, files};

/// Follows each variable of that name, in each of the functions.
pub fn run(explorer: &mut Explorer, mut settings: Settings, functions: Vec<String>, wanted: &str) -> Outcome {
    let bare = |name: &str| name.split(", ").next().unwrap_or(name).to_owned();
    let (mut known, mut is_found) = (BTreeSet::new(), false);
    files::print(|out| {
        for function in functions {
            settings.function = Some(function);
            let report = explorer.run_briefly(&settings);
            let mut names = explorer.variables();
            known.extend(names.iter().map(|name| bare(name)));
            names.retain(|name| name == wanted || bare(name) == wanted);
            if !names.is_empty() {
                write!(out, "{}", if std::mem::replace(&mut is_found, true) { "\n" } else { "" })?;
                heading(out, &settings, &report)?;
            }
            for name in names {
                let trail = explorer.follow_variable(Frame::default(), &name);
                trail.map_or(Ok(()), |trail| leads::variable(out, &name, &trail))?;
            }
        }
        Ok(())
    })?;
    match (is_found, known.is_empty()) {
        (true, _) => Ok(()),
        (false, true) => {
            Err(Failure::Usage("--variable needs MIR or one log with debug values; compile with -g".to_owned()))
        }
        (false, false) => check("variable", Some(wanted), known.iter().map(String::as_str)),
    }
}
