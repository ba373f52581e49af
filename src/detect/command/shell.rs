//! Splitting a shell line or script into commands and words. Nothing is expanded, and no input is an error.

use std::ops::Range;

use super::blocks::Blocks;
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
    /// It lies in an `if`, a `case` or a loop.
    pub conditional: bool,
    /// The function whose body it is part of.
    pub function: Option<Text>,
}

#[derive(Debug)]
pub struct Substitution {
    pub opening: Text,
    /// All of it, as its word holds it.
    pub spelled: Text,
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

    /// Passes over all up to and including `end`.
    fn skip_past(&mut self, end: &str) -> Text {
        self.take(self.rest().find(end).map_or(self.rest().len(), |at| at + end.len()))
    }

    /// The next few hundred bytes. Looking no further keeps parsing linear.
    fn ahead(&self) -> &str {
        &self.rest()[..self.rest().floor_char_boundary(512)]
    }

    /// Ends the `current` command. One of nothing but a redirection or a substitution gets the name `:`.
    fn finish(&self, commands: &mut Vec<Command>, current: &mut Command, blocks: &Blocks, joint: Option<Text>) {
        if current.words.is_empty() && (current.output.is_some() || !current.substitutions.is_empty()) {
            current.words.push(Text::standing_for(":", &self.line.place_of(self.at..self.at)));
        }
        if !current.words.is_empty() {
            (current.conditional, current.function) = blocks.surroundings();
            commands.push(std::mem::replace(current, Command { joint, ..Command::default() }));
        } else if !commands.is_empty() && joint.as_deref().is_some_and(|joint| matches!(joint, "|" | "&&" | "||")) {
            current.joint = joint;
        }
    }

    fn commands(&mut self, closer: Option<char>, depth: usize) -> Vec<Command> {
        let (mut commands, mut current, mut groups) = (Vec::new(), Command::default(), 0_usize);
        let (mut blocks, posix) = (Blocks::default(), self.dialect == Dialect::Posix);
        while let Some(next) = self.rest().chars().next() {
            let rest = self.rest();
            let is_name = matches!(&current.words[..], [_] | [_, _]) && !current.words[0].contains('=');
            match next {
                '#' => drop(self.take_while(|character| character != '\n')),
                _ if blocks.expects_pattern && !next.is_whitespace() => {
                    self.pattern(&mut current, closer, depth);
                    blocks.expects_pattern = false;
                }
                _ if Some(next) == closer && groups == 0 => break,
                '\\' | '`' if (next == '\\' || !posix) && rest[1..].starts_with(['\n', '\r']) => {
                    drop(self.take(rest.len() - rest[1..].trim_start().len()))
                }
                '<' if !posix && rest.starts_with("<#") => drop(self.skip_past("#>")),
                '(' if posix && is_name && self.ahead()[1..].trim_start_matches(' ').starts_with(')') => {
                    blocks.define(std::mem::take(&mut current.words).pop());
                    self.skip_past(")");
                }
                '(' | ')' if next == ')' || posix => {
                    groups = if next == '(' { groups + 1 } else { groups.saturating_sub(1) };
                    self.take(1);
                }
                '<' | '>' if !rest[1..].starts_with('(') => self.redirection(&mut current, closer, depth),
                '&' | '1' | '2' if rest[1..].starts_with('>') => self.redirection(&mut current, closer, depth),
                ';' | '&' | '|' | '\n' => {
                    let is_double = ["&&", "||", "|&", ";;"].iter().any(|two| rest.starts_with(two));
                    let joint = self.take(1 + usize::from(is_double));
                    if self.at == self.documents.start {
                        self.at = self.documents.end;
                        self.searches = self.searches.saturating_sub(1);
                    }
                    let ends_arm = joint.as_str() == ";;";
                    self.finish(&mut commands, &mut current, &blocks, Some(joint));
                    blocks.expects_pattern |= ends_arm && blocks.is_in_case();
                }
                _ if next.is_whitespace() => drop(self.take(1)),
                _ => {
                    let start = self.at;
                    let word = self.word(&mut current, closer, depth);
                    let first = current.words.first().map_or("", Text::as_str);
                    match (first, word.as_str()) {
                        // A character that neither starts a word nor is an operator here is passed over.
                        _ if self.at == start => drop(self.take(1)),
                        ("function", "{") if posix => {
                            blocks.define(std::mem::take(&mut current.words).pop());
                            blocks.keyword("{");
                        }
                        ("case", "in") if posix => {
                            self.finish(&mut commands, &mut current, &blocks, None);
                            blocks.open_case();
                        }
                        (_, "{" | "}") if !posix => {
                            self.finish(&mut commands, &mut current, &blocks, None);
                            blocks.keyword(if word.as_str() == "{" { "if" } else { "fi" });
                        }
                        ("", "[[") if posix => {
                            current.words.push(word);
                            self.test(&mut current, closer, depth);
                        }
                        ("", keyword) if self.at - start == word.len() && blocks.keyword(keyword) => {}
                        _ => current.words.push(word),
                    }
                }
            }
        }
        self.finish(&mut commands, &mut current, &blocks, None);
        commands
    }

    /// The `a|b)` that opens an arm of a `case`. Only its substitutions are kept.
    fn pattern(&mut self, command: &mut Command, closer: Option<char>, depth: usize) {
        if self.rest().strip_prefix("esac").is_some_and(|after| !after.starts_with(char::is_alphanumeric)) {
            return;
        }
        loop {
            let start = self.at;
            self.take_while(|character| " \t(|&".contains(character));
            self.word(command, closer, depth);
            if self.at == start {
                return drop(self.take(usize::from(self.rest().starts_with(')'))));
            }
        }
    }

    /// What follows `[[`, where `|` and parentheses belong to a pattern.
    fn test(&mut self, command: &mut Command, closer: Option<char>, depth: usize) {
        while self.ahead().lines().next().is_some_and(|line| line.contains("]]")) {
            let start = self.at;
            self.take_while(|character| " \t()|&<>".contains(character));
            let word = self.word(command, closer, depth);
            if self.at == start || word.as_str() == "]]" {
                return;
            }
            command.words.push(word);
        }
    }

    /// The items of `NAME=(…)`, which join their word.
    fn array(&mut self, word: &mut TextBuilder, command: &mut Command, depth: usize) {
        self.take(1);
        loop {
            let start = self.at;
            word.push(&self.take_while(char::is_whitespace));
            match self.rest().starts_with('#') {
                true => drop(self.skip_past("\n")),
                false => word.push(&self.word(command, None, depth + 1)),
            }
            if self.at == start {
                return drop(self.take(usize::from(self.rest().starts_with(')'))));
            }
        }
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
            ">&" if target.contains('/') => command.output = Some(target),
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
        let mut braces = 0_usize;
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
                '(' if !quoted
                    && self.at > start
                    && self.line[..self.at].ends_with('=')
                    && depth < MAX_SUBSTITUTIONS =>
                {
                    self.array(&mut word, command, depth);
                }
                '$' if rest.starts_with("${") && self.ahead().lines().next().is_some_and(|line| line.contains('}')) => {
                    braces += 1;
                    word.push(&self.take(2));
                }
                '}' if braces > 0 => {
                    braces -= 1;
                    word.push(&self.take(1));
                }
                '$' if posix && !quoted && rest.starts_with("$'") => {
                    let mut escaped = false;
                    let end = rest[2..].find(|next| {
                        !std::mem::replace(&mut escaped, false) && {
                            escaped = next == '\\';
                            next == '\''
                        }
                    });
                    let length = end.unwrap_or(rest.len() - 2);
                    self.take(2);
                    word.push(&self.take(length));
                    self.take(1);
                }
                '@' if !posix
                    && !quoted
                    && rest[1..].starts_with(['"', '\''])
                    && rest[2..].starts_with(['\n', '\r']) =>
                {
                    let end = format!("\n{}@", &rest[1..2]);
                    self.take(2);
                    word.push(&self.skip_past(&end));
                }
                '`' if quoted => word.push(&self.take(2)),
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
                _ if !quoted && (braces == 0 || next == '\n') && (next.is_whitespace() || ";&|<>()".contains(next)) => {
                    break;
                }
                _ => {
                    let special = |character: char| character.is_whitespace() || ";&|<>()\"'`\\$}".contains(character);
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
        let spelled = self.line.slice(start..self.at);
        command.substitutions.push(Substitution { opening, spelled: spelled.clone(), commands, unread });
        spelled
    }
}
