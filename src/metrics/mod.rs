//! Scores an order: APFD, APFDc and the time to each fault, and the statistics to compare scores and campaigns by.

mod intervals;
mod ranks;
mod score;
mod statistics;
mod survival;

pub use intervals::{Estimate, mean_with_interval, ratio_of_means};
pub use ranks::{RankTest, holm, mann_whitney};
pub use score::{Detection, Fault, Score, detections, expected_of_random, expected_random_apfd, score, score_faults};
pub use statistics::{TTest, deviation, five_numbers, mean, paired_greater, welch};
pub use survival::{Times, log_rank, median_time, restricted_mean};
