//! Inputs to the model: each file is judged by its content, and one file may mix shapes.

pub mod capture;
pub mod classify;
mod config;
mod excerpt_mask;
mod parse;
pub mod source;
pub mod traffic;

use std::sync::Arc;

use self::parse::Parsed;
use crate::detect::secrets;
use crate::model::{File, FileKind};
use crate::repo::discover;
use crate::repo::discover::{Input, Origin, Role};
use crate::support::problem::Problem;
use crate::support::syntax::{self, Document, SyntaxError, Text};

/// A file that is neither MCP's nor worth a word gives neither.
pub fn file(input: &Input) -> (Option<File>, Option<Problem>) {
    let document = Document::new(&input.path, syntax::decode(&input.bytes));
    if input.role == Role::Guide {
        let named = input.origin == Origin::Named;
        return (Some(File { named, sample: input.sample, ..File::new(document, FileKind::Guide) }), None);
    }
    let (file, problem) = match parse::input(input, &Text::of(&document)) {
        Ok(parsed) => read_parsed(input, &document, &parsed),
        Err(error) => unreadable(input, &document, &error),
    };
    let prose = || (input.role == Role::Instructions).then(|| File::new(document, FileKind::Instructions));
    let file = file.or_else(prose).map(|file| File {
        named: input.origin == Origin::Named,
        sample: input.sample,
        instructs: input.role == Role::Instructions,
        ..file
    });
    (file, problem)
}

fn read_parsed(input: &Input, document: &Arc<Document>, parsed: &Parsed) -> (Option<File>, Option<Problem>) {
    let named = input.origin == Origin::Named && input.role == Role::Data;
    match traffic::read(document, &parsed.roots) {
        Some(Ok(file)) => return (Some(file), None),
        Some(Err(problem)) => return (None, named.then_some(problem)),
        None => {}
    }
    let mut file = File::new(Arc::clone(document), FileKind::Capture);
    file.captures.extend(capture::read(&parsed.roots, named && input.known.is_none()));
    let reading = config::read(input, parsed);
    if let Some(reading) = reading.filter(|reading| file.captures.is_empty() || reading.has_content()) {
        (file.kind, file.config, file.secrets) = (FileKind::Config, Some(reading.config), reading.secrets);
        file.flaws = reading.flaws;
        excerpt_mask::finish(&mut file, parsed);
        return (Some(file), reading.broken.map(|error| Problem::syntax(&error, true)));
    }
    if !file.captures.is_empty() {
        parsed.roots.iter().for_each(|root| root.walk(&mut |_, node| file.flaws.extend(config::duplicate_keys(node))));
        excerpt_mask::finish(&mut file, parsed);
        return (Some(file), None);
    }
    let failed_call = parsed.roots.iter().any(|root| root.get("error").is_some() && root.get("jsonrpc").is_some());
    let problem = match () {
        () if failed_call && (named || input.path.contains(".tools.")) => {
            Some(Problem::error(&input.path, "holds a JSON-RPC error instead of a tool list; capture the server again"))
        }
        () if named => Some(Problem::warning(&input.path, "holds no MCP config, capture or recorded traffic")),
        () => None,
    };
    (None, problem)
}

fn unreadable(input: &Input, document: &Arc<Document>, error: &SyntaxError) -> (Option<File>, Option<Problem>) {
    let own_file = input.known.is_some_and(|known| !known.shared);
    let named = input.origin == Origin::Named && input.role == Role::Data;
    let mentions_mcp = || match input.role {
        Role::Data => discover::mentions_mcp_key(document.text.as_bytes(), input.known.is_some()),
        _ => parse::frontmatter(&Text::of(document))
            .is_some_and(|head| discover::mentions_mcp_key(head.as_bytes(), input.known.is_some())),
    };
    let counts = own_file || named || mentions_mcp();
    if !counts {
        return (None, None);
    }
    let file = File {
        secrets: secrets::known_in(&Text::of(document)),
        ..File::new(Arc::clone(document), FileKind::Unreadable)
    };
    (Some(file), Some(Problem::syntax(error, input.is_required())))
}
