//! Splitting a shell line into commands and words. Nothing is expanded, and no input is an error.

use crate::syntax::{Text, TextBuilder};

const MAX_SUBSTITUTIONS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    /// `cmd` and PowerShell: a backslash is a character, and parentheses hold a command.
    Windows,
}

#[derive(Debug, Default)]
pub struct Command {
    /// The operator between this command and the one before.
    pub joint: Option<Text>,
    pub words: Vec<Text>,
    /// The file after `<`.
    pub input: Option<Text>,
    /// The file after `>`.
    pub output: Option<Text>,
    pub substitutions: Vec<Substitution>,
}

#[derive(Debug)]
pub struct Substitution {
    pub opening: Text,
    /// The index of the word that it is part of.
    pub word: usize,
    pub commands: Vec<Command>,
    /// Nested too deeply to be read.
    pub unread: bool,
}

impl Command {
    pub fn is_piped(&self) -> bool {
        self.joint.as_deref().is_some_and(|joint| joint == "|" || joint == "|&")
    }
}

pub fn parse(line: &Text, dialect: Dialect) -> Vec<Command> {
    Parser { line, dialect, at: 0 }.commands(None, 0)
}

struct Parser<'a> {
    line: &'a Text,
    dialect: Dialect,
    at: usize,
}

impl Parser<'_> {
    fn rest(&self) -> &str {
        self.line.get(self.at..).unwrap_or_default()
    }

    fn take(&mut self, length: usize) -> Text {
        let taken = self.line.slice(self.at..self.at + length);
        self.at += taken.len();
        taken
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> Text {
        self.take(self.rest().find(|character| !keep(character)).unwrap_or(self.rest().len()))
    }

    fn commands(&mut self, closer: Option<char>, depth: usize) -> Vec<Command> {
        let (mut commands, mut current, mut groups) = (Vec::new(), Command::default(), 0_usize);
        while let Some(next) = self.rest().chars().next() {
            let rest = self.rest();
            match next {
                _ if Some(next) == closer && groups == 0 => break,
                '\\' if rest[1..].starts_with(['\n', '\r']) => {
                    drop(self.take(rest.len() - rest[1..].trim_start().len()))
                }
                '#' => drop(self.take_while(|character| character != '\n')),
                '(' | ')' if next == ')' || self.dialect == Dialect::Posix => {
                    groups = if next == '(' { groups + 1 } else { groups.saturating_sub(1) };
                    self.take(1);
                }
                '<' | '>' if !rest[1..].starts_with('(') => self.redirection(&mut current, closer, depth),
                '&' | '1' | '2' if rest[1..].starts_with('>') => self.redirection(&mut current, closer, depth),
                ';' | '&' | '|' | '\n' => {
                    let joint =
                        self.take(if ["&&", "||", "|&"].iter().any(|two| rest.starts_with(two)) { 2 } else { 1 });
                    if !current.words.is_empty() {
                        commands.push(std::mem::replace(
                            &mut current,
                            Command { joint: Some(joint), ..Command::default() },
                        ));
                    }
                }
                _ if next.is_whitespace() => drop(self.take(1)),
                _ => {
                    let start = self.at;
                    let word = self.word(&mut current, closer, depth);
                    // A character that neither starts a word nor is an operator here is passed over.
                    if self.at == start {
                        self.take(1);
                        continue;
                    }
                    let keyword = ["if", "then", "else", "elif", "do", "while", "until", "!", "{", "}", "fi", "done"];
                    if !current.words.is_empty() || !keyword.contains(&word.as_str()) {
                        current.words.push(word);
                    }
                }
            }
        }
        commands.extend((!current.words.is_empty()).then_some(current));
        commands
    }

    fn redirection(&mut self, command: &mut Command, closer: Option<char>, depth: usize) {
        let descriptor = self.take_while(|character| matches!(character, '1' | '2' | '&'));
        let arrow = self.take_while(|character| matches!(character, '<' | '>' | '&'));
        self.take_while(|character| character == ' ');
        let target = self.word(command, closer, depth);
        match arrow.as_str() {
            "<" => command.input = Some(target),
            ">" | ">>" if descriptor.as_str() != "2" => command.output = Some(target),
            _ => {}
        }
    }

    fn word(&mut self, command: &mut Command, closer: Option<char>, depth: usize) -> Text {
        let mut word = TextBuilder::at(self.line.place_of(self.at..self.at));
        let (start, mut quoted, posix) = (self.at, false, self.dialect == Dialect::Posix);
        while let Some(next) = self.rest().chars().next() {
            let rest = self.rest();
            let process = posix && !quoted && self.at == start && matches!(next, '<' | '>');
            match next {
                '`' if closer == Some('`') => break,
                '$' | '<' | '>' if rest[1..].starts_with('(') && (next == '$' || process) => {
                    word.push(&self.substitution(command, 2, ')', depth));
                }
                '`' if posix => word.push(&self.substitution(command, 1, '`', depth)),
                '(' if !posix && !quoted => word.push(&self.substitution(command, 1, ')', depth)),
                '"' => {
                    quoted = !quoted;
                    self.take(1);
                }
                '\'' if !quoted => {
                    self.take(1);
                    word.push(&self.take_while(|character| character != '\''));
                    self.take(1);
                }
                '\\' if posix && (!quoted || rest[1..].starts_with(['"', '\\', '$', '`'])) => {
                    self.take(1);
                    word.push(&self.take(1));
                }
                _ if !quoted && (next.is_whitespace() || ";&|<>()".contains(next)) => break,
                _ => {
                    let special = |character: char| character.is_whitespace() || ";&|<>()\"'`\\$".contains(character);
                    let plain = rest.find(special).unwrap_or(rest.len());
                    word.push(&self.take(plain.max(1)));
                }
            }
        }
        word.finish()
    }

    /// Reads a substitution, and returns it as it is spelled.
    fn substitution(&mut self, command: &mut Command, opening: usize, closer: char, depth: usize) -> Text {
        let start = self.at;
        let (opening, unread) = (self.take(opening), depth >= MAX_SUBSTITUTIONS);
        let commands = if unread { Vec::new() } else { self.commands(Some(closer), depth + 1) };
        self.take(if unread { self.rest().len() } else { 1 });
        command.substitutions.push(Substitution { opening, word: command.words.len(), commands, unread });
        self.line.slice(start..self.at)
    }
}
