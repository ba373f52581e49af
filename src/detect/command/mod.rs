//! What a command really starts: wrappers are peeled, shell strings parsed, and packages and images read.

mod blocks;
mod container;
mod fed_code;
pub mod gist;
pub mod grants;
pub mod inline_code;
mod launchers;
pub mod options;
mod package;
pub mod paths;
pub mod registries;
pub mod shell;
pub mod stage;
pub mod subject;
pub mod wrappers;

use std::collections::HashSet;
use std::sync::Arc;

pub use container::Container;
pub use package::{Ecosystem, Package, Pin};

use self::shell::{Command, Dialect};
use self::wrappers::Inner;
use crate::support::syntax::Pair;
use crate::support::syntax::Text;
use crate::support::words::listed;

/// How many wrappers, shells and substitutions are opened inside one another.
pub const MAX_NESTING: usize = 16;
pub const TOO_DEEP: &str = "a command is nested deeper than the limit of 16 wrappers, shells and substitutions";

/// Commands that are called otherwise than their packages.
const COMMANDS: &[(&str, &str)] = &[
    ("tsc", "typescript"),
    ("biome", "@biomejs/biome"),
    ("playwright", "@playwright/test"),
    ("ng", "@angular/cli"),
    ("nest", "@nestjs/cli"),
    ("commitlint", "@commitlint/cli"),
    ("changeset", "@changesets/cli"),
];

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// Each program that runs, without its wrappers.
    pub programs: Vec<Program>,
    pub wrappers: Vec<Text>,
    /// Whether a shell reads part of the command, and so expands `$NAME` itself.
    pub through_shell: bool,
    pub hazards: Vec<(Hazard, Text)>,
    /// `NAME=value` before a command, or given to `env` or a container.
    pub assignments: Vec<Pair>,
    /// The URLs that a bridge such as `mcp-remote` connects to.
    pub bridged: Vec<Text>,
    /// Where a part starts that is nested too deeply to be read.
    pub unread: Option<Text>,
    /// Where the substitutions that have been read start. A shell string is parsed again with them in it.
    substitutions: HashSet<usize>,
}

/// What makes a command line hard to review. Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    Sudo,
    InlineCode,
    Chain,
}

impl Hazard {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Sudo => "runs as root",
            Self::InlineCode => "holds inline code",
            Self::Chain => "chains several commands",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    /// In lower case, without folder or extension.
    pub name: String,
    pub word: Text,
    /// The arguments that reach the server, after the launcher's own.
    pub arguments: Vec<Text>,
    pub packages: Vec<Package>,
    /// Flags that name another registry, with their values.
    pub registries: Vec<Pair>,
    pub container: Option<Container>,
    /// The shell line of `npx -c`.
    pub call: Option<Text>,
}

impl Program {
    /// Whether it is a part of the shell that starts nothing.
    pub fn is_builtin(&self) -> bool {
        listed(
            "cd pushd popd set export unset umask ulimit echo printf test [ [[ true false : exit wait command for case",
            &self.name,
        )
    }
}

impl Launch {
    /// From a program and its arguments. A first word that is a whole command line is split.
    pub fn of_words(words: &[Text]) -> Self {
        let mut launch = Self::default();
        launch.commands(&commands_of(words), 0);
        launch
    }

    /// From a string that a shell runs.
    pub fn of_line(line: &Text, dialect: Dialect) -> Self {
        let mut launch = Self::default();
        launch.line(line, dialect, 0);
        launch
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.programs.iter().flat_map(|program| &program.packages)
    }

    /// Notes which packages are the project's own, and so are run as its lock file has them.
    pub fn with_installed(mut self, dependencies: &[Arc<HashSet<String>>]) -> Self {
        for package in self.programs.iter_mut().flat_map(|program| &mut program.packages) {
            // A launcher finds a command in the package that brings it.
            let provider = COMMANDS.iter().find(|(command, _)| *command == package.name).map(|(_, provider)| *provider);
            let has = |name: &str| dependencies.iter().any(|listed| listed.contains(name));
            if let Some(provider) =
                provider.filter(|provider| package.prefers_installed && package.version.is_none() && has(provider))
            {
                package.name = provider.to_owned();
            }
            let installed = package.prefers_installed && has(&package.name);
            package.offline |= installed && (package.version.is_none() || package.pin == Pin::Range);
        }
        self
    }

    /// The program that is most likely the server: the last that fetches a package, or else the last real one.
    pub fn main(&self) -> Option<&Program> {
        let last = || self.programs.iter().rfind(|program| !program.is_builtin()).or(self.programs.last());
        self.programs.iter().rfind(|program| !program.packages.is_empty()).or_else(last)
    }

    /// The launcher and its package, or the program alone.
    pub fn describe(&self) -> Option<String> {
        let main = self.main()?;
        Some(main.packages.first().map_or_else(|| main.name.clone(), |package| format!("{} {package}", main.name)))
    }

    /// The address behind its bridge, or else its package and version.
    pub fn source(&self) -> Option<String> {
        let package =
            || self.main()?.packages.first().map(|package| format!("{}:{package}", package.ecosystem.prefix()));
        self.bridged.first().map(|url| crate::detect::secrets::urls::redacted(url)).or_else(package)
    }

    pub fn worst_hazard(&self) -> Option<&(Hazard, Text)> {
        self.hazards.iter().min_by_key(|(hazard, _)| *hazard)
    }

    fn line(&mut self, line: &Text, dialect: Dialect, depth: usize) {
        self.through_shell = true;
        self.commands(&shell::parse(line, dialect), depth + 1);
    }

    fn commands(&mut self, commands: &[Command], depth: usize) {
        for command in commands {
            self.hazards.extend(command.joint.iter().map(|joint| (Hazard::Chain, joint.clone())));
            for substitution in &command.substitutions {
                if self.substitutions.insert(substitution.opening.span().start()) {
                    self.hazards.push((Hazard::Chain, substitution.opening.clone()));
                    if substitution.unread {
                        self.unread = Some(substitution.opening.clone());
                    }
                    self.commands(&substitution.commands, depth);
                }
            }
            self.words(&command.words, depth);
        }
        self.documents(commands, depth);
    }

    fn documents(&mut self, commands: &[Command], depth: usize) {
        let mut scripts = HashSet::new();
        for (reader, code) in fed_code::find(commands) {
            // Evidence is printed, and a document may hold anything.
            let start = code.slice(..0);
            if depth > MAX_NESTING {
                self.unread = Some(start);
            } else if wrappers::is_shell(&reader) || listed("source .", &reader) {
                scripts.insert(code.span().start());
                self.line(code, Dialect::Posix, depth);
            } else {
                self.hazards.push((Hazard::InlineCode, start));
            }
        }
        // Text that is not run may still be a `.env` file with a secret in it.
        let documents = commands.iter().filter_map(|command| command.document.as_ref());
        for text in documents.filter(|text| !scripts.contains(&text.span().start())) {
            let lines = shell::parse(text, Dialect::Posix);
            self.assignments.extend(lines.iter().flat_map(|line| wrappers::assignments(&line.words).0));
        }
    }

    fn words(&mut self, words: &[Text], depth: usize) {
        let (assignments, words) = wrappers::assignments(words);
        self.assignments.extend(assignments);
        let Some((word, arguments)) = words.split_first() else { return };
        if depth > MAX_NESTING {
            self.unread = Some(word.clone());
            return;
        }
        let name = printable_name(word);
        match wrappers::inner(&name, arguments) {
            Some(inner) => {
                match name.as_str() {
                    "sudo" | "doas" => self.hazards.push((Hazard::Sudo, word.clone())),
                    _ => self.wrappers.push(word.clone()),
                }
                self.inner(inner, depth);
            }
            None => self.program(launchers::read(name, word, arguments), depth),
        }
    }

    fn inner(&mut self, inner: Inner, depth: usize) {
        match inner {
            Inner::Words(words) => self.words(words, depth + 1),
            Inner::Line(line, dialect) => self.line(&line, dialect, depth),
            Inner::Encoded { flag, line } => {
                self.hazards.push((Hazard::InlineCode, flag));
                self.line(&line, Dialect::Windows, depth);
            }
        }
    }

    /// The line's first command comes from the launcher's packages, as in `npx -p package command`.
    fn call(&mut self, mut launcher: Program, line: &Text, depth: usize) {
        let first = self.programs.len();
        self.wrappers.push(launcher.word.clone());
        self.line(line, Dialect::Posix, depth);
        if launcher.packages.is_empty() && launcher.registries.is_empty() {
            return;
        }
        match self.programs[first..].iter_mut().find(|program| !program.is_builtin()) {
            Some(command) if command.packages.is_empty() => {
                launcher.arguments = std::mem::take(&mut command.arguments);
                *command = launcher;
            }
            _ => self.programs.insert(first, launcher),
        }
    }

    fn program(&mut self, mut program: Program, depth: usize) {
        if let Some(line) = program.call.take() {
            return self.call(program, &line, depth);
        }
        let code = inline_code::flag(&program.name, &program.arguments);
        self.hazards.extend(code.map(|flag| (Hazard::InlineCode, program.arguments[flag].clone())));
        self.assignments.extend(program.container.iter().flat_map(|container| container.env.clone()));
        let package = program.packages.first().map(|package| package.name.rsplit('/').next().unwrap_or_default());
        let runs = package.unwrap_or(&program.name).to_owned();
        let arguments = program.arguments.clone();
        let contained = program.container.is_some();
        self.programs.push(program);
        self.bridged.extend(wrappers::bridged(&runs, &arguments));
        // A launcher can fetch a wrapper, as in `npx dotenv-cli -- npx server`.
        if let Some(inner) = wrappers::inner(&runs, &arguments).filter(|_| !contained) {
            self.inner(inner, depth);
        } else if arguments.first().is_some_and(|first| wrappers::is_shell(&program_name(first)))
            && (contained || runs == "uv")
        {
            self.words(&arguments, depth + 1);
        }
    }
}

pub fn program_name(word: &str) -> String {
    let base = word
        .trim()
        .rsplit("${/}")
        .next()
        .and_then(|rest| rest.rsplit(['/', '\\']).next())
        .unwrap_or_default()
        .to_lowercase();
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| base.strip_suffix(ending)).unwrap_or(&base).to_owned()
}

/// `python3.12` as `python`.
pub fn without_version(program: &str) -> &str {
    program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')
}

/// A stray value or a whole substitution can stand where the program should, and a program's name is printed.
fn printable_name(word: &str) -> String {
    let name = program_name(word);
    let is_value = !word.contains(['/', '\\']) && crate::detect::secrets::random_words(word).next().is_some();
    if is_value || name.len() > 64 || name.contains(['(', ')', '`', '=']) {
        crate::detect::secrets::MASK.to_owned()
    } else {
        name
    }
}

/// Whether this variable loads code into the programs that inherit it.
pub fn preloads_code(variable: &str, value: &str) -> bool {
    let loads = |option: &str| listed("--require -r --import --loader --experimental-loader", option);
    match variable.trim().to_uppercase().as_str() {
        "NODE_OPTIONS" => value.split([' ', '=']).any(loads),
        variable => listed("LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV", variable) && !value.trim().is_empty(),
    }
}

/// Whether a `command` is a command line, and not a path with spaces in it.
fn is_line(command: &str) -> bool {
    let has_arguments =
        |rest: &str| rest.starts_with(['-', '/', '.', '@']) || rest.contains(" -") || rest.contains(['|', '&']);
    command.trim().split_once(' ').is_some_and(|(first, rest)| !first.contains(['/', '\\']) || has_arguments(rest))
}

/// A program and its arguments as commands. A first word that is a whole command line is split.
pub fn commands_of(words: &[Text]) -> Vec<Command> {
    let Some((first, rest)) = words.split_first().filter(|(first, _)| is_line(first)) else {
        return vec![Command { words: words.to_vec(), ..Command::default() }];
    };
    let mut commands = shell::parse(first, if first.contains(":\\") { Dialect::Windows } else { Dialect::Posix });
    commands.last_mut().into_iter().for_each(|last| last.words.extend_from_slice(rest));
    commands
}

/// What a launcher such as `npx` or `uv run` starts, and the arguments of that.
pub fn launched(name: &str, word: &Text, arguments: &[Text]) -> Program {
    launchers::read(name.to_owned(), word, arguments)
}

#[cfg(test)]
mod tests;
