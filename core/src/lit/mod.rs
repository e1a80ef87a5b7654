//! lit
