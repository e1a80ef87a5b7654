//! What the scenes of all passes share. An explainer adds scenes only if [`Doc::is_played`], and need not add any.

use super::{Doc, Subject, reference, text};
use crate::ir::InstId;
use crate::records::{Change, EntryState, Inline, RowKey, RowRef, Scene, SceneEntry, SceneKind, Text};

impl Scene {
    /// The rows that the caption names are marked.
    pub(crate) fn new(kind: SceneKind, row: impl Into<RowKey>, mut caption: Text) -> Self {
        let row = reference(row);
        let named = |inline: &Inline| if let Inline::Row(other) = inline { Some(other.clone()) } else { None };
        let marks = caption.iter().filter_map(named).filter(|other| other.key != row.key).collect();
        if let Some(Inline::Words(words)) = caption.first_mut()
            && let Some(first) = words.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        Self { kind, row, caption, arrows: Vec::new(), marks, queues: Vec::new() }
    }

    /// Every reference to a row.
    pub(crate) fn for_each_row(&mut self, visit: &dyn Fn(&mut RowRef)) {
        visit(&mut self.row);
        for inline in &mut self.caption {
            if let Inline::Row(row) = inline {
                visit(row);
            }
        }
        self.arrows.iter_mut().flat_map(|arrow| [&mut arrow.from, &mut arrow.to]).for_each(visit);
        self.marks.iter_mut().for_each(visit);
        let entries = self.queues.iter_mut().flat_map(|queue| &mut queue.entries);
        entries.filter_map(|entry| entry.row.as_mut()).for_each(visit);
    }
}

impl SceneEntry {
    /// An instruction, labelled by its result. One that has none goes by its opcode, once its row is resolved.
    pub(super) fn of<R>(it: &Subject<R>, id: InstId, state: EntryState) -> Self {
        let result = it.after[id].defs().find(|result| !result.is_implicit());
        let label = result.map(|result| it.operand_name(result)).unwrap_or_default();
        Self { row: Some(reference(id)), label, state }
    }

    pub(super) fn without_row(label: impl Into<String>, state: EntryState) -> Self {
        Self { row: None, label: label.into(), state }
    }
}

impl Doc {
    /// Says what calls for the edit, at a row that is there before it. Only the first cause is played.
    pub(super) fn cause(&mut self, row: InstId, caption: Text) {
        if self.is_played && self.scenes.is_empty() {
            self.scenes.push(Scene::new(SceneKind::Cause, row, caption));
        }
    }

    /// The scenes of the step that changes this row. Unless the explainer has told the edit, its headline and its arrows
    /// do. What is to be removed is first shown with the rows that made it dead.
    pub fn into_scenes(self, row: RowKey, change: Change) -> Vec<Scene> {
        let Self { section, arrows, mut scenes, .. } = self;
        if scenes.iter().all(|scene| scene.kind != SceneKind::Edit) {
            let caption = if section.headline.is_empty() { text![row, " stays."] } else { section.headline };
            let edit = Scene::new(SceneKind::Edit, row, caption);
            if scenes.is_empty() && change == Change::Removed && !(edit.marks.is_empty() && arrows.is_empty()) {
                scenes.push(Scene { kind: SceneKind::Cause, ..edit.clone() });
            }
            scenes.push(edit);
            for scene in scenes.iter_mut().filter(|scene| scene.arrows.is_empty()) {
                scene.arrows.clone_from(&arrows);
            }
        }
        scenes
    }
}
