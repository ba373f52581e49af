//! Recorded traffic: HAR files and OTLP traces.

mod conversations;
mod credentials;
mod entry;
mod exchanges;
mod misdecoded;
mod otlp;
mod schema;

use std::sync::Arc;

use crate::model::{File, FileKind};
use crate::support::problem::Problem;
use crate::support::syntax::{Document, Node};

/// `None` unless the document is a HAR file or a trace.
///
/// One that holds no MCP traffic gives `Err`, which is shown only where the file was named.
pub fn read(document: &Arc<Document>, roots: &[Node]) -> Option<Result<File, Problem>> {
    let lists = |find: fn(&Node) -> Option<&Node>| -> Vec<&Node> {
        let values = roots.iter().flat_map(|root| std::iter::once(root).chain(root.items()));
        values.filter_map(find).filter(|list| list.is_array()).collect()
    };
    let (entries, spans) = (lists(|root| root.at(&["log", "entries"])), lists(otlp::resource_spans));
    let (file, kind) = match (entries.is_empty(), spans.is_empty()) {
        (false, _) => (har(document, &entries), "HAR file"),
        (_, false) => (otlp::read(document, &spans), "trace"),
        _ => return None,
    };
    Some(file.ok_or_else(|| Problem::warning(&document.path, format!("this {kind} holds no MCP traffic"))))
}

fn har(document: &Arc<Document>, lists: &[&Node]) -> Option<File> {
    let recording = entry::read_all(lists.iter().flat_map(|list| list.items()))?;
    let mut file = File::new(Arc::clone(document), FileKind::Har);
    let (exchanges, gaps) = exchanges::pair(&recording.entries);
    let (mut traffic, captures) = conversations::follow(&exchanges);
    traffic.gaps.extend(recording.gaps.into_iter().chain(gaps));
    file.secrets = credentials::in_har(&recording.entries, &exchanges);
    (file.traffic, file.captures) = (Some(traffic), captures);
    Some(file)
}

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
