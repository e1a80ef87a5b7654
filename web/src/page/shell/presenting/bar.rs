//! The one line of controls that is left while presenting.

use gloo::utils::document;
use yew::prelude::*;

use super::keys::LEGEND;
use super::{Pane, leave, panes, present_view, shows_settings, toggle_full_screen, toggle_pane, toggle_settings};
use crate::lessons::LessonList;
use crate::shell::open_menu::ExampleList;
use crate::shell::pickers::{FunctionPicker, GpuPicker};
use crate::shell::registry::{offered_views, shown_view};
use crate::state::lessons::LESSON;
use crate::state::{State, address};
use crate::widgets::{Menu, menu_item, tab};

/// The views that always have a button.
const MAIN_VIEWS: [&str; 2] = ["diff", "wave"];

pub fn bar(page: &State) -> Html {
    let (panes, shown) = (panes(page), shown_view(page).id);
    let toggle =
        |label: &str, pane| tab(label.into(), panes.contains(&pane), Callback::from(move |_| toggle_pane(pane)));
    let views = offered_views(page).filter(|view| view.id == shown || MAIN_VIEWS.contains(&view.id)).map(|view| {
        let is_shown = view.id == shown && panes.contains(&Pane::Result);
        tab(view.title.into(), is_shown, Callback::from(|_| present_view(view.id)))
    });
    let legend = LEGEND.iter().map(|(keys, effect)| {
        html! { <tr><th scope="row">{for keys.iter().map(|&key| html!(<kbd>{key}</kbd>))}</th><td>{*effect}</td></tr> }
    });
    let title = match &page.example {
        Some(example) => Some(&*example.title),
        // A lesson has its own title.
        None if page.flag(LESSON) => None,
        None => page.run.function_name(),
    };
    html! {
        <header class="presenting-bar">
            <h1>{title.unwrap_or("mirx")}</h1>
            <div role="group" aria-label="Panes">
                {toggle("Text", Pane::Text)}
                {for views}
                {toggle(if page.flag(LESSON) { "Lesson" } else { "Why" }, Pane::Side)}
                {tab("Settings".into(), shows_settings(page), Callback::from(|_| toggle_settings()))}
            </div>
            <Menu label="Examples"><ExampleList /></Menu>
            <Menu label="Lessons"><LessonList /></Menu>
            <Menu label="Keys">
                <table class="keys"><tbody>{for legend}</tbody></table>
                {menu_item("Copy a link", "It opens on this very view, presenting", Callback::from(|_| address::share()))}
                if document().fullscreen_enabled() {
                    {menu_item("Full screen", "On or off", Callback::from(|_| toggle_full_screen()))}
                }
            </Menu>
            <button onclick={|_| leave()}>{"Leave presenting"}<kbd>{"Esc"}</kbd></button>
            if shows_settings(page) { <div class="pickers"><GpuPicker /><FunctionPicker /></div> }
        </header>
    }
}
