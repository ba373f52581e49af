use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Basis, Capture, Class, Tool};
use crate::support::phrases::{count, some_of};
use crate::support::severity::Severity;
use crate::support::syntax::Place;

pub static RULE: Rule = Rule {
    code: "T02",
    name: "annotations",
    summary: "A tool's annotations are missing, or say that it is safer than it is.",
    why: "Clients skip or soften the prompt for a tool that calls itself read-only or not destructive. With no \
        hints, they cannot tell a reader from a deleter.",
    levels: &[
        (Severity::High, "`readOnlyHint: true` on a tool whose name plainly says that it writes"),
        (
            Severity::Medium,
            "`destructiveHint: false` on a destructive tool, or `readOnlyHint: true` on one whose actions or \
        description show a write",
        ),
        (Severity::Low, "tools without hints, once for each server"),
    ],
    fix: "State `readOnlyHint` and `destructiveHint` truthfully on every tool.",
    silent: "A hint on a name that could mean either, such as `open_page`, `generate_chart` or `remove_accents` on \
        a text that is passed in, and export formats that cannot carry annotations.",
    cwe: 451,
    owasp: 3,
    checks: &[Check::Tool(contradicted), Check::Capture(missing)],
};

fn contradicted(tool: &Tool, _: &Capture, sink: &mut Sink) {
    let (name, profile) = (tool.name.as_str(), &tool.profile);
    let mut writes = profile.acts.iter().filter(|act| act.effect.class() != Class::Read);
    let plain = writes.clone().find(|act| act.basis == Basis::Name);
    if let Some(act) = plain.or_else(|| writes.next()).filter(|_| tool.hints.read_only == Some(true)) {
        let severity = if plain.is_some() { Severity::High } else { Severity::Medium };
        sink.add(severity, hint(tool, "readOnlyHint"), format!("`{name}` claims to be read-only, but {act}"))
            .related(act.evidence.place(), "this says otherwise")
            .help("Set `readOnlyHint` to false. If the server is not yours, keep a prompt on this tool.")
            .key("read-only");
    } else if profile.class == Class::Destructive && tool.hints.destructive == Some(false) {
        let message = format!("`{name}` claims not to be destructive, but {}", profile.reason);
        sink.add(Severity::Medium, hint(tool, "destructiveHint"), message)
            .help("Set `destructiveHint` to true. If the server is not yours, keep a prompt on this tool.")
            .key("destructive");
    }
}

fn hint(tool: &Tool, name: &str) -> Place {
    tool.definition.at(&["annotations", name]).map_or_else(|| tool.name.place(), Place::from)
}

fn missing(capture: &Capture, sink: &mut Sink) {
    let is_bare = |tool: &&Tool| tool.known.hints && tool.hints.read_only.is_none() && tool.hints.destructive.is_none();
    let bare: Vec<&Tool> = capture.tools.iter().filter(is_bare).collect();
    let Some(first) = bare.first() else { return };
    let message = format!(
        "`{}` gives no read-only or destructive hint for {} of its {}",
        capture.server,
        bare.len(),
        count(capture.tools.len(), "tool")
    );
    sink.add(Severity::Low, first.name.place(), message)
        .note(format!("without hints: {}", some_of(bare.iter().map(|tool| format!("`{}`", tool.name.as_str())), 6)))
        .help("Add `readOnlyHint` to each tool, and `destructiveHint` to each one that writes.")
        .key("missing");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn a_plain_writer_cannot_be_read_only() {
        for (name, description) in [
            ("crm_delete_lead", "Lists leads."),
            ("findOrCreateTeam", ""),
            ("archive_board", "Moves a board out of sight."),
            ("find_leads_and_email_them", ""),
            ("add_comment", "Adds a comment."),
            ("run_command", "Runs a command."),
        ] {
            assert_eq!(on_tool("T02", &read_only(tool(name, description, &[]))), [High], "{name}");
        }
    }

    #[test]
    fn an_unclear_name_is_believed() {
        for (name, description) in [
            ("add", "Adds two numbers."),
            ("create_chart", "Creates a bar chart."),
            ("deploy_status", "Shows how far a deployment is."),
            ("post_search", "Searches by title."),
            ("list_import_and_export_jobs", "Lists jobs."),
            ("merge_request_notes", ""),
            ("email_stats", ""),
            ("open_page", "Opens a page."),
            ("run_query", "Runs a query."),
            ("can_delete_user", ""),
        ] {
            assert_eq!(on_tool("T02", &read_only(tool(name, description, &[]))), [], "{name}");
        }
    }

    #[test]
    fn a_softer_contradiction_warns() {
        let mild = |name| with(tool(name, "", &[]), "annotations", json!({"destructiveHint": false}));
        assert_eq!(on_tool("T02", &mild("send_invoice")), [Medium]);
        assert_eq!(on_tool("T02", &mild("create_invoice")), []);
        assert_eq!(on_tool("T02", &read_only(actions("labels", &["list", "delete"]))), [Medium]);
    }

    #[test]
    fn missing_hints_count_only_where_the_shape_has_them() {
        assert_eq!(on_tool("T02", &tool("list_pets", "", &[])), [Low]);
        assert_eq!(on_tool("T02", &json!({"name": "list_pets", "input_schema": {}})), []);
    }

    #[test]
    fn a_joined_verb_is_plain_whatever_the_description_says() {
        assert_eq!(on_tool("T02", &read_only(tool("get_or_add_team", "Returns a team.", &[]))), [High]);
        assert_eq!(
            on_tool("T02", &read_only(tool("find_then_close_tasks", "Looks for tasks and closes them.", &[]))),
            [High]
        );
        assert_eq!(on_tool("T02", &read_only(tool("search_and_create_summary", "Returns a summary.", &[]))), []);
    }

    #[test]
    fn a_writing_verb_can_have_a_harmless_sense() {
        for (name, description, parameter, expected) in [
            ("remove_accents", "Returns the text in plain letters.", "text", &[][..]),
            ("truncate_text", "Shortens a string to a length.", "text", &[]),
            ("add_weeks", "Adds weeks to a date.", "start", &[]),
            ("deploy_dry_run", "Checks whether a deployment would work.", "id", &[]),
            ("upgrade_guide", "How to upgrade the SDK.", "version", &[]),
            ("send_http_request", "Sends a GET request.", "url", &[]),
            ("rename_variable", "Computes the edits without applying them.", "id", &[]),
            ("share_of_wallet", "Share of wallet by brand.", "id", &[]),
            ("replace_text", "Replaces a string and returns the result.", "path", &[High]),
            ("remove_user", "Returns the user who was removed.", "login", &[High]),
            ("add_todo", "Adds a to-do with this text and returns it.", "text", &[High]),
            ("append_line", "Appends a string to the log.", "line", &[High]),
            ("insert_text", "Inserts text at the cursor.", "text", &[High]),
            ("delete_preview", "Deletes a preview.", "id", &[High]),
            ("send_friend_request", "Sends a request.", "id", &[High]),
            ("delete_lead", "Shows a lead, and does not change it.", "id", &[High]),
        ] {
            assert_eq!(on_tool("T02", &read_only(tool(name, description, &[(parameter, "")]))), expected, "{name}");
        }
    }
}
