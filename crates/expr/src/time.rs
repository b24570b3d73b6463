//! Instants and ISO 8601 durations. A date without an offset, and calendar arithmetic, are in UTC.

use std::{fmt, str::FromStr};

use jiff::{Span, Timestamp, fmt::temporal::Pieces, tz::Offset};
use serde::{Deserialize, Serialize, Serializer};

use crate::SyntaxError;

/// Milliseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(transparent)]
pub struct Time(pub i64);

impl Time {
    /// The start of the year 9999. Later instants have no four-digit spelling in every zone.
    pub const LATEST: Self = Self(253_370_764_800_000);

    #[must_use]
    pub fn plus_millis(self, millis: u64) -> Self {
        Self(self.0.saturating_add_unsigned(millis)).min(Self::LATEST)
    }

    /// `None` if the result lies outside the calendar.
    pub fn plus(self, period: Period) -> Option<Self> {
        let moved = Offset::UTC.to_datetime(Timestamp::from_millisecond(self.0).ok()?).checked_add(period.0).ok()?;
        Some(Self(Offset::UTC.to_timestamp(moved).ok()?.as_millisecond()))
    }
}

/// `2030-01-31T09:00:00.000+0000`, the one spelling that every `engine-rest` client reads.
impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nearest = if self.0 < 0 { Timestamp::MIN } else { Timestamp::MAX };
        let instant = Timestamp::from_millisecond(self.0).unwrap_or(nearest);
        write!(out, "{:.3}+0000", Offset::UTC.to_datetime(instant))
    }
}

/// Text in JSON, and a number in storage.
impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_i64(self.0) }
    }
}

impl FromStr for Time {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let invalid = |_| SyntaxError(format!("'{text}' is not an ISO 8601 date"));
        let pieces = Pieces::parse(text.trim()).map_err(invalid)?;
        if pieces.to_numeric_offset().is_none() && pieces.time_zone_annotation().is_some() {
            return Err(SyntaxError(format!("'{text}' names a time zone but not its offset")));
        }
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let instant = pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(local).map_err(invalid)?;
        Ok(Self(instant.as_millisecond()))
    }
}

/// A duration such as `PT15M` or `P1M`, whose length may depend on when it starts.
#[derive(Clone, Copy, Debug)]
pub struct Period(Span);

impl FromStr for Period {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let span = jiff::fmt::temporal::SpanParser::new().parse_span(text.trim());
        span.map(Self).map_err(|_| SyntaxError(format!("'{text}' is not an ISO 8601 duration")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> Time {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_of_one_instant_agree() {
        for text in ["2030-01-31T00:00:00Z", "2030-01-31T08:00:00.000+0800", "2030-01-31T01:00+01:00", "2030-01-31"] {
            assert_eq!(time(text).to_string(), "2030-01-31T00:00:00.000+0000");
        }
        assert!("31/01/2030".parse::<Time>().is_err());
        assert!("2030-01-31T09:00[Asia/Shanghai]".parse::<Time>().is_err());
    }

    #[test]
    fn periods_follow_the_calendar() {
        let after = |period: &str| time("2030-01-31").plus(period.parse().unwrap());
        assert_eq!(after("P1M"), Some(time("2030-02-28")));
        assert_eq!(after("PT0.25S"), Some(time("2030-01-31T00:00:00.250Z")));
        assert_eq!(after("P9000Y"), None);
        assert!("15 minutes".parse::<Period>().is_err());
    }
}
