//! Recorded traffic: HAR files and OTLP traces.

use std::sync::Arc;

use crate::model::{File, Problem};
use crate::syntax::{Document, Node};

/// `None` unless the document is a HAR file or a trace.
///
/// One that holds no MCP traffic gives `Err`, which is shown only where the file was named.
pub fn read(_document: &Arc<Document>, _roots: &[Node]) -> Option<Result<File, Problem>> {
    None
}
