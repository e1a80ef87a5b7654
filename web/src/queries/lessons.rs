//! A lesson that is opened from a file.

use mirx_core::explore::{self, Explorer, LessonFault, LessonPart};
use serde::{Deserialize, Serialize};

use crate::Query;

#[derive(Serialize, Deserialize)]
pub struct CheckLesson {
    pub start: LessonPart,
    pub goals: LessonPart,
    pub solution: Option<LessonPart>,
}

impl Query for CheckLesson {
    type Answer = Result<(), LessonFault>;

    fn answer(self, _: &mut Explorer) -> Self::Answer {
        explore::check_lesson(&self.start, &self.goals, self.solution.as_ref())
    }
}
