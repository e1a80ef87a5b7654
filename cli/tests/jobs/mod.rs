//! Whole jobs, from their starting points.

mod assumptions;
mod llc;
mod repros;
mod variables;
