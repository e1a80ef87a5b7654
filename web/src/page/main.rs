//! The page. [`state`] holds what is shown and talks to the worker; the other modules draw it.
//!
//! New views and tools are listed in [`registry`], and new queries in [`mirx_web::queries`].

mod browser;
mod diff;
mod input;
mod lessons;
mod registry;
mod repro;
mod shell;
mod state;
mod views;
mod why;

fn main() {
    yew::Renderer::<shell::App>::new().render();
}
