//! Scores an order: APFD, APFDc and the time to each fault.

mod score;

pub use score::{Detection, Score, detections, expected_random_apfd, score};
