//! Icons, as strokes on a 16 by 16 grid. They are drawn, so they look alike whatever fonts a machine has.

use mirx_core::explore::Severity;
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    First,
    Previous,
    Play,
    Pause,
    Next,
    Last,
    Up,
    Down,
    Close,
    Search,
    Outline,
    Rename,
    Delete,
    Link,
    Theme,
    Present,
    Check,
    Error,
    Warning,
    Note,
}

pub fn icon(icon: Icon) -> Html {
    let path = match icon {
        Icon::First => "M4 3.5v9M12 3.5 7.5 8l4.5 4.5",
        Icon::Previous => "M10 3.5 5.5 8l4.5 4.5",
        Icon::Play => "M5 3v10l8-5z",
        Icon::Pause => "M5.5 3.5v9M10.5 3.5v9",
        Icon::Next => "M6 3.5 10.5 8 6 12.5",
        Icon::Up => "M4.5 9.5 8 6l3.5 3.5",
        Icon::Last => "M12 3.5v9M4 3.5 8.5 8 4 12.5",
        Icon::Down => "M4.5 6.5 8 10l3.5-3.5",
        Icon::Outline => "M2.5 4h11M5.5 8h8M5.5 12h8",
        Icon::Search => "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3l3.2 3.2",
        Icon::Close => "M4 4l8 8M12 4l-8 8",
        Icon::Rename => "M3 13l.7-3 7-7L13 5.3l-7 7zM9.2 4.5l2.3 2.3",
        Icon::Delete => "M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5 5 13.5h6l.5-9",
        Icon::Link => "M6 10l4-4M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1",
        Icon::Present => "M1.5 2.5h13M2.5 2.5v8h11v-8M8 10.5v2M5 14.5l3-2 3 2",
        Icon::Theme => "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M9.5 2.5v11M11 3v10M12.5 4.5v7",
        Icon::Check => "M3 8.5l3.5 3.5L13 4.5",
        Icon::Error => "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4",
        Icon::Warning => "M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1",
        Icon::Note => "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM8 7.5V11M8 5v.1",
    };
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}

/// A button that is only an icon.
pub fn icon_button(label: &'static str, shape: Icon, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="quiet" aria-label={label} title={label} {onclick}>{icon(shape)}</button> }
}

/// The sign that a check found nothing wrong.
pub fn fine_icon(label: &'static str) -> Html {
    html! { <span class="severity fine" role="img" aria-label={label}>{icon(Icon::Check)}</span> }
}

/// The icon of a severity, in its colour and with its name.
pub fn severity_icon(severity: Severity) -> Html {
    let (name, shape) = match severity {
        Severity::Error => ("error", Icon::Error),
        Severity::Warning => ("warning", Icon::Warning),
        Severity::Note => ("note", Icon::Note),
    };
    html! { <span class={classes!("severity", name)} role="img" aria-label={name}>{icon(shape)}</span> }
}
