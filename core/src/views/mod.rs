//! What is shown beside the diff.

pub mod calculator;
pub mod facts;
pub mod gpus;
pub mod grade;
pub mod graph;
pub mod loops;
pub mod reading;
pub mod variables;
pub mod wave;
