//! One lesson: its text, its task, and the marks of the last check.

use std::rc::Rc;

use mirx_core::explore::{Mark, Severity};
use mirx_web::Text;
use mirx_web::queries::{Aim, Grade};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::browser::{focus, has_lost_focus};
use crate::state::lessons::{self, Lesson};
use crate::state::{self, editing, engine, use_page};
use crate::widgets::document::message;
use crate::widgets::{fine_icon, severity_icon};

/// Where a built-in lesson stands among the others.
#[derive(Clone, PartialEq)]
pub struct Course {
    pub number: usize,
    pub count: usize,
    /// The address of the next.
    pub next: Option<String>,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub lesson: Rc<Lesson>,
    /// `None` for one that is not built in.
    pub course: Option<Course>,
}

fn prose(html: &str) -> Html {
    Html::from_html_unchecked(html.to_owned().into())
}

#[component]
pub fn Sheet(Props { lesson, course }: &Props) -> Html {
    let page = use_page();
    let graded = use_state(|| None::<Rc<(Text, Vec<Mark>)>>);
    let (sheet, status) = (use_node_ref(), use_node_ref());
    // The link to this lesson has gone with the sheet before. A first visit starts at the top of the page.
    let follows_another = page.opened > 1;
    use_effect_with((), move |()| {
        if follows_another && has_lost_focus() {
            focus(".lesson-text");
        }
    });
    use_effect_with(graded.as_ref().map(Rc::as_ptr), {
        let (sheet, status) = (sheet.clone(), status.clone());
        move |graded| {
            if let (Some(_), Some(sheet), Some(status)) =
                (graded, sheet.cast::<HtmlElement>(), status.cast::<HtmlElement>())
            {
                sheet.set_scroll_top(status.offset_top());
            }
        }
    });
    // Marks are shown only for the text that they are of.
    let marks = graded.as_deref().filter(|(of, _)| *of == page.document.source.text).map(|(_, marks)| &marks[..]);
    let is_solved = marks.is_some_and(all_met);

    let check = {
        let (lesson, graded) = (lesson.clone(), graded.setter());
        move |_| {
            let (lesson, graded) = (lesson.clone(), graded.clone());
            spawn_local(async move { graded.set(grade(&lesson).await.map(Rc::new)) });
        }
    };
    let start = lesson.starting_text();
    let start_over = move |_| {
        state::replace_source(Aim::Bookmark(Default::default()), |document| document.source.text = start.clone())
    };
    let copy_link = {
        let lesson = lesson.clone();
        move |_| {
            let lesson = lesson.clone();
            spawn_local(async move { lessons::copy_link(&lesson).await });
        }
    };
    let mark = |mark: &Mark| {
        let sign = if mark.is_met { fine_icon("met") } else { severity_icon(Severity::Error) };
        html! { <li>{sign}<span>{message(&mark.words)}</span></li> }
    };
    let origin = match course {
        Some(Course { number, count, .. }) => format!("Lesson {number} of {count}"),
        None => "From a file or a link, not part of mirx".to_owned(),
    };
    html! {
        <section class="lesson" aria-label="Lesson" ref={sheet}>
            <div class="lesson-text" tabindex="0" role="group" aria-labelledby="lesson-title">
                <small>{origin}</small>
                <h2 id="lesson-title">{&lesson.title}</h2>
                {prose(&lesson.text)}
                if !lesson.hint.is_empty() {
                    <details><summary>{"Hint"}</summary>{prose(&lesson.hint)}</details>
                }
                if !(lesson.solution.is_empty() && lesson.answer.is_empty()) {
                    <details>
                        <summary>{"Solution"}</summary>
                        {prose(&lesson.solution)}
                        if !lesson.answer.is_empty() { <pre tabindex="0"><code>{&lesson.answer}</code></pre> }
                    </details>
                }
            </div>
            <div class="lesson-task">
                <h3>{"Task"}</h3>
                {prose(&lesson.task)}
                <div role="status" ref={status}>
                    if is_solved {
                        <p class="solved">{fine_icon("met")}<b>{"Solved."}</b></p>
                        {prose(&lesson.solution)}
                    } else if let Some(marks) = marks {
                        <p><b>{"Not yet."}</b></p>
                        <ul class="marks">{for marks.iter().map(mark)}</ul>
                    }
                </div>
            </div>
            <div class="lesson-actions">
                <button class={classes!((!is_solved).then_some("primary"))} onclick={check}>{"Check"}</button>
                <button class="quiet" title="Puts the lesson's text back. Yours stays among the drafts" onclick={start_over}>{"Start over"}</button>
                if let Some(course) = course {
                    if let Some(next) = &course.next { <a href={next.clone()}>{"Next lesson"}</a> }
                } else {
                    <button class="quiet" title="A link to the start of this lesson, without your work" onclick={copy_link}>{"Copy its link"}</button>
                }
            </div>
        </section>
    }
}

fn all_met(marks: &[Mark]) -> bool {
    marks.iter().all(|mark| mark.is_met)
}

/// The text in the editor, and its marks.
async fn grade(lesson: &Lesson) -> Option<(Text, Vec<Mark>)> {
    editing::flush();
    let text = state::get().document.source.text.clone();
    let answer = String::from(&text.0);
    let marks = engine::ask(Grade { start: lesson.start.clone(), answer, goals: lesson.goals.clone() }).await?;
    if all_met(&marks) && !lesson.record_solved() {
        state::toast("This browser does not let the page keep your progress.".to_owned());
    }
    Some((text, marks))
}
