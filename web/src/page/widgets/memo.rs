//! Long lists that seldom change, such as the functions or the passes of a large log.

use std::rc::Rc;

use yew::prelude::*;

/// Markup from `use_memo`. While it is the same, a redraw does not even compare it with the document.
pub fn memo(markup: Rc<Html>) -> Html {
    html! { <Memo {markup} /> }
}

#[derive(Properties)]
struct Props {
    markup: Rc<Html>,
}

impl PartialEq for Props {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.markup, &other.markup)
    }
}

#[component]
fn Memo(props: &Props) -> Html {
    Html::clone(&props.markup)
}
