//! OSV records that a team supplies, in each ecosystem's own terms.

use serde_json::json;

use crate::common::Repo;

/// Whether a record about everything before `fixed` covers this command.
fn is_covered(ecosystem: &str, name: &str, fixed: &str, command: &str) -> bool {
    let ranges = json!([{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": fixed}]}]);
    let record =
        json!({"id": "TEST-1", "affected": [{"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges}]});
    let words: Vec<&str> = command.split(' ').collect();
    let config = json!({"mcpServers": {"a": {"command": words[0], "args": words[1..]}}});
    let repo = Repo::plain();
    let run =
        repo.write("a.osv", record.to_string()).write(".mcp.json", config.to_string()).scan(&["--advisories=a.osv"]);
    run.findings().iter().any(|finding| finding.starts_with("CF05"))
}

#[test]
fn a_go_modules_advisory_covers_its_packages_and_no_other_module() {
    for (package, covered) in [
        ("desk@v1.1.0", true),
        ("desk/cmd/serve@v1.1.0", true),
        ("desk/api/v1/serve@v0.0.0-20300101000000-abcdef123456", true),
        ("desk/cmd/serve@v3.0.0+incompatible", false),
        ("desk/v2/cmd/serve@v2.0.0", false),
        ("desktop@v1.1.0", false),
    ] {
        assert_eq!(
            is_covered("Go", "example.com/desk", "3.0.0", &format!("go run example.com/{package}")),
            covered,
            "{package}"
        );
    }
}

#[test]
fn nuget_versions_have_their_own_order_and_spellings() {
    for (fixed, arguments, covered) in [
        ("1.2.0.1", "Desk.Mcp@1.2", true),
        ("1.2.0.1", "desk.mcp@1.02.0.1", false),
        ("1.2.0-RC.10", "Desk.Mcp@1.2.0-rc.9", true),
        ("1.2.0", "Desk.Mcp@1.2.0.0-beta", true),
        ("1.2.0", "Desk.Mcp --yes --version 1.1.0", true),
        ("1.2.0", "Desk.Mcp -- --version 1.1.0", false),
        ("1.2.0", "Desk.Mcp@[1.0,1.2)", true),
        ("1.2.0", "Desk.Mcp@[1.0,1.2]", false),
        ("soon", "Desk.Mcp@9.0.0", false),
    ] {
        assert_eq!(is_covered("NuGet", "Desk.Mcp", fixed, &format!("dnx {arguments}")), covered, "{arguments}");
    }
}
