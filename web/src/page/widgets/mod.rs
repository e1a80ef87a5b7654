//! The pieces that several panes are made of.

mod code;
mod controls;
pub mod document;
pub mod editor;
mod handle;
mod icon;
mod memo;
mod menu;
mod origin;
pub mod search;
mod tracks;

pub use code::{Marks, count_badges, marked_text, marked_tokens, spelled, tokens};
pub use controls::{checkbox, function_link, gpu_options, picked, speed_picker, tab, use_selected, view_flag};
pub use handle::{Edge, handle, use_share};
pub use icon::{Icon, fine_icon, icon, icon_button, severity_icon};
pub use memo::memo;
pub use menu::{Menu, menu_item};
pub use origin::origin_links;
pub use tracks::tracks;
