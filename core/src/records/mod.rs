//! The plain records that cross the facade. Using them links none of the engine.
//!
//! They reach the page in a format that does not describe itself, so they cannot use serde's `untagged`, `tag`,
//! `flatten` or `skip_serializing_if`.

mod assembly;
mod audit;
mod explanation;
mod keys;
mod link;
mod report;
mod repro;
mod request;
mod rows;
#[doc(hidden)]
mod verdict;
#[doc(hidden)]
mod views;
#[doc(hidden)]
mod wave;

pub use assembly::*;
pub use audit::*;
pub use explanation::*;
pub use link::*;
pub use report::*;
pub use repro::*;
pub use request::*;
pub use rows::*;
#[doc(hidden)]
pub use verdict::*;
#[doc(hidden)]
pub use views::*;
#[doc(hidden)]
pub use wave::*;

/// Keeps a field out of a permalink when it says nothing.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Serialises as the derive does, but leaves the defaults out of text formats such as a permalink's.
/// List the fields in the order of their declaration.
macro_rules! serialize_tersely {
    ($record:ident { $($field:ident),* }) => {
        impl serde::Serialize for $record {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeStruct;
                let (Self { $($field),* }, is_text) = (self, serializer.is_human_readable());
                $(let $field = (!is_text || !super::is_default($field)).then_some($field);)*
                let count = 0 $(+ usize::from($field.is_some()))*;
                let mut record = serializer.serialize_struct(stringify!($record), count)?;
                $(if let Some(value) = $field {
                    record.serialize_field(stringify!($field), value)?;
                })*
                record.end()
            }
        }
    };
}
use serialize_tersely;
