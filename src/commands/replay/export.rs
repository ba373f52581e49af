//! Recorded calls to cases.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::cases::{Case, Expect};
use crate::detect::safe::Masker;
use crate::detect::secrets;
use crate::detect::secrets::MASK;
use crate::model::File;
use crate::model::traffic::Call;
use crate::support::protocol;
use crate::support::syntax::{self, Document, Text};

pub struct Choice {
    /// A call is chosen if it is in either list. With both empty, every call is.
    pub tools: Vec<String>,
    /// Counted from 1, in the order that the calls were made.
    pub positions: Vec<usize>,
    /// For calls whose version the recording does not settle.
    pub version: Option<String>,
}

/// The chosen calls, each with its position.
pub fn choose<'a>(file: &'a File, choice: &Choice) -> anyhow::Result<Vec<(usize, &'a Call)>> {
    let recorded = file.traffic.iter().flat_map(|traffic| &traffic.calls);
    let mut calls: Vec<_> = (1..).zip(recorded.filter(|call| !call.continues)).collect();
    ensure!(!calls.is_empty(), "{} holds no tool call", file.path());
    if let Some(position) = choice.positions.iter().find(|position| !(1..=calls.len()).contains(position)) {
        bail!("there is no call {position}; the calls are numbered 1 to {}", calls.len());
    }
    if let Some(tool) = choice.tools.iter().find(|tool| calls.iter().all(|(_, call)| *call.tool != ***tool)) {
        bail!("{} holds no call to `{tool}`", file.path());
    }
    if !choice.tools.is_empty() || !choice.positions.is_empty() {
        let is_named = |call: &Call| choice.tools.iter().any(|tool| **tool == *call.tool);
        calls.retain(|(at, call)| choice.positions.contains(at) || is_named(call));
    }
    Ok(calls)
}

pub fn cases(file: &File, calls: &[(usize, &Call)], choice: &Choice) -> anyhow::Result<Vec<Case>> {
    let secrets = file.secrets.iter().filter(|secret| secret.is_distinctive());
    let masker = Masker::new(secrets.map(|secret| secret.value.as_str()));
    let case = |(position, call): &(usize, &Call)| {
        let version = [&call.version, &choice.version].into_iter().flatten().find_map(|given| protocol::version(given));
        let unknown = || format!("the protocol version of call {position} is unknown; give it with --protocol-version");
        let mut arguments = call.arguments.as_ref().map_or_else(|| json!({}), |arguments| arguments.to_json());
        ensure!(
            arguments.is_object(),
            "the arguments of call {position} are not an object; choose the others with --call"
        );
        let mut masking = Masking { masker: &masker, pointers: Vec::new(), embedding: 0 };
        masking.visit(&mut arguments, &mut String::new(), false);
        let tool = masker.name(&call.tool).unescaped().to_owned();
        Ok(Case {
            name: format!("{position}-{tool}"),
            tool,
            expect: Expect::Observe,
            protocol_version: version.with_context(unknown)?,
            arguments,
            masked: masking.pointers,
        })
    };
    calls.iter().map(case).collect()
}

struct Masking<'a> {
    masker: &'a Masker,
    pointers: Vec<String>,
    /// How many strings of JSON lie around the value.
    embedding: usize,
}

impl Masking<'_> {
    /// All that is below a key that names a credential is `secret`, whatever it looks like.
    fn visit(&mut self, value: &mut Value, pointer: &mut String, secret: bool) {
        let mut masked = false;
        match value {
            Value::String(text) if text.is_empty() => {}
            Value::String(_) | Value::Number(_) if secret => (*value, masked) = (MASK.into(), true),
            Value::String(text) => masked = self.mask_embedded(text) | self.mask(text),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.below(item, pointer, &index.to_string(), secret);
                }
            }
            Value::Object(members) => {
                for (mut key, mut member) in std::mem::take(members) {
                    masked |= self.mask(&mut key);
                    self.below(&mut member, pointer, &key, secret || secrets::names_credential(&key));
                    members.insert(key, member);
                }
            }
            _ => {}
        }
        self.pointers.extend(masked.then(|| pointer.clone()));
    }

    fn below(&mut self, value: &mut Value, pointer: &mut String, key: &str, secret: bool) {
        let length = pointer.len();
        pointer.extend(["/", &key.replace('~', "~0").replace('/', "~1")]);
        self.visit(value, pointer, secret);
        pointer.truncate(length);
    }

    /// Inside a string of JSON a credential may be spelled with escapes, which no search for its value finds.
    fn mask_embedded(&self, text: &mut String) -> bool {
        const MAX_EMBEDDING: usize = 4;
        if self.embedding >= MAX_EMBEDDING || !syntax::looks_like_json(text) {
            return false;
        }
        let Some(root) = syntax::embedded_json(&Text::of(&Document::new("-", text.as_str()))) else { return false };
        let mut inner = Masking { masker: self.masker, pointers: Vec::new(), embedding: self.embedding + 1 };
        let mut json = root.to_json();
        inner.visit(&mut json, &mut String::new(), false);
        let masked = !inner.pointers.is_empty();
        if masked {
            *text = json.to_string();
        }
        masked
    }

    fn mask(&self, text: &mut String) -> bool {
        // Unlike a report, a case keeps its home folders: `~` would be another argument.
        let hidden = self.masker.hidden_in(text);
        *text = crate::detect::safe::masked(text, &hidden).into_owned();
        !hidden.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::traffic::testing::*;
    use crate::testing::{github_token, project, random};

    fn export(
        entries: &[Value],
        tools: &[&str],
        positions: &[usize],
        version: Option<&str>,
    ) -> anyhow::Result<Vec<Case>> {
        let project = project(&[("a.har", &har(entries))]);
        let tools = tools.iter().map(|tool| (*tool).to_owned()).collect();
        let choice = Choice { tools, positions: positions.to_vec(), version: version.map(str::to_owned) };
        cases(&project.files[0], &choose(&project.files[0], &choice)?, &choice)
    }

    #[test]
    fn masks_by_name_by_format_and_by_what_the_headers_held() {
        let bearer = random(24);
        let arguments =
            json!({"password": 1234, "a/b": [format!("use {}", github_token())], "echo": bearer, "page_token": "p2"});
        let entry = with_header(call("add", arguments), "Authorization", &format!("Bearer {bearer}"));
        let case = export(&[entry], &[], &[], None).unwrap().remove(0);
        assert_eq!(
            case.arguments,
            json!({"password": "****", "a/b": ["use ****"], "echo": "****", "page_token": "p2"})
        );
        assert_eq!(case.masked, ["/password", "/a~1b/0", "/echo"]);
    }

    #[test]
    fn masks_inside_a_string_of_json_however_it_is_escaped() {
        let body = json!({"password": format!("{}\"{}", random(6), random(6))}).to_string();
        let case = export(&[call("add", json!({"body": body, "other": "[1,  2]"}))], &[], &[], None).unwrap().remove(0);
        assert_eq!(case.arguments, json!({"body": r#"{"password":"****"}"#, "other": "[1,  2]"}));
        assert_eq!(case.masked, ["/body"]);
    }

    #[test]
    fn chooses_by_tool_or_position() {
        let entries = ["a", "b", "a", "c"].map(|tool| call(tool, json!({})));
        let names: Vec<_> = export(&entries, &["a"], &[4], None).unwrap().into_iter().map(|case| case.name).collect();
        assert_eq!(names, ["1-a", "3-a", "4-c"]);
        assert!(export(&entries, &["d"], &[], None).is_err() && export(&entries, &[], &[5], None).is_err());
    }

    #[test]
    fn the_flag_fills_in_only_an_unknown_version() {
        let mut entries = [call("a", json!({})), call("b", json!({}))];
        entries[1]["request"]["headers"] = json!([]);
        assert!(export(&entries, &[], &[], None).unwrap_err().to_string().contains("call 2 is unknown"));
        let cases = export(&entries, &[], &[], Some("2025-03-26")).unwrap();
        assert_eq!([cases[0].protocol_version, cases[1].protocol_version], ["2025-11-25", "2025-03-26"]);
    }
}
