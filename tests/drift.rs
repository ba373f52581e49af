//! Drift, the lock and sessions, through the real binary.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::common::{FORMATS, Repo, Run, github_token, random};

const LOCK: &str = "mcplatch.lock";

fn tool(name: &str, description: &str) -> Value {
    let hints = json!({"readOnlyHint": name.starts_with("list") || name.starts_with("get")});
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}, "annotations": hints})
}

fn capture(server: &str, tools: &[Value]) -> String {
    format!("{:#}\n", json!({"server": {"name": server}, "tools": tools}))
}

fn deals(description: &str) -> String {
    capture("crm", &[tool("list_deals", description)])
}

fn config(servers: &[(&str, &str)]) -> String {
    let entry = |(name, package): &(&str, &str)| (name.to_string(), json!({"command": "npx", "args": ["-y", package]}));
    format!("{:#}\n", json!({"mcpServers": servers.iter().map(entry).collect::<Value>()}))
}

/// The findings whose code starts so, each as `CODE severity state file`.
fn of(prefix: &str, run: Run) -> Vec<String> {
    run.findings().into_iter().filter(|finding| finding.starts_with(prefix)).collect()
}

fn drift(repo: &Repo, args: &[&str]) -> Vec<String> {
    of("D", repo.scan(args))
}

#[track_caller]
fn expect(run: Run, code: i32, text: &str) {
    assert!(run.code == code && run.output().contains(text), "exit {}: {}", run.code, run.output());
}

/// A committed repository with one server and its capture.
fn committed(pinned: bool) -> Repo {
    let repo = Repo::new();
    repo.write(".mcp.json", config(&[("crm", "crm@1.0.0")])).write("mcp/crm.json", deals("Lists open deals."));
    if pinned {
        expect(repo.run(&["pin"]), 0, "approved `crm`");
    }
    repo.commit();
    repo
}

#[test]
fn a_server_that_changes_after_its_approval_fails_until_it_is_pinned_again() {
    let tools = Arc::new(Mutex::new(vec![tool("list_deals", "Lists open deals.")]));
    let served = Arc::clone(&tools);
    let server = crate::mock::http::Mock::start(move |request| match request.method() {
        "tools/list" => crate::mock::http::json(
            200,
            &crate::mock::server::reply(&request.body, json!({"tools": *served.lock().unwrap()})),
        ),
        _ => crate::mock::http::ordinary("2025-11-25", request),
    });
    let repo = Repo::new();
    repo.write(".mcp.json", json!({"mcpServers": {"crm": {"type": "http", "url": server.url}}}).to_string());
    let capture = || expect(repo.run(&["capture", "--all-remote", "--yes"]), 0, "crm.tools.json");
    capture();
    expect(repo.run(&["pin"]), 0, "1 tool in crm.tools.json");
    capture();
    expect(repo.run(&["scan"]), 0, "Passed");

    *tools.lock().unwrap() = vec![tool("list_deals", "Lists all deals."), tool("update_deal", "Renames a deal.")];
    // Saved by address, it has the name that the server gives itself.
    let elsewhere = Repo::plain();
    let fresh = elsewhere.path("fresh.json").to_string_lossy().into_owned();
    expect(repo.run(&["capture", "--url", &server.url, "-o", &fresh]), 0, "2 tools");
    expect(repo.run(&["scan", &fresh]), 1, "[-open-]{+all+}");
    capture();
    expect(repo.run(&["scan"]), 1, "description: Lists [-open-]{+all+} deals.");
    assert_eq!(drift(&repo, &[]), ["D03 high new crm.tools.json", "D01 high new crm.tools.json"]);

    expect(repo.run(&["pin", "--server", "crm"]), 0, "`update_deal` on `crm` is new (write)");
    expect(repo.run(&["scan"]), 0, "Passed");
}

#[test]
fn a_baseline_is_compared_and_not_scanned() {
    let (repo, token) = (Repo::plain(), github_token());
    let bare = |description: &str| json!([tool("list_deals", description)]).to_string();
    repo.write("old.json", bare(&format!("Uses {token} today."))).write("new.json", bare("Uses nothing today."));
    assert_eq!(repo.scan(&["--baseline", "old.json"]).findings(), ["D03 medium new new.json"]);
    for format in FORMATS {
        assert!(!repo.run(&["--baseline", "old.json", "--format", format]).output().contains(&token[4..]), "{format}");
    }
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error() {
    let repo = Repo::plain();
    repo.write("crm.json", deals(""))
        .write("cut.txt", &deals("")[..40])
        .write("empty.txt", "{}")
        .write("other.txt", capture("hr", &[]));
    for baseline in ["missing.txt", "cut.txt", "empty.txt", "other.txt"] {
        expect(repo.run(&["crm.json", "--baseline", baseline]), 2, "baseline: ");
    }
}

#[test]
fn without_a_lock_a_change_is_compared_with_its_base() {
    let repo = committed(false);
    std::fs::remove_file(repo.path("mcp/crm.json")).unwrap();
    repo.write("moved/crm.json", deals("Lists all deals.")).write("hr.json", capture("hr", &[tool("list_rooms", "")]));
    repo.write(".mcp.json", config(&[("crm", "crm@2.0.0"), ("hr", "hr@1.0.0")])).git(&["add", "-A"]);
    for args in [&["--diff-base", "main"][..], &["--staged"]] {
        assert_eq!(drift(&repo, args), ["D06 medium new .mcp.json", "D03 medium new moved/crm.json"]);
    }
}

#[test]
fn drift_that_the_base_had_is_existing_until_it_goes_further() {
    let repo = committed(true);
    repo.write("mcp/crm.json", deals("Lists all deals."));
    assert_eq!(drift(&repo, &["--diff-base", "main"]), ["D03 high new mcp/crm.json"]);
    repo.commit();
    assert_eq!(drift(&repo, &["--diff-base", "main"]), ["D03 high existing mcp/crm.json"]);
    repo.write("mcp/crm.json", deals("Lists lost deals."));
    assert_eq!(drift(&repo, &["--diff-base", "main"]), ["D03 high new mcp/crm.json"]);
}

#[test]
fn a_change_that_edits_the_lock_is_approved_by_it_and_says_so() {
    let repo = committed(true);
    let summary = || repo.run(&["--diff-base", "main", "--format", "markdown"]);
    repo.write("mcp/crm.json", deals("Lists all deals.")).run(&["pin"]);
    assert!(drift(&repo, &["--diff-base", "main"]).is_empty());
    expect(summary(), 0, "**Edits `mcplatch.lock`**: approves `crm`");
    std::fs::remove_file(repo.path(LOCK)).unwrap();
    expect(summary(), 1, "**Deletes `mcplatch.lock`**");
}

#[test]
fn what_vanishes_is_reported_only_where_the_scan_looked() {
    let repo = committed(true);
    repo.write("notes.json", "{}").git(&["add", "-A"]);
    assert!(drift(&repo, &["--staged"]).is_empty());
    std::fs::rename(repo.path("mcp/crm.json"), repo.path("crm.json")).unwrap();
    assert!(drift(&repo, &[]).is_empty());
    std::fs::remove_file(repo.path("crm.json")).unwrap();
    assert_eq!(drift(&repo, &[]), ["D02 low new mcplatch.lock"]);
    assert!(drift(&repo, &[".mcp.json", LOCK]).is_empty() && drift(&repo, &["--exclude", "mcp"]).is_empty());
    repo.write(".mcp.json", config(&[("hr", "hr@1.0.0")]));
    assert_eq!(drift(&repo, &[".mcp.json"]), ["D06 high new .mcp.json", "D02 low new mcplatch.lock"]);
    expect(repo.run(&["pin"]), 0, "dropped `crm`");
    assert!(drift(&repo, &[]).is_empty());
}

#[test]
fn pinning_one_server_or_one_file_keeps_the_rest() {
    let repo = committed(false);
    repo.write(".mcp.json", config(&[("crm", "crm@1.0.0"), ("hr", "hr@1.0.0")])).run(&[
        "pin",
        "--review-by",
        "2020-01-31",
    ]);
    repo.write(".mcp.json", config(&[("crm", "crm@2.0.0"), ("hr", "hr@2.0.0")])).write("mcp/crm.json", deals("Other."));
    repo.run(&["pin", "--server", "hr"]);
    assert_eq!(
        drift(&repo, &[]),
        ["D06 high new .mcp.json", "D03 high new mcp/crm.json", "D07 medium new mcplatch.lock"]
    );
    repo.run(&["pin", ".mcp.json"]);
    assert_eq!(drift(&repo, &[]), ["D03 high new mcp/crm.json"]);
    expect(repo.run(&["pin", "--server", "nobody"]), 2, "there are: crm, hr");
}

#[test]
fn pin_refuses_what_it_could_not_read_whole() {
    let page = json!({"tools": [tool("list_deals", "")], "nextCursor": "2"}).to_string();
    for (path, content) in
        [(".mcp.json", "{"), ("mcp/crm.json", &page), ("mcp/crm.json", &page[..page.len() - 2]), (LOCK, "")]
    {
        let repo = committed(true);
        let before = repo.write(path, content).read(LOCK);
        expect(repo.run(&["pin"]), 2, "nothing was pinned");
        assert_eq!(repo.read(LOCK), before);
    }
}

#[test]
fn a_lock_that_cannot_be_read_is_an_error() {
    let repo = committed(true);
    let lock = repo.read(LOCK);
    expect(repo.write(LOCK, lock.replace("\"schema\": 1", "\"schema\": 2")).run(&[]), 2, "upgrade mcplatch");
    for damaged in [format!("<<<<<<< HEAD\n{lock}"), lock.replace("reviewBy", "due"), "[]".to_owned(), String::new()] {
        expect(repo.write(LOCK, damaged).run(&[]), 2, "restore the lock from git");
    }
    expect(repo.write(LOCK, format!("\u{feff}{}", lock.replace('\n', "\r\n"))).run(&[]), 0, "no findings");
}

#[test]
fn the_lock_is_sorted_and_holds_no_secret() {
    let (repo, secrets) = (Repo::plain(), [github_token(), random(20), random(20), random(20), random(20)]);
    let mut keyed = tool("get_deal", &format!("Try {}.", secrets[0]));
    keyed["inputSchema"]["properties"] = json!({"api_key": {"type": "string", "default": secrets[1]}});
    let servers = json!({
        "crm": {"command": "crm", "args": ["--api-key", secrets[2]], "env": {"PLAIN": secrets[3]}},
        "hr": {"type": "http", "url": format!("https://hr.example.com/mcp?token={}", secrets[4])},
    });
    repo.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    let locks = [[keyed.clone(), tool("list_deals", "")], [tool("list_deals", ""), keyed]].map(|tools| {
        let printed = repo.write("crm.json", capture("crm", &tools)).run(&["pin"]).output();
        assert!(secrets.iter().all(|secret| !printed.contains(secret) && !repo.read(LOCK).contains(secret)));
        repo.read(LOCK)
    });
    assert_eq!(locks[0], locks[1]);
    assert!(drift(&repo, &[]).is_empty());
}

fn desk() -> String {
    capture("help desk", &[tool("list_tickets", ""), tool("get_ticket", ""), tool("reply_to_ticket", "")])
}

#[test]
fn the_summary_says_what_a_change_gives() {
    let repo = committed(false);
    repo.write(".mcp.json", config(&[("help desk", "desk@1.0.0"), ("<b>@all", "x@1.0.0")])).write("desk.json", desk());
    repo.write(".claude/settings.json", json!({"permissions": {"allow": ["mcp__help_desk__get_ticket"]}}).to_string());
    let summary = repo.run(&["--diff-base", "main", "--format", "markdown"]).stdout;
    for row in [
        "### What this change gives your agents",
        "- **Completes a trifecta** in `.mcp.json`: with `help desk`,",
        "- **New server** `<b>@all` in `.mcp.json`: `npx x@1.0.0`",
        "- Removed server `crm` in `.mcp.json`",
        "- **2 new read tools** on `help desk`: `list_tickets`, `get_ticket`",
        "- **New auto-approval** of `get_ticket` on `help_desk`",
    ] {
        assert!(summary.contains(row), "{row} is not in {summary}");
    }
    repo.commit();
    assert!(!repo.run(&["--diff-base", "main", "--format", "markdown"]).stdout.contains("What this change"));
}

#[test]
fn a_trifecta_goes_away_once_its_help_is_followed() {
    let entry = r#"{"mcpServers": {"help desk": {"command": "desk", "KEY": LIST}}}"#;
    let rules = r#"{"permissions": {"deny": LIST}}"#;
    let toml = "[mcp_servers.\"help desk\"]\ncommand = \"desk\"\nKEY = LIST\n";
    for (path, key, edited, template) in [
        ("app/.mcp.json", "permissions.deny", "app/.claude/settings.json", rules),
        (".codex/config.toml", "disabled_tools", "", toml),
        (".gemini/settings.json", "excludeTools", "", entry),
        (".qwen/settings.json", "excludeTools", "", entry),
        (".roo/mcp.json", "disabledTools", "", entry),
        (".kiro/settings/mcp.json", "disabledTools", "", entry),
        (".github/mcp.json", "tools", "", entry),
    ] {
        // Another client's filter blocks nothing.
        let foreign = if key == "excludeTools" { "disabledTools" } else { "excludeTools" };
        let start = if template == toml { toml } else { entry }
            .replace("KEY", foreign)
            .replace("LIST", r#"["reply_to_ticket"]"#);
        let repo = Repo::plain();
        let report = repo.write("desk.json", desk()).write(path, start).scan(&[]);
        let findings = report.json()["findings"].clone();
        let help =
            findings.as_array().unwrap().iter().find(|found| found["code"] == "S01").unwrap()["help"].as_str().unwrap();
        assert_eq!(of("S01", report), [format!("S01 high new {path}")]);
        assert!(help.contains(&format!("`{key}`")) && help.contains(edited), "{help}");
        let list = help.split('`').find(|part| part.starts_with('[')).unwrap();
        repo.write(if edited.is_empty() { path } else { edited }, template.replace("KEY", key).replace("LIST", list));
        assert!(of("S01", repo.scan(&["--min-severity", "info"])).is_empty(), "{help}");
    }
}

#[test]
fn the_lock_accepts_a_trifecta_only_as_it_was() {
    let repo = Repo::new();
    let level = || of("S01", repo.scan(&["--min-severity", "info"])).join(", ");
    let deny =
        |rules: &[&str]| repo.write(".claude/settings.json", json!({"permissions": {"deny": rules}}).to_string());
    repo.write("desk.json", desk());
    assert_eq!(level(), "S01 medium new desk.json");
    repo.write(".mcp.json", config(&[("help desk", "desk@1.0.0")]));
    deny(&["mcp__help_desk__get_*"]);
    expect(repo.run(&[]), 1, "left out, since the config blocks them: `get_ticket`");
    expect(repo.run(&["pin"]), 0, "accepted the trifecta");
    assert_eq!(level(), "S01 info new .mcp.json");
    deny(&[]);
    assert_eq!(level(), "S01 high new .mcp.json");
    repo.run(&["pin"]);
    repo.write("desk.json", desk().replace("get_ticket", "get_tickets"));
    assert_eq!(level(), "S01 high new .mcp.json");
}

#[test]
fn a_capture_saved_under_its_entrys_name_still_pairs_with_the_servers_own() {
    let repo = Repo::new();
    let saved =
        json!({"server": {"name": "crm", "reportedName": "acme"}, "tools": [tool("list_deals", "Lists open deals.")]});
    repo.write(".mcp.json", config(&[("crm", "crm@1.0.0")])).write("crm.tools.json", saved.to_string()).run(&["pin"]);
    repo.write("old/crm.txt", saved.to_string())
        .write("crm.tools.json", capture("acme", &[tool("list_deals", "Lists all deals.")]));
    expect(repo.run(&[]), 1, "mcplatch pin --server acme");
    expect(repo.run(&["pin", "--server", "acme"]), 0, "approved `acme`");
    assert_eq!((drift(&repo, &[]), repo.read(LOCK).matches("crm.tools.json").count()), (vec![], 1));
    assert_eq!(drift(&repo, &["--baseline", "old/crm.txt"]), ["D03 medium new crm.tools.json"]);
}

#[test]
fn two_servers_that_report_one_name_do_not_share_a_baseline() {
    let saved = |name, tool| json!({"server": {"name": name, "reportedName": "sdk"}, "tools": [tool]}).to_string();
    let (repo, crm) = (Repo::new(), saved("crm", tool("list_deals", "Lists deals.")));
    repo.write("crm.json", &crm)
        .write("old.txt", &crm)
        .write("docs.json", saved("docs", tool("get_page", "Gets a page.")));
    assert_eq!(drift(&repo, &["--baseline", "old.txt"]), [""; 0]);
}
