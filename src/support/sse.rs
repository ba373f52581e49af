//! Server-sent events: a stream's text, split into its events.

use crate::support::syntax::{Text, TextBuilder};

#[derive(Clone, Debug)]
pub struct Event {
    pub name: Option<Text>,
    pub id: Option<Text>,
    /// Milliseconds to wait before resuming the stream.
    pub retry: Option<u64>,
    /// The `data` lines, joined. Empty where the event has none.
    pub data: Text,
}

/// Whether clients take a message from an event of this name. They skip the others.
pub fn is_message(name: Option<&str>) -> bool {
    matches!(name, None | Some("" | "message"))
}

/// The events of a stream. The last counts without its closing blank line, which saved streams often lack.
pub fn events(stream: &Text) -> Vec<Event> {
    let mut events = Vec::new();
    let mut fields = Vec::new();
    let mut rest = stream.trim_start_matches('\u{FEFF}');
    while !rest.is_empty() {
        let (line, after) = rest.split_at(memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len()));
        rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
        let (name, value) = line.split_once(':').unwrap_or((line, &line[line.len()..]));
        if matches!(name, "data" | "event" | "id" | "retry") {
            fields.push((name, stream.locate(value.strip_prefix(' ').unwrap_or(value))));
        }
        if line.is_empty() || rest.is_empty() {
            events.extend(event(&fields));
            fields.clear();
        }
    }
    events
}

fn event(fields: &[(&str, Text)]) -> Option<Event> {
    let (_, first) = fields.first()?;
    let values = |wanted: &'static str| fields.iter().filter(move |(name, _)| *name == wanted).map(|(_, value)| value);
    let data = match values("data").collect::<Vec<_>>().as_slice() {
        [] => first.slice(..0),
        [line] => (*line).clone(),
        [line, more @ ..] => {
            let mut joined = TextBuilder::at(line.place());
            joined.push(line);
            for line in more {
                joined.push_standing_for("\n", line.span_of(0..0));
                joined.push(line);
            }
            joined.finish()
        }
    };
    Some(Event {
        name: values("event").next_back().cloned(),
        id: values("id").next_back().cloned(),
        retry: values("retry").rev().find_map(|value| value.parse().ok()),
        data,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data(stream: &str) -> Vec<String> {
        events(&Text::detached(stream)).iter().map(|event| event.data.to_string()).collect()
    }

    #[test]
    fn splits_on_every_line_ending_and_joins_data_lines() {
        for ending in ["\n", "\r\n", "\r"] {
            let stream = ": hello\n\nevent: message\ndata: a\ndata:  b\n\ndata:c".replace('\n', ending);
            assert_eq!(data(&stream), ["a\n b", "c"]);
        }
    }

    #[test]
    fn data_keeps_its_place_and_an_empty_event_its_id() {
        let found = events(&Text::detached("id: 7\nretry: 20\ndata:\n\ndata: {}\n\n"));
        assert_eq!((found[0].id.as_deref(), found[0].retry, found[0].data.as_str()), (Some("7"), Some(20), ""));
        assert_eq!(found[1].data.place().position().line, 5);
    }

    proptest::proptest! {
        #[test]
        fn never_gives_more_than_it_got(stream in "(data|id|:| |\r|\n|é|\u{FEFF}){0,40}") {
            assert!(data(&stream).concat().len() <= stream.len());
        }
    }
}
