//! Scores an order: APFD, APFDc and the time to each fault, and the statistics to compare scores by.

mod score;
mod statistics;

pub use score::{Detection, Fault, Score, detections, expected_of_random, expected_random_apfd, score, score_faults};
pub use statistics::{TTest, deviation, five_numbers, mean, paired_greater, welch};
