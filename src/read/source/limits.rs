//! The work that a limit cut short. Every bound that can lose a tool, its text or a data flow is noted here.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::support::problem::Problem;
use crate::support::syntax::{Place, Span};

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Depth,
    Size,
    Count,
    Work,
}

impl Limit {
    fn reason(self) -> &'static str {
        match self {
            Self::Depth => "calls, classes or values nest too deep",
            Self::Size => "a value has too many parts",
            Self::Count => "there are too many declarations",
            Self::Work => "the code takes too many steps",
        }
    }
}

#[derive(Default)]
pub struct Cuts {
    /// The name of the tool whose arguments are being followed.
    pub following: Option<Place>,
    /// The first place at which a limit stopped the search for tools.
    search: RefCell<Option<(Limit, Place)>>,
    /// The first tool whose flows were cut, and by what.
    first_flow: RefCell<Option<(Limit, Place)>>,
    flows: RefCell<BTreeSet<(String, Span)>>,
}

impl Cuts {
    pub fn note(&self, limit: Limit, place: &Place) {
        let Some(tool) = &self.following else {
            self.search.borrow_mut().get_or_insert_with(|| (limit, place.clone()));
            return;
        };
        self.first_flow.borrow_mut().get_or_insert_with(|| (limit, tool.clone()));
        self.flows.borrow_mut().insert((tool.file.path.clone(), tool.span));
    }

    /// One warning for the search and one for the flows.
    pub fn warnings(&self) -> Vec<Problem> {
        let search = self.search.borrow().as_ref().map(|(limit, place)| {
            let reason = limit.reason();
            let message = format!("the search for tools was cut short here: {reason}; {}", super::ADVICE);
            warning_at(place, message)
        });
        let flow = self.first_flow.borrow().as_ref().map(|(limit, place)| {
            let tools = match self.flows.borrow().len() - 1 {
                0 => "this tool".to_owned(),
                others => format!("this tool and {others} more"),
            };
            let reason = limit.reason();
            warning_at(place, format!("the data flow of {tools} was cut short: {reason}; review the code behind it"))
        });
        search.into_iter().chain(flow).collect()
    }
}

pub fn warning_at(place: &Place, message: String) -> Problem {
    Problem { position: Some(place.position()), ..Problem::warning(&place.file.path, message) }
}
