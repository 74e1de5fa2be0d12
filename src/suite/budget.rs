use std::str::FromStr;
use std::time::Duration;

/// The time that the chosen tests may take.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Budget {
    Percent(f64),
    Time(Duration),
}

impl Budget {
    pub fn of(self, whole_suite: Duration) -> Duration {
        match self {
            // In integers, so that 100% is exactly the whole suite.
            Self::Percent(percent) => {
                let nanos = whole_suite.as_nanos() * (percent * 1e6).round() as u128 / 100_000_000;
                Duration::new((nanos / 1_000_000_000) as u64, (nanos % 1_000_000_000) as u32)
            }
            Self::Time(time) => time,
        }
    }
}

impl FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let budget = match text.trim().strip_suffix('%') {
            Some(number) => number.trim().parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(Self::Percent),
            None => humantime::parse_duration(text).ok().map(Self::Time),
        };
        budget.ok_or_else(|| {
            format!("`{text}` is no budget: give a share up to 100% (25%) or a time with its unit (12m)")
        })
    }
}

impl TryFrom<String> for Budget {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl std::fmt::Display for Budget {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Percent(percent) => write!(out, "{percent}%"),
            Self::Time(time) => write!(out, "{}", humantime::format_duration(*time)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_and_times_parse() {
        let whole = Duration::new(1260, 4);
        assert_eq!("100%".parse::<Budget>().unwrap().of(whole), whole);
        assert_eq!("25%".parse::<Budget>().unwrap().of(whole), Duration::new(315, 1));
        assert_eq!("12m".parse::<Budget>().unwrap().of(whole), Duration::from_secs(720));
        for bad in ["12", "-5%", "101%", "NaN%", ""] {
            assert!(bad.parse::<Budget>().is_err(), "{bad}");
        }
    }
}
