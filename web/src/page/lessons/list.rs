//! The entries of the Lessons menu.

use yew::prelude::*;

use crate::browser::manual_url;
use crate::input::files::choose_lesson;
use crate::state::lessons::{self, Lesson};
use crate::state::use_loaded;
use crate::widgets::{fine_icon, menu_item};

fn entry(lesson: &Lesson, label: String) -> Html {
    html! {
        <a class="menu-item lesson-entry" href={lesson.href()}>
            {label}
            if lesson.is_solved() { {fine_icon("solved")} }
        </a>
    }
}

#[component]
pub fn LessonList() -> Html {
    let (built_in, own) = (use_loaded(lessons::list), use_loaded(lessons::list_own));
    let built_in = match built_in.as_deref() {
        Some(Ok(all)) => all.iter().zip(1..).map(|(it, number)| entry(it, format!("{number}. {}", it.title))).collect(),
        Some(Err(why)) => html!(<p>{why}</p>),
        None => return Html::default(),
    };
    // As one child, so that their late arrival leaves the other entries, and the focus, in place.
    let own: Html = own.iter().flat_map(|all| all.iter()).map(|lesson| entry(lesson, lesson.title.clone())).collect();
    html! {
        <>
            {built_in}
            <h2>{"From files and links"}</h2>
            {own}
            {menu_item("Open a lesson's file…", "Or drop it on the page", Callback::from(|_| choose_lesson()))}
            <a class="menu-item" href={manual_url("lessons.md#your-own-lesson")} target="_blank">{"How to write one"}</a>
        </>
    }
}
