//! Review-by dates as an iCalendar file (RFC 5545).

use jiff::Timestamp;
use jiff::civil::Date;

use super::Record;
use crate::detect::safe::Safe;
use crate::support::fingerprint;

const LONGEST_LINE: usize = 75;

/// One all-day event for each record; `fallback` is for those with no date. A calendar needs at least one event.
pub fn calendar(records: &[Record], project: &Safe, fallback: Date, now: Timestamp) -> Option<String> {
    if records.is_empty() {
        return None;
    }
    let mut lines = Vec::from(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//mcplatch//review//EN"].map(str::to_owned));
    for record in records {
        // With the same UID, a calendar moves the event to its new date instead of adding one.
        let uid = fingerprint::hex(format!("{}\0{}", project.unescaped(), record.server.unescaped()).as_bytes());
        let title = escaped(&format!("Review MCP server {} ({project})", record.server));
        let date = record.review_by.map_or(fallback, |review_by| review_by.date);
        let steps = "Capture it again, draft its record with mcplatch review, and approve it with mcplatch pin.";
        lines.extend([
            "BEGIN:VEVENT".to_owned(),
            format!("UID:mcplatch-{}", &uid[..32]),
            format!("DTSTAMP:{}", now.strftime("%Y%m%dT%H%M%SZ")),
            format!("DTSTART;VALUE=DATE:{}", date.strftime("%Y%m%d")),
            "DURATION:P1D".to_owned(),
            format!("SUMMARY:{title}"),
            format!("DESCRIPTION:{}", escaped(&format!("Last proposal: {}.\n{steps}", record.proposal()))),
            "TRANSP:TRANSPARENT".to_owned(),
        ]);
        let alarm = ["BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:-P7D", &format!("DESCRIPTION:{title}"), "END:VALARM"];
        lines.extend(alarm.into_iter().chain(["END:VEVENT"]).map(str::to_owned));
    }
    lines.push("END:VCALENDAR".to_owned());
    Some(lines.iter().map(|line| folded(line)).collect())
}

fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace(';', r"\;").replace(',', r"\,").replace('\n', r"\n")
}

/// The limit counts bytes, and a character stays whole.
fn folded(line: &str) -> String {
    let (mut shown, mut length) = (String::new(), 0);
    for character in line.chars() {
        if length + character.len_utf8() > LONGEST_LINE {
            shown.push_str("\r\n ");
            length = 1;
        }
        shown.push(character);
        length += character.len_utf8();
    }
    shown + "\r\n"
}
