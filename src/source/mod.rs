//! Tools and their data flows, from server source code that is parsed and never run.

use crate::discover::Input;
use crate::model::{File, Problem};

/// Whether `--source` reads this file. The path is relative to the scanned folder, with `/`.
pub fn wants(_path: &str) -> bool {
    false
}

/// Reads all the inputs that [`wants`] chose. Returns the files that findings can point into.
pub fn read(_inputs: Vec<Input>) -> (Vec<File>, Vec<Problem>) {
    (Vec::new(), Vec::new())
}
