//! Reading shell and PowerShell commands in order: variables, functions, pipes and redirections.

use std::collections::HashMap;

use super::judge::Judge;
use super::value::{Code, Data, Value};
use crate::detect::command::shell::{self, Command, Dialect};
use crate::detect::command::{MAX_NESTING, wrappers};
use crate::support::syntax::Text;
use crate::support::words::listed;

/// How often one function is read again with other arguments. The bound keeps reading linear.
const MAX_CALLS: usize = 24;
/// These succeed, so that a `&&` after them is no test.
const NO_TESTS: &str = "cat cd read true : set echo";

/// A word as it is written, and what it stands for.
#[derive(Clone)]
pub struct Argument {
    pub word: Text,
    pub value: Value,
}

pub struct Shell<'j> {
    pub judge: &'j mut Judge,
    pub dialect: Dialect,
    pub variables: HashMap<String, Value>,
    /// The substitutions of the commands that are being read. A shell string is parsed again with them in it.
    substituted: Vec<(Text, Value)>,
    /// Inside a substitution or a pipe, where nothing is printed.
    captures: usize,
}

#[derive(Default)]
struct Functions<'c> {
    bodies: HashMap<&'c str, Vec<&'c Command>>,
    calls: HashMap<&'c str, usize>,
}

impl<'j> Shell<'j> {
    pub fn new(judge: &'j mut Judge, dialect: Dialect) -> Self {
        Self { judge, dialect, variables: HashMap::new(), substituted: Vec::new(), captures: 0 }
    }

    pub fn line(&mut self, line: &Text, dialect: Dialect, input: &Value) -> Value {
        let outer = std::mem::replace(&mut self.dialect, dialect);
        let output = self.script(&shell::parse(line, dialect), input);
        self.dialect = outer;
        output
    }

    /// Does `work` with its output going elsewhere than to the client.
    pub fn capturing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.captures += 1;
        let result = work(self);
        self.captures -= 1;
        result
    }

    pub fn script(&mut self, commands: &[Command], input: &Value) -> Value {
        let (mut functions, mut top, mut names) = (Functions::default(), Vec::new(), Vec::new());
        for command in commands {
            let Some(name) = &command.function else {
                top.push(command);
                continue;
            };
            names.extend((!functions.bodies.contains_key(name.as_str())).then_some(name.as_str()));
            functions.bodies.entry(name).or_default().push(command);
        }
        let output = self.commands(&top, &mut functions, input);
        // A script that sources this one may call the others.
        self.judge.conditions += 1;
        for name in names {
            if !functions.calls.contains_key(name) {
                self.call(name, &[], &mut functions, input);
            }
        }
        self.judge.conditions -= 1;
        output
    }

    fn commands<'c>(&mut self, commands: &[&'c Command], functions: &mut Functions<'c>, input: &Value) -> Value {
        if self.judge.depth > 2 * MAX_NESTING {
            let first = commands.first().and_then(|command| command.words.first());
            self.judge.conduct.unread = first.map(Text::place).or(self.judge.conduct.unread.take());
            return Value::unknown();
        }
        self.judge.depth += 1;
        let (mut output, mut piped, mut is_tested) = (Value::default(), None, false);
        for (at, command) in commands.iter().enumerate() {
            let follows_test = || {
                !commands[..at]
                    .last()
                    .and_then(|before| before.words.first())
                    .is_some_and(|name| listed(NO_TESTS, name))
            };
            is_tested = match command.joint.as_deref() {
                Some("&&") => is_tested || follows_test(),
                Some("||") => true,
                _ => is_tested && command.is_piped(),
            };
            let condition = usize::from(command.conditional || is_tested);
            let feeds = commands.get(at + 1).is_some_and(|next| next.is_piped());
            let captures = usize::from(feeds || command.output.is_some());
            (self.judge.conditions, self.captures) = (self.judge.conditions + condition, self.captures + captures);
            let value = self.command(command, functions, piped.as_ref().unwrap_or(input), feeds);
            (self.judge.conditions, self.captures) = (self.judge.conditions - condition, self.captures - captures);
            // A group's output is that of all its commands.
            let is_grouped = feeds
                && commands[at + 1]
                    .joint
                    .as_ref()
                    .zip(command.words.last())
                    .is_some_and(|(pipe, last)| closes_group(last, pipe));
            piped = feeds.then(|| if is_grouped { value.clone().or(&output) } else { value.clone() });
            if !feeds {
                output = Value::joined([&output, &value], "\n");
            }
        }
        self.judge.depth -= 1;
        output
    }

    fn command<'c>(
        &mut self,
        command: &'c Command,
        functions: &mut Functions<'c>,
        input: &Value,
        feeds: bool,
    ) -> Value {
        let outer = self.substituted.len();
        self.substitute(command, functions, input);
        let arguments: Vec<Argument> = command.words.iter().map(|word| self.argument(word)).collect();
        let [document, from, to] = [&command.document, &command.input, &command.output]
            .map(|word| word.as_ref().map(|word| self.argument(word)));
        let from_file = from.map(|file| self.content(&file));
        let input = document.as_ref().map(|document| &document.value).or(from_file.as_ref()).unwrap_or(input);
        let name = command.words.first().map_or("", Text::as_str);
        let mut output = match functions.bodies.get_key_value(name).map(|(name, _)| *name) {
            Some(function) => self.call(function, &arguments[1..], functions, input),
            None => self.statement(&arguments, input, document.as_ref()),
        };
        if let Some(file) = to {
            self.redirect(&arguments, &file, &std::mem::take(&mut output));
        } else if let Some(first) = command.words.first().filter(|_| self.captures == 0 && !feeds) {
            self.judge.print(&output, &first.place());
        }
        self.substituted.truncate(outer);
        output
    }

    fn substitute<'c>(&mut self, command: &'c Command, functions: &mut Functions<'c>, input: &Value) {
        let outer = self.substituted.len();
        for inner in &command.substitutions {
            let is_same =
                |(known, _): &&(Text, Value)| known.span() == inner.spelled.span() && **known == *inner.spelled;
            let known = self.substituted[..outer].iter().rev().take(64).find(is_same).map(|(_, value)| value.clone());
            if inner.unread {
                self.judge.conduct.unread = Some(inner.opening.place());
            }
            let value = known.unwrap_or_else(|| {
                let folder = self.judge.folder.clone();
                let value = self.capturing(|shell| shell.commands(&Vec::from_iter(&inner.commands), functions, input));
                self.judge.folder = folder;
                if value.text.is_empty() { value.with_text(super::value::UNKNOWN) } else { value }
            });
            self.substituted.push((inner.spelled.clone(), value));
        }
    }

    fn call<'c>(
        &mut self,
        name: &'c str,
        arguments: &[Argument],
        functions: &mut Functions<'c>,
        input: &Value,
    ) -> Value {
        let calls = functions.calls.entry(name).or_default();
        let most = if arguments.iter().any(|argument| argument.value.is_marked()) { 2 * MAX_CALLS } else { MAX_CALLS };
        if *calls >= most || *calls > 0 && self.judge.depth > MAX_NESTING {
            return Value::unknown();
        }
        *calls += 1;
        let all = Value::joined(arguments.iter().map(|argument| &argument.value), " ");
        let numbered = (1..=4).map(|at: usize| {
            (at.to_string(), arguments.get(at - 1).map_or_else(Value::unknown, |given| given.value.clone()))
        });
        let given = numbered.chain(
            ["@", "*"].map(|name| (name.to_owned(), if arguments.is_empty() { Value::unknown() } else { all.clone() })),
        );
        let outer: Vec<_> = given.map(|(name, value)| (self.variables.insert(name.clone(), value), name)).collect();
        // A function that calls itself finds no body, and so ends.
        let body = functions.bodies.remove(name).unwrap_or_default();
        let output = self.commands(&body, functions, input);
        functions.bodies.insert(name, body);
        for (value, name) in outer {
            self.variables.insert(name, value.unwrap_or_else(Value::unknown));
        }
        output
    }

    /// An assignment, or a program with its arguments.
    fn statement(&mut self, arguments: &[Argument], input: &Value, document: Option<&Argument>) -> Value {
        if let [name, sign, rest @ ..] = arguments
            && let Some(name) =
                name.word.strip_prefix('$').filter(|_| self.dialect == Dialect::Windows && listed("= +=", &sign.word))
        {
            let value = self.statement(rest, input, document);
            self.assign(&name.to_lowercase(), value);
            return Value::default();
        }
        let declares =
            arguments.first().is_some_and(|first| listed("export local declare readonly typeset", &first.word));
        let is_assignment =
            |argument: &&Argument| wrappers::assignments(std::slice::from_ref(&argument.word)).1.is_empty();
        let assignments =
            arguments.iter().take_while(|argument| declares || is_assignment(argument)).filter(is_assignment);
        for Argument { word, .. } in assignments {
            if let Some((name, value)) = word.cut('=') {
                let value = self.expand(&value);
                self.assign(&name, value);
            }
        }
        self.program(arguments, input, document)
    }

    pub fn assign(&mut self, name: &str, value: Value) {
        let earlier = self.variables.get(name).filter(|_| self.judge.conditions > 0);
        let value = earlier.map_or(value.clone(), |earlier| value.or(earlier));
        self.variables.insert(name.to_owned(), value);
    }

    /// What is in the file that an argument names. `<(…)` stands for its own output.
    pub fn content(&self, file: &Argument) -> Value {
        if file.word.starts_with("<(") { file.value.clone() } else { self.judge.read(&file.value) }
    }

    fn argument(&mut self, word: &Text) -> Argument {
        let value = self.expand(word);
        let value =
            if self.dialect == Dialect::Windows && word.contains('(') { self.dotnet_call(word, value) } else { value };
        Argument { word: word.clone(), value }
    }

    /// The downloaded or decoded text that a substitution in this word gave.
    pub fn foreign_inside(&self, word: &str) -> Option<Code> {
        let mut latest = self.substituted.iter().rev().take(16);
        latest.find(|(spelled, value)| value.is_foreign() && word.contains(spelled.as_str()))?.1.code.clone()
    }

    fn expand(&self, word: &str) -> Value {
        let (mut value, mut rest, mut misses) = (Value::default(), word, 0);
        // A word's substitutions are among the last ones, and in order.
        let mut substituted = &self.substituted[self.substituted.len().saturating_sub(256)..];
        while let Some(at) = rest.find(['$', '`', '<', '(', '%']) {
            value.push(&Value::of(&rest[..at]));
            rest = &rest[at..];
            let found = substituted.iter().position(|(spelled, _)| misses < 256 && rest.starts_with(spelled.as_str()));
            let (part, length) = match found {
                Some(found) => {
                    let (spelled, output) = &substituted[found];
                    substituted = &substituted[found..];
                    (output.clone(), spelled.len())
                }
                None => {
                    misses += 1;
                    self.variable_at(rest).unwrap_or_else(|| (Value::of(&rest[..1]), 1))
                }
            };
            value.push(&part);
            rest = &rest[length..];
        }
        value.push(&Value::of(rest));
        value
    }

    /// The value of the variable that `text` starts with, and the length of its reference.
    fn variable_at(&self, text: &str) -> Option<(Value, usize)> {
        let name_in = |text: &'_ str| text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        if let Some(inner) = text.strip_prefix("${") {
            let inner = &inner[..inner.floor_char_boundary(512)];
            let mut depth = 1;
            let end = inner.find(|character| {
                depth += i32::from(character == '{') - i32::from(character == '}');
                depth == 0
            })?;
            let inner = inner[..end].trim_start_matches("env:");
            let (name, operation) = inner.split_at(name_in(inner));
            let value = match operation.trim_start_matches(':').split_at_checked(1) {
                _ if name == "userHome" => Value::of("~"),
                None | Some(("[" | "?", _)) => self.variable(name),
                Some(("-" | "=", default)) => self.variable(name).or(&self.expand(default)),
                Some(("/", "")) => Value::of("/"),
                Some(_) => self.variable(name).picked(),
            };
            return Some((value, end + 3));
        }
        if let Some(inner) = text.strip_prefix('%').filter(|_| self.dialect == Dialect::Windows) {
            let length = Some(name_in(inner)).filter(|length| *length > 2 && inner[*length..].starts_with('%'))?;
            return Some((Value::variable(&inner[..length]), length + 2));
        }
        let name = text.strip_prefix('$')?;
        let name = name.get(..4).filter(|start| start.eq_ignore_ascii_case("env:")).map_or(name, |_| &name[4..]);
        let length = if name.starts_with(['@', '*']) { 1 } else { name_in(name) };
        (length > 0).then(|| (self.variable(&name[..length]), text.len() - name.len() + length))
    }

    fn variable(&self, name: &str) -> Value {
        let name = if self.dialect == Dialect::Windows { &name.to_lowercase() } else { name };
        match self.variables.get(name) {
            Some(value) => value.clone(),
            None if name == "profile" => Value::of("~/profile.ps1"),
            None if listed("CLAUDE_TOOL_INPUT CLAUDE_USER_PROMPT", name) => Value::holding(Data::Input),
            None => Value::variable(name),
        }
    }
}

/// Whether a `}` or a `)` stands between a command's last word and the pipe after it.
fn closes_group(last: &Text, pipe: &Text) -> bool {
    let between = last.file().text.get(last.span().end()..pipe.span().start());
    between.is_some_and(|between| between.trim_end().ends_with(['}', ')']))
}
