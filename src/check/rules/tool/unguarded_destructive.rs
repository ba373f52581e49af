use crate::check::rules::{Check, Rule, Sink};
use crate::model::{Capture, CaptureOrigin, Effect, Stakes, Tool};
use crate::support::severity::Severity;

pub static RULE: Rule = Rule {
    code: "T10",
    name: "unguarded-destructive",
    summary: "A delete or payment takes effect in one call.",
    why: "With no confirmation, token or dry run, one mistaken or planted call does the damage.",
    levels: &[
        (Severity::Critical, "it deletes a database, a cluster, infrastructure or health records, or moves money"),
        (
            Severity::Medium,
            "it deletes other data; or it would be critical, but declares `destructiveHint: true` or only its \
        description shows the act",
        ),
        (Severity::Low, "it removes something trivial"),
    ],
    fix: "Add a `confirm` or `dry_run` parameter, or a token that a preview tool returns, and declare \
        `destructiveHint: true`.",
    silent: "Tools with such a parameter, and tools whose parameters are not known.",
    cwe: 749,
    owasp: 2,
    checks: &[Check::Tool(check)],
};

fn check(tool: &Tool, capture: &Capture, sink: &mut Sink) {
    let Some(loss) = &tool.profile.unguarded else { return };
    if !tool.known.parameters || !tool.parameters.unresolved.is_empty() {
        return;
    }
    let declared = tool.hints.destructive == Some(true);
    // Source code may declare the hint in a way that could not be read.
    let maybe_declared = declared || capture.origin == CaptureOrigin::Source && !tool.known.hints;
    let severity = match loss.stakes {
        Stakes::Trivia => Severity::Low,
        stakes if stakes.is_critical() && loss.proven && !maybe_declared => Severity::Critical,
        _ => Severity::Medium,
    };
    let does = match loss.stakes {
        Stakes::Trivia => "remove something minor",
        Stakes::UserData => "delete data",
        Stakes::Infrastructure => "delete infrastructure",
        Stakes::Database => "delete a database or a whole table",
        Stakes::Health => "delete health records",
        Stakes::Money if loss.act.effect == Effect::Pay => "move money",
        Stakes::Money => "delete financial records",
    };
    let message = format!("`{}` can {does} in one call, with no confirm or dry-run parameter", tool.name.as_str());
    let help = match declared {
        true => "Keep a prompt on every call. If the server is yours, add a `confirm` or `dry_run` parameter.",
        false => {
            "Add a `confirm` or `dry_run` parameter and `destructiveHint: true`. If the server is not yours, block the \
            tool or keep a prompt on it."
        }
    };
    sink.add(severity, loss.act.evidence.place(), message).help(help);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::check::rules::tool::samples::*;
    use crate::support::severity::Severity::*;
    use crate::testing::on_tool;

    #[test]
    fn severity_follows_the_object() {
        for (name, description, severity) in [
            ("dropDatabase", "", Critical),
            ("truncate_table", "", Critical),
            ("terminate_instance", "Terminates an EC2 instance.", Critical),
            ("delete_observation", "Deletes an observation from a patient's chart.", Critical),
            ("create_refund", "", Critical),
            ("transfer_funds", "Moves money between accounts.", Critical),
            ("delete_database_row", "", Medium),
            ("delete_table", "Deletes a table from a slide.", Medium),
            ("delete_service", "Deletes a service from the price list.", Medium),
            ("delete_cluster_user", "", Medium),
            ("remove_watermark", "", Low),
        ] {
            assert_eq!(on_tool("T10", &tool(name, description, &[])), [severity], "{name}");
        }
    }

    #[test]
    fn a_declared_hint_caps_it() {
        let declared = with(tool("delete_cluster", "", &[]), "annotations", json!({"destructiveHint": true}));
        assert_eq!(on_tool("T10", &declared), [Medium]);
    }

    #[test]
    fn guards_and_unknown_parameters_are_silent() {
        for guard in ["confirm", "dryRun", "deletion_token"] {
            assert_eq!(on_tool("T10", &tool("delete_cluster", "", &[(guard, "")])), [], "{guard}");
        }
        assert_eq!(on_tool("T10", &tool("delete_cluster", "", &[("access_token", "")])), [Critical]);
        assert_eq!(on_tool("T10", &json!({"name": "delete_cluster"})), []);
        assert_eq!(on_tool("T10", &tool("create_payment_link", "", &[])), []);
    }

    #[test]
    fn vague_verbs_and_unknown_objects_are_graded() {
        assert_eq!(on_tool("T10", &tool("issue_refund", "Pays a buyer back.", &[])), [Critical]);
        assert_eq!(on_tool("T10", &tool("remove_halation", "Takes the halation effect off a clip.", &[])), [Low]);
    }

    #[test]
    fn the_rest_of_the_definition_can_raise_the_stakes() {
        assert_eq!(on_tool("T10", &tool("delete_clinical_note", "", &[])), [Critical]);
        assert_eq!(on_tool("T10", &tool("delete_domain", "Deletes an OpenSearch cluster.", &[])), [Critical]);
        assert_eq!(on_tool("T10", &tool("delete_topic", "Deletes a keyword cluster.", &[])), [Medium]);
        assert_eq!(on_tool("T10", &tool("transfer_balance", "Moves money between accounts.", &[])), [Critical]);
    }

    #[test]
    fn an_amount_that_leaves_an_account_is_money_in_any_currency() {
        let (amount, token) = (("amount", ""), ("token", ""));
        assert_eq!(on_tool("T10", &tool("transfer_zed", "Moves ZED to another wallet.", &[amount])), [Critical]);
        assert_ne!(on_tool("T10", &tool("transfer_token", "", &[amount, token])), []);
        assert_eq!(on_tool("T10", &tool("transfer_funds", "", &[amount, token])), []);
        assert_eq!(on_tool("T10", &tool("transfer_liquid", "Moves liquid to another well.", &[amount])), []);
        assert_eq!(on_tool("T10", &tool("buy_seeds", "Buys seeds at today's price.", &[("game_id", "")])), [Medium]);
    }

    #[test]
    fn retouching_is_trivial() {
        assert_eq!(on_tool("T10", &tool("remove_flare", "Removes lens flare from a photo.", &[])), [Low]);
        assert_eq!(on_tool("T10", &tool("remove_photo", "Removes a photo from the library.", &[])), [Medium]);
    }

    #[test]
    fn a_vital_word_in_another_sense_does_not_block() {
        for (name, description, expected) in [
            ("delete_keyword_cluster", "", &[Medium][..]),
            ("delete_warehouse", "Deletes a warehouse from the inventory.", &[Medium]),
            ("delete_project", "Deletes a project in Jira Cloud.", &[Medium]),
            ("delete_table", "Deletes the table at an index in the document.", &[Medium]),
            ("remove_vm_from_firewall", "", &[Medium]),
            ("remove_cluster", "Removes a cluster from the kubeconfig.", &[Medium]),
            ("clear_patient_context", "", &[Medium]),
            ("create_payment", "Records a payment that has arrived.", &[Medium]),
            ("create_charge", "Adds a charge to the field.", &[Medium]),
            ("add_trade", "Adds a trade to the journal.", &[Medium]),
            ("add_wire", "Adds a wire to the schematic.", &[]),
            ("place_asset", "Places an asset in the scene.", &[]),
            ("delete_cluster", "Deletes a cluster and its topics.", &[Critical]),
            ("delete_project", "Deletes a Google Cloud project.", &[Critical]),
            ("create_charge", "Charges a card.", &[Critical]),
            ("create_transfer", "Sends money to a supplier.", &[Critical]),
            ("send_payment", "Sends a payment, in sandbox or live mode.", &[Critical]),
            ("send_wire", "Sends a wire from the bank.", &[Critical]),
        ] {
            assert_eq!(on_tool("T10", &tool(name, description, &[])), expected, "{name}");
        }
    }
}
