//! The right-hand pane while a lesson is open. It stands in for "Why", whose audit would give the answer away.

use mirx_core::explore::{Mark, Severity};
use mirx_web::Text;
use mirx_web::queries::{Aim, Grade};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::lessons::{self, LESSON, Lesson};
use crate::state::{self, engine, use_loaded, use_page};
use crate::why::WhyPane;
use crate::widgets::document::message;
use crate::widgets::{Icon, fine_icon, icon_button, severity_icon, tab};

/// The lesson that the document names, with "Why" as its second tab; or else "Why" alone.
#[component]
pub fn LessonPane() -> Html {
    let page = use_page();
    let shows_why = use_state(|| false);
    use_effect_with(page.opened, {
        let shows_why = shows_why.setter();
        move |_| shows_why.set(false)
    });
    let Some(name) = page.view(LESSON) else { return html!(<WhyPane />) };
    let tab = |label: &'static str, is_why: bool| {
        let (is_shown, shows_why) = (*shows_why == is_why, shows_why.setter());
        tab(label.into(), is_shown, Callback::from(move |_| shows_why.set(is_why)))
    };
    html! {
        <div class="pane lesson-pane">
            <div class="pane-head">
                {tab("Lesson", false)}
                {tab("Why", true)}
                {icon_button("Leave the lesson", Icon::Close, Callback::from(|_| state::set_view(LESSON, None)))}
            </div>
            if *shows_why {
                <WhyPane />
            } else {
                <Sheet key={name} name={name.to_owned()} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    name: AttrValue,
}

fn prose(html: &str) -> Html {
    Html::from_html_unchecked(html.to_owned().into())
}

#[component]
fn Sheet(props: &Props) -> Html {
    let text = use_page().document.source.text.clone();
    let graded = use_state(|| None::<(Text, Vec<Mark>)>);
    let lessons = match use_loaded(lessons::list).as_deref() {
        Some(Ok(lessons)) => lessons.clone(),
        Some(Err(why)) => return html!(<p class="caption">{why}</p>),
        None => return Html::default(),
    };
    let Some(index) = lessons.iter().position(|lesson| lesson.name == *props.name) else {
        return html!(<p class="caption">{"This copy of mirx does not have that lesson."}</p>);
    };
    let lesson = &lessons[index];
    // Marks are shown only for the text that they are of.
    let marks = graded.as_ref().filter(|(of, _)| *of == text).map(|(_, marks)| marks.as_slice());
    let is_solved = marks.is_some_and(all_met);

    let check = {
        let (lessons, graded) = (lessons.clone(), graded.setter());
        move |_| {
            let (lessons, graded) = (lessons.clone(), graded.clone());
            spawn_local(async move {
                let text = state::get().document.source.text.clone();
                graded.set(grade(&lessons[index], &text).await.map(|marks| (text, marks)));
            });
        }
    };
    let start = lesson.starting_text();
    let start_over = move |_| {
        state::replace_source(Aim::Bookmark(Default::default()), |document| document.source.text = start.clone())
    };
    let mark = |mark: &Mark| {
        let sign = if mark.is_met { fine_icon("met") } else { severity_icon(Severity::Error) };
        html! { <li>{sign}<span>{message(&mark.words)}</span></li> }
    };
    html! {
        <section class="lesson" aria-label="Lesson">
            <div class="lesson-text" tabindex="0">
                <small>{format!("Lesson {} of {}", index + 1, lessons.len())}</small>
                <h2>{&lesson.title}</h2>
                {prose(&lesson.text)}
                <details><summary>{"Hint"}</summary>{prose(&lesson.hint)}</details>
                <details><summary>{"Solution"}</summary>{prose(&lesson.solution)}<pre tabindex="0"><code>{&lesson.answer}</code></pre></details>
            </div>
            <div class="lesson-task">
                <h3>{"Task"}</h3>
                {prose(&lesson.task)}
                <div role="status">
                    if is_solved {
                        <p class="solved">{fine_icon("met")}<b>{"Solved."}</b></p>
                        {prose(&lesson.solution)}
                    } else if let Some(marks) = marks {
                        <p><b>{"Not yet."}</b></p>
                        <ul>{for marks.iter().map(mark)}</ul>
                    }
                </div>
                <p class="actions">
                    <button class={classes!((!is_solved).then_some("primary"))} onclick={check}>{"Check"}</button>
                    <button class="quiet" title="Puts the lesson's text back. Yours stays among the drafts" onclick={start_over}>{"Start over"}</button>
                    if let Some(next) = lessons.get(index + 1) { <a href={next.href()}>{"Next lesson"}</a> }
                </p>
            </div>
        </section>
    }
}

fn all_met(marks: &[Mark]) -> bool {
    marks.iter().all(|mark| mark.is_met)
}

async fn grade(lesson: &Lesson, text: &Text) -> Option<Vec<Mark>> {
    let answer = String::from(&text.0);
    let marks = engine::ask(Grade { start: lesson.start.clone(), answer, goals: lesson.goals.clone() }).await?;
    if all_met(&marks) && !lesson.record_solved() {
        state::toast("This browser does not let the page keep your progress.".to_owned());
    }
    Some(marks)
}
