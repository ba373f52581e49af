//! What a command or a script does: what it runs, what it sends where, and which other scripts it starts.
//!
//! Nothing is executed. Values are followed from where they are made to where they are used, so that a comment, a
//! printed hint and a pattern that a guard searches for do nothing.

mod code;
mod judge;
mod library;
mod programs;
mod shell;
mod starts;
mod transfers;
mod unparsed;
mod value;

pub use starts::language_of_name;

use self::judge::Judge;
use self::shell::Shell;
use self::value::{Data, Value};
use crate::detect::command::shell::Dialect;
use crate::detect::command::{self, program_name};
use crate::model::{Conduct, ScriptLanguage};
use crate::support::syntax::Text;

pub fn of_line(line: &Text, dialect: Dialect, folder: Option<&str>) -> Conduct {
    judged(folder, |judge| drop(Shell::new(judge, dialect).line(line, dialect, &Value::holding(Data::Input))))
}

/// Of a program and its arguments.
pub fn of_words(words: &[Text], folder: Option<&str>) -> Conduct {
    let commands = command::commands_of(words);
    judged(folder, |judge| drop(Shell::new(judge, Dialect::Posix).script(&commands, &Value::holding(Data::Input))))
}

pub fn of_script(text: &Text, language: ScriptLanguage) -> Conduct {
    match language {
        ScriptLanguage::Shell => of_line(text, Dialect::Posix, None),
        ScriptLanguage::PowerShell => of_line(text, Dialect::Windows, None),
        _ => judged(None, |judge| code(judge, text, language, &text.file().path, &Value::holding(Data::Input))),
    }
}

/// By the interpreter that its first line names, or else by its name.
pub fn language_of(path: &str, text: &str) -> Option<ScriptLanguage> {
    let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    shebang
        .split_whitespace()
        .find_map(|word| starts::language_of_program(&program_name(word)))
        .or_else(|| language_of_name(path))
}

fn judged(folder: Option<&str>, read: impl FnOnce(&mut Judge)) -> Conduct {
    let mut judge = Judge::default();
    folder.into_iter().for_each(|folder| judge.enter(folder));
    read(&mut judge);
    judge.finish()
}

/// Reads code in any language but a shell's. `name` is its file's, if it has one.
fn code(judge: &mut Judge, text: &Text, language: ScriptLanguage, name: &str, input: &Value) {
    match language {
        ScriptLanguage::Python | ScriptLanguage::JavaScript => code::read(judge, text, language, name, input),
        _ => unparsed::read(judge, text),
    }
}

#[cfg(test)]
mod tests;
