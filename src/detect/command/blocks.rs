//! The compound commands that are open at one point of a shell script.

use crate::support::syntax::Text;

#[derive(Clone, Default)]
struct Block {
    conditional: bool,
    function: Option<Text>,
    is_case: bool,
}

#[derive(Default)]
pub struct Blocks {
    open: Vec<Block>,
    /// The function whose body the next `{` opens.
    defined: Option<Text>,
    pub expects_pattern: bool,
}

impl Blocks {
    /// Whether a command here depends on a test, and its function.
    pub fn surroundings(&self) -> (bool, Option<Text>) {
        self.open.last().map(|block| (block.conditional, block.function.clone())).unwrap_or_default()
    }

    pub fn is_in_case(&self) -> bool {
        self.open.last().is_some_and(|block| block.is_case)
    }

    pub fn define(&mut self, name: Option<Text>) {
        self.defined = name;
    }

    pub fn open_case(&mut self) {
        self.open.push(Block { conditional: true, function: self.surroundings().1, is_case: true });
        self.expects_pattern = true;
    }

    /// Takes in the first word of a command. False where that word is part of the command.
    pub fn keyword(&mut self, word: &str) -> bool {
        let (conditional, function) = self.surroundings();
        match word {
            "if" | "while" | "until" | "for" | "select" => {
                self.open.push(Block { conditional: true, function, is_case: false });
            }
            "{" => self.open.push(match self.defined.take() {
                Some(name) => Block { function: Some(name), ..Block::default() },
                None => Block { conditional, function, is_case: false },
            }),
            "fi" | "done" | "esac" | "}" => drop(self.open.pop()),
            "then" | "else" | "elif" | "do" | "!" => {}
            _ => return false,
        }
        !matches!(word, "for" | "select")
    }
}
