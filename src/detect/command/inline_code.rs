//! Code that is given on an interpreter's command line.

use super::{Hazard, without_version};
use crate::support::syntax::Text;
use crate::support::words::listed;

const DOWNLOADS: &[&str] =
    &["urlopen(", "requests.get(", "fetch(", "https.get(", "http.get(", ".get('http", ".get(\"http"];
const DECODES: &[&str] = &["b64decode(", "atob(", "'base64'", "\"base64\"", "base64_decode("];
const EVALUATES: &[&str] = &["exec(", "eval(", "eval ", "new Function("];

/// What the code does, and the flag that gives it.
pub fn hazard(program: &str, arguments: &[Text]) -> Option<(Hazard, Text)> {
    let flags = match without_version(program) {
        "node" | "bun" | "tsx" => "-e --eval -p --print",
        "deno" => "eval",
        "python" | "py" => "-c",
        "perl" | "ruby" => "-e",
        "php" => "-r",
        _ => return None,
    };
    let is_interpreters = |word: &&Text| word.starts_with('-') && word.as_str() != "-m" || listed(flags, word);
    let at = arguments.iter().take_while(is_interpreters).position(|word| listed(flags, word))?;
    Some((of_code(arguments.get(at + 1)?), arguments[at].clone()))
}

pub fn of_code(code: &str) -> Hazard {
    let uses = |calls: &[&str]| calls.iter().any(|call| code.contains(call));
    match evaluates(code) {
        true if uses(DOWNLOADS) => Hazard::RunsDownload,
        true if uses(DECODES) => Hazard::RunsDecoded,
        _ => Hazard::InlineCode,
    }
}

/// Whether it runs a string that it does not spell out. `literal_eval` and a regular expression's `exec` run nothing.
fn evaluates(code: &str) -> bool {
    let spawns = code.contains("child_process");
    let runs = |(at, call): (usize, &str)| {
        let (before, argument) = (&code[..at], &code[at + call.len()..]);
        let ends_a_name = before.ends_with(|last: char| last.is_alphanumeric() || last == '_');
        let matches_pattern = call == "exec(" && before.ends_with('.') && !spawns;
        !ends_a_name && !matches_pattern && !is_fixed_string(argument)
    };
    code.contains("(eval)") || EVALUATES.iter().flat_map(|call| code.match_indices(call)).any(runs)
}

/// Whether the first of these arguments is one short string literal.
fn is_fixed_string(arguments: &str) -> bool {
    let opening = &arguments[..arguments.floor_char_boundary(256)];
    let literal = ['\'', '"'].into_iter().find_map(|quote| opening.strip_prefix(quote)?.split_once(quote));
    literal.is_some_and(|(_, after)| after.starts_with([')', ',']))
}
