//! Code that is given on an interpreter's command line.

use super::without_version;
use crate::support::syntax::Text;
use crate::support::words::listed;

/// The position of the flag that gives it. The code is the next argument.
pub fn flag(program: &str, arguments: &[Text]) -> Option<usize> {
    let flags = match without_version(program) {
        "node" | "bun" | "tsx" => "-e --eval -p --print",
        "deno" => "eval",
        "python" | "py" => "-c",
        "perl" | "ruby" => "-e",
        "php" => "-r",
        _ => return None,
    };
    let is_interpreters = |word: &&Text| word.starts_with('-') && word.as_str() != "-m" || listed(flags, word);
    arguments
        .iter()
        .take_while(is_interpreters)
        .position(|word| listed(flags, word))
        .filter(|at| at + 1 < arguments.len())
}
