//! What the page and its worker share: the queries that the one asks and the other answers.
//!
//! Both run the same WebAssembly module, but only the worker calls [`Query::answer`].

pub mod queries;
mod source;
pub mod wire;
pub mod worker;

use mirx_core::explore::Explorer;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use source::{IncludedFile, Source, Text};

/// A question to the engine, about its last [`queries::Run`].
pub trait Query: Serialize + DeserializeOwned + 'static {
    type Answer: Serialize + DeserializeOwned + 'static;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer;
}

/// A query that the worker knows, by this name. The list in [`queries`] implements it.
pub trait Registered: Query {
    const NAME: &'static str;
}
