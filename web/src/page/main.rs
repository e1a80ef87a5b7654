//! The page. [`state`] holds what is shown and talks to the worker; the modules below it draw that.

// Each module uses only those above it.
mod browser;

mod state;

mod widgets;

mod views;

mod why;

mod diff;

mod repro;

mod input;

mod lessons;

mod shell;

fn main() {
    yew::Renderer::<shell::App>::new().render();
}
