//! The date.

use jiff::civil::Date;

/// In UTC, so that a laptop and CI agree on when something expires.
pub fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}
