//! The menus that open another text: the gallery, and the user's drafts.

mod drafts;
mod examples;

pub use drafts::DraftList;
pub use examples::ExampleList;
