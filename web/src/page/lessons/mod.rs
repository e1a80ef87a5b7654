//! The menu of lessons, and the pane of the one that is open.

mod list;
mod pane;
mod sheet;

pub use list::LessonList;
pub use pane::LessonPane;
