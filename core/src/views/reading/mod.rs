//! What makes a long function readable: search, an outline, and other spellings of its registers.

pub mod outline;
mod pattern;
pub mod search;
pub mod spelling;

pub use self::pattern::Pattern;
pub use self::spelling::short_tuples;
