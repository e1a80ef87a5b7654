//! What an [`Explorer`] offers to the reader of a long function.

use super::Explorer;
use crate::records::{Direction, Found, Frame, Outline, RowKey, Sought};
use crate::views::reading::{outline, search, spelling};

#[doc(hidden)]
impl Explorer {
    /// The row to go to from another, or from the top. Rows that the frame hides count too.
    pub fn seek(&self, frame: Frame, sought: &Sought, from: Option<RowKey>, direction: Direction) -> Option<Found> {
        search::seek(&self.0, frame, sought, from, direction)
    }

    pub fn outline(&self) -> Outline {
        self.0.view().map(outline::outline).unwrap_or_default()
    }

    /// Has a frame list a row and its neighbours, if it folds them away. A frame with no folds forgets all such rows.
    pub fn unfold(&mut self, frame: Frame, key: Option<RowKey>) {
        if let Some(view) = self.0.view() {
            view.window.diff.unfold(&view, frame, key);
        }
    }

    /// The furthest column at which the opcode of a matrix instruction ends after a tuple. 0 if there is none.
    pub fn matrix_opcode_end(&self) -> u32 {
        self.0.view().map_or(0, spelling::matrix_opcode_end)
    }
}
