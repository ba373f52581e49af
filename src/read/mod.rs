//! Syntax trees to the model.

pub mod capture;

use crate::discover::Input;
use crate::model::{File, FileKind, Problem};
use crate::syntax::{self, Document, Syntax, Text};

pub fn file(input: &Input) -> (Option<File>, Option<Problem>) {
    let document = Document::new(&input.path, syntax::decode(&input.bytes));
    if input.path.ends_with(".md") {
        return (Some(File::new(document, FileKind::Instructions)), None);
    }
    let roots = match syntax::parse(&Text::of(&document), Syntax::Json) {
        Ok(roots) => roots,
        Err(error) => return (None, Some(Problem::syntax(&error, true))),
    };
    match crate::traffic::read(&document, &roots) {
        Some(Ok(file)) => return (Some(file), None),
        Some(Err(problem)) => return (None, Some(problem)),
        None => {}
    }
    let mut file = File::new(document, FileKind::Capture);
    file.named = true;
    file.captures.extend(capture::read(&roots, true));
    (Some(file), None)
}
