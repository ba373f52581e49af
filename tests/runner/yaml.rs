//! YAML as JSON, with every scalar a string, which is how a runner sees `action.yml`.

use saphyr_parser::{Event, Parser};
use serde_json::Value;

pub fn parse(text: &str) -> Value {
    let mut open = vec![Vec::new()];
    for event in Parser::new_from_str(text) {
        let value = match event.unwrap().0 {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(text, ..) => Value::from(text),
            Event::SequenceEnd => Value::Array(open.pop().unwrap()),
            Event::MappingEnd => {
                open.pop().unwrap().chunks(2).map(|pair| (pair[0].as_str().unwrap(), pair[1].clone())).collect()
            }
            _ => continue,
        };
        open.last_mut().unwrap().push(value);
    }
    open.concat().remove(0)
}
