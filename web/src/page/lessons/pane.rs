//! The right-hand pane while a lesson is open. It stands in for "Why", whose audit would give the answer away.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::sheet::{Course, Sheet};
use crate::browser::focus;
use crate::state::lessons::{self, LESSON, LESSON_FILE, Lesson};
use crate::state::{self, use_page};
use crate::why::WhyPane;
use crate::widgets::document::message;
use crate::widgets::{Icon, icon_button, tab};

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
    let leave = |_| {
        focus("[role=textbox]");
        lessons::leave();
    };
    html! {
        <div class="pane lesson-pane">
            <div class="pane-head">
                {tab("Lesson", false)}
                {tab("Why", true)}
                {icon_button("Leave the lesson", Icon::Close, Callback::from(leave))}
            </div>
            if *shows_why {
                <WhyPane />
            } else {
                <Loader key={name} />
            }
        </div>
    }
}

/// The sheet of the document's lesson, once that is fetched or read.
#[component]
fn Loader() -> Html {
    let found = use_state(|| None);
    let setter = found.setter();
    let file = use_page().view(LESSON_FILE).map(str::to_owned);
    use_effect_with(file, move |_| spawn_local(async move { setter.set(Some(find().await)) }));
    match (*found).clone() {
        Some(Ok((lesson, course))) => html!(<Sheet {lesson} {course} />),
        Some(Err(why)) => html!(<p class="caption">{message(&why)}</p>),
        None => Html::default(),
    }
}

async fn find() -> Result<(Rc<Lesson>, Option<Course>), String> {
    let page = state::get();
    if let Some(own) = lessons::own_in(&page.document.view).await {
        return Ok((Rc::new(own?), None));
    }
    let all = lessons::list().await?;
    let index = all.iter().position(|lesson| Some(&*lesson.name) == page.view(LESSON));
    let index = index.ok_or("This copy of mirx does not have that lesson.")?;
    let course = Course { number: index + 1, count: all.len(), next: all.get(index + 1).map(|next| next.href()) };
    Ok((all[index].clone(), Some(course)))
}
