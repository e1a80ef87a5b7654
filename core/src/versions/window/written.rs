//! A wait or a nop that no pass gives a reason for gets the audit's account.

use super::{Code, View};
use crate::diff::Stall;
use crate::explain::{Doc, text};
use crate::pipeline::{Pass, Trait, unnumbered};
use crate::records::{Change, RowKey};
use crate::versions::listing::immediate;
use crate::versions::texts::Texts;

impl View<'_> {
    /// Its references are not yet resolved.
    pub(super) fn account_of_wait(&self, key: RowKey) -> Doc {
        let mut doc = Doc::default();
        match self.code {
            _ if self.has_reason(key) => {}
            Code::Machine(machine) => {
                if let Some(version) = machine.own(self.window.stages.end) {
                    machine.explain_written(&mut doc, version, key);
                }
            }
            Code::Texts(texts) => _ = self.account_in_log(&mut doc, texts, key),
        }
        doc
    }

    /// Whether the pass that made the row what it is says why.
    fn has_reason(&self, key: RowKey) -> bool {
        let made = self.window.diff.history(key).iter().rfind(|event| event.change != Change::Moved);
        let gives_reasons = |stage: usize| match self.code {
            Code::Machine(_) => true,
            Code::Texts(texts) => texts.rerun(self.absolute(stage)).is_some(),
        };
        made.map_or_else(|| self.is_noted(key), |event| gives_reasons(event.stage()))
    }

    fn account_in_log(&self, doc: &mut Doc, texts: &Texts, key: RowKey) -> Option<()> {
        let (dumps, shown) = (texts.dumps.as_ref()?, self.window.stages.start..=self.window.stages.end);
        let (version, line) = shown.rev().find_map(|version| Some((version, texts.versions[version].line(key)?)))?;
        let (opcode, immediate) = immediate(line)?;
        let stall = Stall::new(opcode, immediate, texts.subtarget.as_ref()?)?;
        let places_waits = |id: &String| Pass::named(unnumbered(id)).is_ok_and(|pass| pass.has(Trait::PlacesWaits));
        if !stall.wait.is_empty() && !opcode.is_soft_wait() && self.ids[version..].iter().any(places_waits) {
            doc.headline(text![
                "It is there before the wait pass, which keeps it. Select it after that pass to see who needs it."
            ]);
        } else if dumps.explain(doc, &texts.versions[version], key).is_none() {
            doc.headline(text!["mirx cannot read all of this dump, so it cannot tell who needs this."]);
        }
        Some(())
    }
}
