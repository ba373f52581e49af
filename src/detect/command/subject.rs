//! What a command line serves: the script and not its interpreter, the server and not its runner.

use super::{Ecosystem, Launch, Package, Program};
use crate::support::paths::{ending, tail};
use crate::support::syntax::Text;
use crate::support::words::listed;

/// Packages that only run a script.
const INTERPRETERS: &str = "tsx ts-node vite-node bun node zx fastmcp mcp";
/// They take a server's name after `run`.
const RUNNERS: &str = "@smithery/cli smithery thv mcpm";
const SCRIPT_ENDINGS: &str = "js mjs cjs ts mts py rb php sh ps1 jar dll csproj go";

/// `None` where its package or its program says it best.
pub fn of(launch: &Launch) -> Option<String> {
    let program = launch.main()?;
    let own = program.packages.first().filter(|_| program.name != "uv").map_or(&program.name, |package| &package.name);
    match () {
        () if listed(RUNNERS, own) => after(program, "run").map(|name| Package::parse(Ecosystem::Npm, name).name),
        () if program.packages.is_empty() || listed(INTERPRETERS, own) || own == "uv" => {
            script(program).or_else(|| command(program))
        }
        () => None,
    }
}

fn after<'a>(program: &'a Program, word: &str) -> Option<&'a Text> {
    program
        .arguments
        .iter()
        .skip_while(|argument| argument.as_str() != word)
        .nth(1)
        .filter(|next| !next.starts_with('-'))
}

pub(super) fn script(program: &Program) -> Option<String> {
    let is_script =
        |word: &&Text| listed(SCRIPT_ENDINGS, ending(word)) && !word.starts_with('-') && !word.contains("://");
    let path = [&program.word].into_iter().chain(&program.arguments).find(is_script)?;
    Some(tail(path))
}

/// A module, or a command of the project. Any other word could be a password.
fn command(program: &Program) -> Option<String> {
    let of_uv = || program.arguments.first().filter(|_| program.name == "uv");
    let name = after(program, "-m")
        .filter(|_| program.name.starts_with("py") || program.name == "uv")
        .or_else(|| after(program, "run"))
        .or_else(of_uv)?;
    let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || "._-:".contains(c));
    is_plain.then(|| name.to_string())
}
