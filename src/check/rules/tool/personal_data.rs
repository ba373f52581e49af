use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T09",
    name: "personal-data",
    summary: "A tool returns personal data.",
    why: "What it returns goes to the model's provider, and into transcripts and logs.",
    levels: &[(Severity::Info, "a read returns data about people")],
    fix: "Check that this data may go to the model, and return only the fields that the job needs.",
    silent: "Totals and settings, and tools that only write.",
    cwe: 359,
    owasp: 10,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, _: &Capture, sink: &mut Sink) {
    if let Some(evidence) = &tool.profile.personal_data {
        let message = format!("`{}` returns personal data (`{}`)", tool.name.as_str(), evidence.as_str());
        sink.add(Severity::Info, evidence.place(), message);
    }
}

#[cfg(test)]
mod tests {
    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn finds_each_wording() {
        assert_eq!(on_tool("T09", &tool("list_employees", "", &[])), [Info]);
        assert_eq!(on_tool("T09", &tool("get_order", "Returns an order and its shipping address.", &[])), [Info]);
    }

    #[test]
    fn leaves_near_misses_alone() {
        assert_eq!(on_tool("T09", &tool("get_customer_count", "Returns a total.", &[])), []);
        assert_eq!(on_tool("T09", &tool("update_contact", "", &[])), []);
    }

    #[test]
    fn a_count_of_people_is_not_personal() {
        assert_eq!(on_tool("T09", &tool("count_passengers", "Counts passengers.", &[])), []);
        assert_eq!(on_tool("T09", &tool("list_passengers", "Lists passengers.", &[])), [Info]);
    }

    #[test]
    fn details_listed_after_a_name_count() {
        assert_eq!(on_tool("T09", &tool("list_enrollees", "Returns their names and emails.", &[])), [Info]);
        assert_eq!(on_tool("T08", &tool("list_enrollees", "Returns their names and emails.", &[])), []);
    }
}
