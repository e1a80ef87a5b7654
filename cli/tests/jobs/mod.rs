//! Whole jobs, from their starting points.

mod llc;
mod repros;
mod variables;
