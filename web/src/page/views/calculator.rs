//! The wait calculator.

use mirx_web::queries::Calculate;
use yew::prelude::*;

use crate::browser::typed;
use crate::state::{self, use_page, use_query};
use crate::widgets::document::section;

/// Its key in a permalink.
const QUESTION: &str = "calculate";

#[component]
pub fn CalculatorView() -> Html {
    let question = use_page().view(QUESTION).unwrap_or("vmcnt(1) lgkmcnt(0)").to_owned();
    let answer = use_query(Some(Calculate(question.clone())));
    let oninput = |event: InputEvent| {
        state::set_view(QUESTION, Some(&typed(&event)));
    };
    html! {
        <>
            <div class="view-bar">
                <label class="option">
                    {"Immediate or counts"}
                    <input class="question" value={question} {oninput} spellcheck="false" autocomplete="off" />
                </label>
                <small>{"On gfx12, lgkmcnt stands for dscnt; scalar loads use kmcnt."}</small>
            </div>
            <div class="document calculator" tabindex="0" role="region" aria-label="On each generation">
                {match answer.as_deref() {
                    Some(Ok(sections)) => sections.iter().map(section).collect(),
                    Some(Err(help)) => html!(<p>{help}</p>),
                    None => Html::default(),
                }}
            </div>
        </>
    }
}
