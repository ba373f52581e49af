//! A command without its wrappers, and where it takes code from.

use super::options::{Options, after};
use super::wrappers::{self, Inner};
use super::{MAX_NESTING, program_name, without_version};
use crate::support::syntax::Text;
use crate::support::words::listed;

const INTERPRETERS: &str = "python py pypy node nodejs tsx ts-node deno bun perl ruby php pwsh powershell cmd";
const EVALUATORS: &str = "eval source . iex invoke-expression";
/// Interpreters' flags whose value is not the script.
const VALUE_FLAGS: &str = "-r --require --import --loader --experimental-loader --preload --env-file --config --tsconfig \
    --project --cwd -W -X -executionpolicy -ep -windowstyle";

pub struct Stage<'a> {
    pub name: String,
    pub word: &'a Text,
    pub arguments: &'a [Text],
}

impl<'a> Stage<'a> {
    pub fn of(mut words: &'a [Text]) -> Option<Self> {
        for _ in 0..MAX_NESTING {
            let (word, arguments) = wrappers::assignments(words).1.split_first()?;
            let name = if word.as_str() == "." { ".".to_owned() } else { program_name(word) };
            match wrappers::inner(&name, arguments) {
                Some(Inner::Words(inner)) => words = inner,
                _ => return Some(Self { name, word, arguments }),
            }
        }
        None
    }

    pub fn has(&self, flags: &str) -> bool {
        self.arguments.iter().any(|word| listed(flags, word))
    }

    pub fn takes_code(&self) -> bool {
        let name = without_version(&self.name);
        wrappers::is_shell(name) || listed(INTERPRETERS, name) || listed(EVALUATORS, &self.name)
    }

    /// An interpreter's own flags, and the script with its arguments.
    pub fn options(&self) -> Options<'a> {
        let arguments = after(self.arguments, "run").unwrap_or(self.arguments);
        let takes_value = |flag: &str| match wrappers::is_shell(&self.name) {
            true => wrappers::shell_flag_takes_value(flag),
            false => listed(VALUE_FLAGS, flag) || flag.len() > 2 && listed(VALUE_FLAGS, &flag.to_lowercase()),
        };
        Options::read(arguments, takes_value)
    }

    /// Whether its flags have it check the code, or tell its version, and run nothing.
    pub fn only_checks(&self) -> bool {
        let flags = if wrappers::is_shell(&self.name) { "-n --version" } else { "--check --version" };
        self.options().named(flags).next().is_some()
    }

    pub fn runs_its_input(&self) -> bool {
        let options = self.options();
        if self.name == "uv" {
            return options.named("-").next().is_some();
        }
        let has_script = options.rest.first().is_some_and(|script| script.as_str() != "/dev/stdin");
        // `python -mjson.tool`, `node --eval=…`, `perl -pe's/a/b/'`.
        let attaches = |flag: &str| match without_version(&self.name) {
            "python" | "py" => flag.starts_with("-m") || flag.starts_with("-c"),
            "perl" | "ruby" => {
                flag.trim_start_matches(['-', 'p', 'n', 'l', 'a']).starts_with('e') && !flag.ends_with('e')
            }
            _ => false,
        };
        let has_attached_code = options.named("--eval --print").any(|flag| !flag.value.is_empty())
            || options.flags.iter().any(|flag| attaches(&flag.name));
        let reads_code = !has_script && !has_attached_code || options.named("- -s").next().is_some();
        listed("iex invoke-expression", &self.name) || self.takes_code() && reads_code && !self.only_checks()
    }
}
