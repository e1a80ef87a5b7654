//! The entries of the Lessons menu.

use yew::prelude::*;

use crate::state::lessons::{self, Lesson};
use crate::state::use_loaded;
use crate::widgets::fine_icon;

#[component]
pub fn LessonList() -> Html {
    let entry = |(lesson, number): (&Lesson, u32)| {
        html! {
            <a class="menu-item lesson-entry" href={lesson.href()}>
                {format!("{number}. {}", lesson.title)}
                if lesson.is_solved() { {fine_icon("solved")} }
            </a>
        }
    };
    match use_loaded(lessons::list).as_deref() {
        Some(Ok(lessons)) => lessons.iter().zip(1..).map(entry).collect(),
        Some(Err(why)) => html!(<p>{why}</p>),
        None => Html::default(),
    }
}
