//! How an [`Explorer`] tells a step to the page's player.

use super::Explorer;
use crate::explain::{Doc, reference};
use crate::records::{Frame, StepScenes};

impl Explorer {
    /// The scenes of a step, counted from 1. The frame only says how rows are listed, for their indices.
    #[doc(hidden)]
    pub fn scenes(&self, number: u32, frame: Frame) -> Option<StepScenes> {
        let view = self.0.view()?;
        let step = view.window.diff.steps().get(number.checked_sub(1)? as usize)?;
        let doc = view.reasons_in(Doc { brief: true, is_played: true, ..Doc::default() }, step.stage, step.key);
        let mut scenes = doc.into_scenes(step.key, step.change);
        for scene in &mut scenes {
            let frame = Frame { step: Some(scene.kind.played(number)), ..frame };
            scene.for_each_row(&|row| *row = view.reference(frame, row.key).unwrap_or_else(|| reference(row.key)));
        }
        Some(StepScenes { row: step.key, change: step.change, scenes })
    }
}
