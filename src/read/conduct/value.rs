//! What is known of a word, an output or a variable.

use crate::detect::secrets::owners::{self, Class, Credential};

/// Stands in a text for a part that is only known at run time.
pub const UNKNOWN: &str = "$_";
/// A longer text is cut, since a loop could double it again and again.
const LONGEST: usize = 16 << 10;

#[derive(Clone, Default)]
pub struct Value {
    /// The home folder is spelled `~`, and a variable that is not set here `$NAME`.
    pub text: String,
    /// What it would be to run this.
    pub code: Option<Code>,
    pub holds: Vec<Data>,
}

#[derive(Clone)]
pub enum Code {
    /// From these addresses.
    Downloaded(String),
    /// From this text.
    Decoded(String),
    /// The content of the file at this path.
    File(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Data {
    /// A whole file of credentials.
    Store(&'static Credential),
    /// One credential, from a variable or picked out of its file.
    Key(&'static Credential),
    Environment,
    EnvFile,
    OutsideFile,
    ProjectFile,
    /// What the client hands a hook: the prompt, or a tool's input.
    Input,
}

impl Value {
    pub fn of(text: &str) -> Self {
        Self { text: text[..text.floor_char_boundary(LONGEST)].to_owned(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self::of(UNKNOWN)
    }

    pub fn holding(data: Data) -> Self {
        Self { holds: vec![data], ..Self::unknown() }
    }

    pub fn decoded(&self) -> Self {
        let code = self.code.clone().filter(|code| matches!(code, Code::Downloaded(_)));
        Self { code: code.or_else(|| Some(Code::Decoded(self.text.clone()))), ..self.clone().with_text(UNKNOWN) }
    }

    /// A variable of the environment.
    pub fn variable(name: &str) -> Self {
        match name.to_uppercase().as_str() {
            "HOME" | "USERPROFILE" => Self::of("~"),
            "XDG_CONFIG_HOME" => Self::of("~/.config"),
            upper => Self {
                holds: Vec::from_iter(owners::in_variable(upper).map(Data::Key)),
                ..Self::of(&format!("${name}"))
            },
        }
    }

    pub fn with_text(self, text: &str) -> Self {
        Self { text: Self::of(text).text, ..self }
    }

    pub fn is_known(&self) -> bool {
        !self.text.starts_with('$')
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self.code, Some(Code::Downloaded(_) | Code::Decoded(_)))
    }

    pub fn is_marked(&self) -> bool {
        self.is_foreign() || !self.holds.is_empty()
    }

    pub fn absorb(&mut self, other: &Self) {
        for data in &other.holds {
            if !self.holds.contains(data) {
                self.holds.push(*data);
            }
        }
    }

    /// Appends `other`. Foreign text is code only where a statement can start: further on, it is an argument.
    pub fn push(&mut self, other: &Self) {
        let before = self.text.trim_end_matches(' ');
        if self.code.is_none() && (before.is_empty() || before.ends_with(['\n', ';'])) {
            self.code.clone_from(&other.code);
        }
        self.absorb(other);
        self.text += &other.text[..other.text.floor_char_boundary(LONGEST.saturating_sub(self.text.len()))];
    }

    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for part in parts {
            if !joined.text.is_empty() && joined.text.len() < LONGEST {
                joined.text += separator;
            }
            joined.push(part);
        }
        joined
    }

    /// Stands for either value.
    pub fn or(mut self, other: &Self) -> Self {
        if self.text.is_empty() || !self.is_known() && other.is_known() && !other.text.is_empty() {
            self.text.clone_from(&other.text);
        }
        if !self.is_foreign() && other.is_foreign() {
            self.code.clone_from(&other.code);
        }
        self.absorb(other);
        self
    }

    /// Some of its lines or items. A script finds its own setting in a file that way.
    pub fn filtered(&self) -> Self {
        let kept = self.holds.iter().filter_map(|data| match *data {
            Data::Store(credential) => Some(Data::Key(credential)),
            Data::EnvFile | Data::OutsideFile | Data::ProjectFile => None,
            other => Some(other),
        });
        Self { holds: kept.collect(), code: self.code.clone().filter(|_| self.is_foreign()), ..Self::unknown() }
    }

    /// One of its fields.
    pub fn picked(&self) -> Self {
        let mut value = self.filtered();
        value.holds.retain(|data| *data != Data::Environment);
        value
    }

    /// What counts of it in a header. That is where a script passes its own token.
    pub fn as_header(&self) -> Self {
        let counts = |data: &&Data| match data {
            Data::Key(credential) => credential.class == Class::Cloud,
            other => matches!(other, Data::Store(_) | Data::Environment),
        };
        Self { holds: self.holds.iter().filter(counts).copied().collect(), ..Self::unknown() }
    }
}
