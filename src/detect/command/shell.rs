//! Splitting a shell line into commands and words. Nothing is expanded, and no input is an error.

use std::ops::Range;

use crate::support::syntax::{Text, TextBuilder};

const MAX_SUBSTITUTIONS: usize = 16;
/// How often the end of a here-document may be sought in vain. The bound keeps parsing linear.
const MAX_SEARCHES: usize = 16;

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
    /// The text of a here-document or a here-string.
    pub document: Option<Text>,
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
    Parser::new(line, dialect).commands(None, 0)
}

struct Parser<'a> {
    line: &'a Text,
    dialect: Dialect,
    at: usize,
    /// The here-documents that follow the current line.
    documents: Range<usize>,
    searches: usize,
}

impl<'a> Parser<'a> {
    fn new(line: &'a Text, dialect: Dialect) -> Self {
        Self { line, dialect, at: 0, documents: 0..0, searches: 0 }
    }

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
                    if self.at == self.documents.start {
                        self.at = self.documents.end;
                        self.searches = self.searches.saturating_sub(1);
                    }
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
        let opens_document = arrow.as_str() == "<<" && self.dialect == Dialect::Posix;
        self.at += usize::from(opens_document && self.rest().starts_with('-'));
        self.take_while(|character| character == ' ');
        let start = self.at;
        let target = self.word(command, closer, depth);
        match arrow.as_str() {
            _ if opens_document => {
                let quoted = self.at - start != target.len();
                command.document = self.document(&target, quoted);
                if let Some(body) = command.document.clone().filter(|_| !quoted) {
                    Parser::new(&body, self.dialect).substitutions(command, depth);
                }
            }
            "<<<" => command.document = Some(target),
            "<" => command.input = Some(target),
            ">" | ">>" if descriptor.as_str() != "2" => command.output = Some(target),
            _ => {}
        }
    }

    /// The lines up to `marker`. Without that end they stay commands, so that nothing hides behind a stray `<<`.
    fn document(&mut self, marker: &str, quoted: bool) -> Option<Text> {
        self.searches += 1;
        let (line, _) = Some(self.rest()).filter(|_| self.searches <= MAX_SEARCHES)?.split_once('\n')?;
        let shifts_bits = !quoted && (line.contains("))") || marker.contains([']', '}']));
        let first = self.at + line.len() + 1;
        let start = if self.documents.start == first { self.documents.end } else { first };
        let mut end = start;
        // Documents never overlap, or nested ones would be read again and again.
        for line in
            self.line.get(start..).filter(|_| !shifts_bits && start >= self.documents.end)?.split_inclusive('\n')
        {
            if line.trim() == marker {
                self.documents = first..end + line.len();
                return Some(self.line.slice(start..end));
            }
            end += line.len();
        }
        None
    }

    /// Reads only the substitutions of a text, as a shell does in a here-document.
    fn substitutions(&mut self, command: &mut Command, depth: usize) {
        while let Some(next) = self.rest().chars().next() {
            match next {
                '$' if self.rest().starts_with("$(") => self.substitution(command, 2, ')', depth),
                '`' => self.substitution(command, 1, '`', depth),
                _ => self.take(if next == '\\' { 2 } else { 1 }),
            };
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
