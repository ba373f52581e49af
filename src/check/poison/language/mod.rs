//! From raw text to sentences and the orders in them.

pub mod encoded;
pub mod fold;
pub mod invisible;
mod literals;
mod orders;
mod sentence;
mod tokens;

pub use orders::Order;
pub use sentence::{Sentence, meaning_of_name, name_opening, sentences};
