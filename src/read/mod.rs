//! Inputs to the model: each file is judged by its content, and one file may mix shapes.

mod bundles;
pub mod capture;
mod chain;
pub mod classify;
pub mod conduct;
mod config;
mod excerpt_mask;
mod load;
mod locate;
pub mod markdown;
mod package;
mod parse;
mod prose;
mod readings;
mod sessions;
pub mod source;
pub mod traffic;

use std::sync::Arc;

pub use chain::digest;
pub use config::INLINE_COMMAND;
pub use load::{Loader, of_found, of_inputs, on_disk};
pub use package::Packaged;
pub use parse::frontmatter;
pub use readings::Readings;
pub use sessions::group as group_sessions;

use self::parse::Parsed;
use crate::detect::secrets;
use crate::model::{File, FileKind};
use crate::repo::discover::{self, Input, Origin, Role, Use};
use crate::support::gap::{Cause, Gap};
use crate::support::problem::Problem;
use crate::support::syntax::{self, Document, EncodingFlaw, SyntaxError, Text};

pub const HOLDS_NOTHING: &str = "holds no MCP config, capture or recorded traffic";

/// What one use of a file gave. A file that is neither an agent's nor worth a word gives nothing.
#[derive(Clone, Default)]
pub struct Read {
    pub file: Option<File>,
    pub gaps: Vec<Gap>,
    pub warning: Option<Problem>,
}

pub fn file(input: &Input) -> Read {
    let document = Document::new(&input.path, syntax::decode(&input.bytes));
    // A hook hands over every changed file, and the lock holds tool definitions of its own.
    if crate::support::paths::file_name(&input.seen_as) == crate::support::paths::LOCK && input.origin == Origin::Named
    {
        return Read::default();
    }
    let whole = Text::of(&document);
    let plain = |kind| Read { file: Some(File::new(Arc::clone(&document), kind)), ..Read::default() };
    let mut read = match input.role {
        Role::Guide | Role::Page => plain(FileKind::Guide),
        // Its client loads it as a plugin.
        Role::Script if input.known.is_some() => {
            let parsed = Parsed { source: whole.slice(..0), syntax: syntax::Syntax::Json, roots: Vec::new() };
            let config = config::read(input, &parsed).map(|reading| reading.config);
            Read {
                file: Some(File { config, ..File::new(Arc::clone(&document), FileKind::Script) }),
                ..Read::default()
            }
        }
        Role::Script | Role::Code => plain(FileKind::Script),
        Role::State => plain(FileKind::State),
        Role::Data | Role::Capture | Role::Env | Role::Instructions => match parse::input(input, &whole) {
            Ok(parsed) => parsed_file(input, &document, &parsed),
            Err(error) => unparsed_file(input, &document, &error),
        },
    };
    if input.role == Role::Instructions {
        read.file.get_or_insert_with(|| File::new(Arc::clone(&document), FileKind::Instructions));
    }
    if let Some(file) = &mut read.file {
        prose::read(input, &whole, file);
    }
    // Most pages and logs hold nothing, and need not be kept.
    read.file.take_if(|file| matches!(input.role, Role::Page | Role::State) && file.secrets.is_empty());
    encoding_gap(input, &mut read);
    if let Some(file) = &mut read.file {
        (file.named, file.sample, file.live) =
            (input.origin == Origin::Named, file.sample || input.sample, input.is_live());
        file.instructs = input.role == Role::Instructions;
        let is_indirect = input.origin == Origin::Referenced || input.path != input.seen_as;
        file.role_by_reference = is_indirect.then_some(input.role);
    }
    read.gaps = read.gaps.into_iter().map(|gap| gap.of_content(&input.bytes)).collect();
    read
}

fn encoding_gap(input: &Input, read: &mut Read) {
    let is_text = read
        .file
        .as_ref()
        .is_some_and(|file| !matches!(file.kind, FileKind::State | FileKind::Script | FileKind::Guide));
    match syntax::flaw_in_encoding(&input.bytes).filter(|_| is_text || input.is_live() && input.role != Role::Script) {
        Some(EncodingFlaw::Nul) => {
            let message =
                "holds NUL bytes, as UTF-16 without a byte-order mark does, so it was not fully read; save it as UTF-8";
            read.gaps = vec![Gap::new(&input.path, Cause::Encoding, message).live(input.is_live())];
        }
        Some(EncodingFlaw::NotUtf8) => {
            let message = "is not UTF-8, so some characters were read as U+FFFD; save it as UTF-8";
            read.gaps.push(Gap::new(&input.path, Cause::StrayBytes, message));
        }
        None => {}
    }
}

/// Every reader that knows a part of the document contributes, so that no added key can hide another.
fn parsed_file(input: &Input, document: &Arc<Document>, parsed: &Parsed) -> Read {
    let named = input.origin == Origin::Named && input.role == Role::Data;
    let (mut file, mut read) = (File::new(Arc::clone(document), FileKind::Capture), Read::default());
    let is_expected = input.role == Role::Capture || discover::is_named_as_capture(&input.seen_as);
    file.captures = capture::read(&parsed.roots, is_expected || named && input.known.is_none());
    if let Some(reading) =
        config::read(input, parsed).filter(|reading| file.captures.is_empty() || reading.has_content())
    {
        (file.kind, file.secrets, file.flaws) = (FileKind::Config, reading.secrets, reading.flaws);
        let is_loaded = input.is_live() || !input.sample && reading.config.owns_file;
        read.gaps.extend(reading.unread.iter().map(|error| Gap::syntax(error).live(is_loaded)));
        (file.config, file.references) = (Some(reading.config), reading.references);
    } else if !file.captures.is_empty() {
        parsed.roots.iter().for_each(|root| root.walk(&mut |_, node| file.flaws.extend(config::duplicate_keys(node))));
    }
    if file.config.is_some() || !file.captures.is_empty() {
        excerpt_mask::finish(&mut file, parsed);
        read.file = Some(file);
    }
    match (traffic::read(document, &parsed.roots), &mut read.file) {
        (Some(Ok(recording)), Some(file)) => file.absorb(recording),
        (Some(Ok(recording)), None) => read.file = Some(recording),
        (Some(Err(problem)), None) => return Read { warning: named.then_some(problem), ..read },
        _ => {}
    }
    let has_capture = read.file.as_ref().is_some_and(|file| !file.captures.is_empty());
    if !has_capture && (read.file.is_none() || input.role == Role::Capture) {
        match capture::failure(input, &parsed.roots) {
            Some(what) => {
                let message = format!("{what} instead of a tool list; capture the server again");
                read.gaps.push(Gap::new(&input.path, Cause::FailedCapture, message).live(input.is_live()));
            }
            None => read.warning = named.then(|| Problem::warning(&input.path, HOLDS_NOTHING)),
        }
    }
    read
}

fn unparsed_file(input: &Input, document: &Arc<Document>, error: &SyntaxError) -> Read {
    let is_own = input.is_live()
        && input.role != Role::Instructions
        && input.known.is_none_or(|known| !known.shared || input.origin != Origin::Walk);
    let mentions_mcp = || match input.role {
        Role::Instructions => parse::frontmatter(&Text::of(document))
            .is_some_and(|head| discover::mentions_mcp_key(head.as_bytes(), input.known.is_some())),
        _ => discover::mentions_mcp_key(document.text.as_bytes(), input.known.is_some()),
    };
    if !is_own && input.known.is_none_or(|known| known.shared) && !mentions_mcp() {
        return Read::default();
    }
    let is_template = input.origin == Origin::Walk && parse::is_unrendered(input, error);
    let secrets = secrets::known_in(&Text::of(document));
    let file = File { secrets, sample: is_template, ..File::new(Arc::clone(document), FileKind::Unreadable) };
    let mut gap = Gap::syntax(error).live(input.is_live() && !is_template);
    if is_template {
        gap.message = "is a template that does not parse until it is rendered".to_owned();
    }
    Read { file: Some(file), gaps: vec![gap], warning: None }
}

/// Whether a scan would take a file for its input, by its path or by the `bytes` that it holds already.
pub fn is_input(path: &str, bytes: Option<&[u8]>) -> bool {
    let name = crate::support::paths::file_name(path);
    let walked = Use::walked(path, name, false);
    let holds_input = |bytes: &[u8]| {
        let as_data = Use { origin: Origin::Walk, ..Use::referenced(Role::Data, None) };
        let file = self::file(&as_data.input(path.to_owned(), path.to_owned(), bytes.to_vec())).file;
        let is_policy = name.ends_with(".toml") && !bytes.is_empty();
        is_policy || file.is_some_and(|file| file.kind != FileKind::Unreadable || discover::syntax_of(path).is_some())
    };
    ["mcplatch.toml", crate::support::paths::LOCK].contains(&name)
        || walked.iter().any(|usage| usage.is_live(path) && (bytes.is_some() || usage.known.is_some()))
        || bytes.is_some_and(holds_input)
}
