//! The start of a command, for a report. Any later word could be a password that no rule knows.

use super::{Launch, printable_name, subject, wrappers};
use crate::support::phrases::some_of;
use crate::support::syntax::Text;
use crate::support::words::listed;

/// Programs with subcommands, and those of them that have two levels.
const WITH_SUBCOMMANDS: &str = "make just task cargo go uv poetry pip pip3 ruff biome terraform helm dotnet deno mvn gradle \
    bundle swift flutter dart mise brew apt apt-get systemctl pre-commit prisma composer mix rake claude";
const WITH_TWO_LEVELS: &str = "git gh glab npm pnpm yarn bun docker kubectl aws gcloud az";

/// The program, and its subcommands where it is known to have some.
pub fn of_words(words: &[Text]) -> String {
    let Some((word, arguments)) = wrappers::assignments(words).1.split_first() else { return String::new() };
    let name = printable_name(word);
    let levels = usize::from(listed(WITH_SUBCOMMANDS, &name)) + 2 * usize::from(listed(WITH_TWO_LEVELS, &name));
    let is_plain = |word: &&Text| {
        word.len() <= 24 && !word.starts_with('-') && word.chars().all(|c| c.is_ascii_lowercase() || "-:_".contains(c))
    };
    arguments.iter().take(levels).take_while(is_plain).fold(name, |gist, word| format!("{gist} {word}"))
}

/// The first programs of a command line, each in backticks.
pub fn of_launch(launch: &Launch) -> String {
    let real: Vec<_> = launch.programs.iter().filter(|program| !program.is_builtin()).collect();
    let programs = if real.is_empty() { launch.programs.iter().collect() } else { real };
    let mut seen = std::collections::HashSet::new();
    let gists = programs.into_iter().map(|program| match program.packages.first() {
        Some(package) if package.is_from_registry() => format!("{} {package}", program.name),
        _ if let Some(script) = subject::script(program).filter(|script| *script != program.name) => {
            format!("{} {script}", program.name)
        }
        _ => of_words(&[std::slice::from_ref(&program.word), &program.arguments].concat()),
    });
    some_of(gists.filter(|gist| seen.insert(gist.clone())).map(|gist| format!("`{gist}`")), 3)
}
