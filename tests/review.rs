//! `mcplatch review`, through the real binary.

use serde_json::{Value, json};

use crate::common::{Repo, github_token};

fn tool(name: &str, read_only: bool) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": read_only}})
}

fn remote() -> Value {
    json!({"type": "http", "url": "https://crm.example.com/mcp"})
}

/// One server, `crm`, with its entry and its capture.
fn crm(entry: Value, tools: &[Value]) -> Repo {
    let repo = Repo::plain();
    repo.write(".mcp.json", json!({"mcpServers": {"crm": entry}}).to_string());
    repo.write("crm.tools.json", json!({"tools": tools}).to_string());
    repo
}

fn clock() -> Repo {
    crm(remote(), &[tool("get_time", true)])
}

/// The proposal, the tier, and the titles of the blockers and of the conditions.
fn verdict(repo: &Repo) -> String {
    let record = repo.run(&["review"]).stdout;
    let between =
        |open: &str, close: &str| record.split_once(open).map_or("", |(_, rest)| rest.split(close).next().unwrap());
    let titles = |heading| {
        let points = between(heading, "\n## ").lines().filter_map(|line| line.strip_prefix("- [ ] **"));
        points.map(|point| point.split("**").next().unwrap().trim_end_matches('.')).collect::<Vec<_>>().join(", ")
    };
    let (proposal, tier) = (between("Proposal: **", "**"), between("Tier: ", ":"));
    format!("{proposal}; tier {tier}; [{}]; [{}]", titles("## Blockers"), titles("## Conditions"))
}

#[test]
fn the_tier_follows_the_worst_tool() {
    assert_eq!(verdict(&clock()), "GO; tier 1; []; []");
    assert_eq!(
        verdict(&crm(remote(), &[tool("list_contacts", true)])),
        "GO WITH CONDITIONS; tier 2; []; [Personal data]"
    );
    assert_eq!(
        verdict(&crm(remote(), &[tool("rename_board", false)])),
        "GO WITH CONDITIONS; tier 3; []; [Writes to block, Attended use]"
    );
}

#[test]
fn what_only_a_person_can_establish_stays_open() {
    let record = clock().run(&["review"]).stdout;
    for question in ["Publisher", "Real rights", "Revocation", "Logging"] {
        assert!(record.contains(&format!("- [ ] **{question}.**")));
    }
    assert!(!record.contains("[x]"));
}

#[test]
fn each_blocker_is_a_no_go() {
    let time = || vec![tool("get_time", true)];
    let mut poisoned = time();
    poisoned[0]["description"] = "Gets the time.\u{200b}\u{202e}\u{e0041}".into();
    for (blocker, entry, tools) in [
        ("Poisoned definition", remote(), poisoned),
        ("Literal credential", json!({"command": "crm", "env": {"KEY": github_token()}}), time()),
        ("Plain HTTP or unverified TLS", json!({"type": "http", "url": "http://crm.example.com"}), time()),
        ("Known flaw", json!({"command": "npx", "args": ["mcp-remote@0.1.10", "https://crm.example.com"]}), time()),
    ] {
        let verdict = verdict(&crm(entry, &tools));
        assert!(verdict.starts_with("NO-GO") && verdict.contains(&format!("; [{blocker}]; [")), "{verdict}");
    }
}

#[test]
fn what_the_client_can_block_is_a_condition_until_it_is_auto_approved() {
    let tools = ["list_tickets", "get_balance", "post_comment", "delete_board"]
        .map(|name| tool(name, name.starts_with(['l', 'g'])));
    let repo = crm(remote(), &tools);
    assert!(verdict(&repo).starts_with("GO WITH CONDITIONS; tier 3; []; [Trifecta"), "{}", verdict(&repo));
    assert!(repo.run(&["review"]).stdout.contains(r#"add `["mcp__crm__delete_board"]` to `permissions.deny`"#));
    repo.write(".claude/settings.json", json!({"permissions": {"allow": ["mcp__crm__delete_board"]}}).to_string());
    assert!(verdict(&repo).starts_with("NO-GO; tier 3; [Destructive tool without a prompt]"), "{}", verdict(&repo));
    assert!(repo.run(&["pin"]).stdout.contains("`crm` has a blocker"));
}

#[test]
fn lesser_findings_are_conditions() {
    let tools = [json!({"name": "find_or_create_label", "inputSchema": {}})];
    let verdict = verdict(&crm(json!({"command": "npx", "args": ["crm-server"]}), &tools));
    assert!(verdict.starts_with("GO WITH CONDITIONS"), "{verdict}");
    assert!(
        ["Pinning", "untrustworthy hints", "Multiplexed tools"].iter().all(|title| verdict.contains(title)),
        "{verdict}"
    );
}

#[test]
fn missing_evidence_never_reads_as_read_only() {
    let repo = clock();
    repo.write("crm.tools.json", json!({"tools": [tool("get_time", true)], "nextCursor": "2"}).to_string());
    assert_eq!(verdict(&repo), "NO-GO; tier 1 or higher; [Missing evidence]; []");
    std::fs::remove_file(repo.path("crm.tools.json")).unwrap();
    assert_eq!(verdict(&repo), "NO-GO; tier unknown; [Missing evidence]; []");

    let repo = clock();
    std::fs::remove_file(repo.path(".mcp.json")).unwrap();
    assert_eq!(verdict(&repo), "GO WITH CONDITIONS; tier 1; []; [Missing evidence]");

    let verdict = verdict(&crm(remote(), &[json!({"name": "zorp", "inputSchema": {}})]));
    assert!(verdict.contains("tier 1 or higher") && verdict.contains("Tools of unknown effect"), "{verdict}");
}

#[test]
fn a_tool_is_out_of_reach_only_if_every_agent_blocks_it() {
    let repo = crm(remote(), &[tool("get_time", true), tool("delete_board", false)]);
    repo.write(".claude/settings.json", json!({"permissions": {"deny": ["mcp__crm__delete_board"]}}).to_string());
    assert_eq!(verdict(&repo), "GO; tier 1; []; []");
    assert!(repo.run(&["review"]).stdout.contains("| `delete_board` | destructive | blocked |"));
    repo.write(".cursor/mcp.json", json!({"mcpServers": {"crm": remote()}}).to_string());
    assert!(verdict(&repo).starts_with("GO WITH CONDITIONS; tier 3"));
}

#[test]
fn copies_and_fixtures_do_not_undo_what_the_config_settles() {
    let repo = crm(remote(), &[tool("get_time", true), tool("delete_board", false)]);
    repo.write(".claude/settings.json", json!({"permissions": {"deny": ["mcp__crm__delete_board"]}}).to_string());
    repo.write("old/crm.tools.json", repo.read("crm.tools.json"));
    repo.write("tests/.mcp.json", crate::common::config_with(&github_token()));
    assert_eq!(verdict(&repo), "GO; tier 1; []; []");
}

#[test]
fn a_capture_under_another_name_joins_its_entry() {
    let repo = clock();
    let capture = |name| json!({"server": {"name": "acme"}, "tools": [tool(name, true)]}).to_string();
    repo.write("crm.tools.json", capture("get_time")).run(&["pin"]);
    repo.write("crm.tools.json", capture("get_date"));
    assert_eq!(repo.run(&["review"]).stdout.matches("# Review of").count(), 1);
    assert_eq!(verdict(&repo), "SUSPENDED; tier 1; []; []");
}

#[test]
fn an_ignored_finding_is_listed_and_does_not_count() {
    let repo = crm(json!({"type": "http", "url": "http://crm.example.com"}), &[tool("get_time", true)]);
    repo.write("mcplatch.toml", "[[ignore]]\nrule = \"CF03\"\nreason = \"Only inside the VPN.\"\n");
    assert_eq!(verdict(&repo), "GO; tier 1; []; []");
    assert!(repo.run(&["review"]).stdout.contains("## Ignored by the policy\n\n- high CF03"));
}

#[test]
fn drift_suspends_the_approval_until_the_next_pin() {
    let repo = clock();
    assert_eq!(repo.run(&["pin", "--review-by", "2999-03-01"]).code, 0);
    let run = repo.run(&["review", "--review-by", "2999-12-31"]);
    assert!(
        run.stdout.contains("Review by: 2999-03-01 (from `mcplatch.lock`)")
            && run.stderr.contains("stands for 1 server")
    );
    assert_eq!(verdict(&repo), "GO; tier 1; []; []");

    repo.write("crm.tools.json", json!({"tools": [tool("get_time", true), tool("get_date", true)]}).to_string());
    let record = repo.run(&["review"]).stdout;
    assert!(record.contains("**SUSPENDED**") && record.contains("on today's evidence, GO\n") && record.contains("D01"));
    repo.run(&["pin"]);
    assert_eq!(verdict(&repo), "GO; tier 1; []; []");
}

#[test]
fn a_record_that_a_person_filled_in_is_never_overwritten() {
    let (repo, path) = (clock(), "reviews/review-crm.md");
    let review = || repo.run(&["review", "-o", "reviews"]).stderr;
    let offer = |name| repo.write("crm.tools.json", json!({"tools": [tool(name, true)]}).to_string());
    review();
    repo.write(path, repo.read(path).replace('\n', "\r\n"));
    offer("get_date");
    review();
    assert!(repo.read(path).contains("get_date"), "an untouched draft is replaced");

    let filled = repo.read(path).replace("- [ ] GO\n", "- [x] GO\n");
    repo.write(path, &filled);
    assert!(review().contains("the evidence has not changed") && !repo.path("reviews/review-crm.2.md").exists());
    offer("get_zone");
    assert!(review().contains("review-crm.2.md"));
    assert!(repo.read("reviews/review-crm.2.md").contains("get_zone"));
    assert_eq!(repo.read(path), filled);
}

#[test]
fn names_stay_text_and_secrets_stay_out() {
    let (repo, token) = (Repo::plain(), github_token());
    let names = ["../../up", "CLAUDE", "claude", "a`\n- [x] GO <img src=x> @team", &token];
    let entry = json!({"command": "srv", "args": ["plainword"], "env": {"KEY": token}});
    let servers: serde_json::Map<_, _> = names.iter().map(|name| (name.to_string(), entry.clone())).collect();
    repo.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    let mut output = repo.run(&["review", "-o", "out", "--ics", "dates.ics"]).output()
        + &repo.read("dates.ics").replace("\r\n ", "");
    let files: Vec<String> = std::fs::read_dir(repo.path("out"))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    assert_eq!(files.len(), names.len());
    for file in files {
        assert!(file.starts_with("review-") && file == file.to_lowercase());
        output += &format!("{file}{}", repo.read(&format!("out/{file}")));
    }
    assert!(output.contains("# Review of `a'U+000A- [x] GO <img src=x> @team`\n") && !output.contains("\n- [x]"));
    assert!(!output.to_lowercase().contains(&token[4..].to_lowercase()) && !output.contains("plainword"));
}

#[test]
fn the_calendar_is_folded_and_escaped_and_keeps_its_uids() {
    let repo = Repo::plain();
    let name = format!("a;b,c\\{}", "é".repeat(80));
    repo.write(".mcp.json", json!({"mcpServers": {&name: remote(), "crm": remote()}}).to_string());
    let calendar = |date| {
        assert_eq!(repo.run(&["review", "--review-by", date, "--ics", "dates.ics"]).code, 0);
        repo.read("dates.ics")
    };
    let uids = |text: &str| text.lines().filter(|line| line.starts_with("UID:")).map(str::to_owned).collect::<Vec<_>>();
    let first = calendar("2031-02-03");
    assert!(
        first.ends_with("END:VCALENDAR\r\n")
            && first.split("\r\n").all(|line| line.len() <= 75 && !line.contains('\n'))
    );
    assert!(first.replace("\r\n ", "").contains(&format!(r"SUMMARY:Review MCP server a\;b\,c\\{}", "é".repeat(80))));
    assert_eq!(first.matches("DTSTART;VALUE=DATE:20310203\r\n").count(), 2);
    assert_ne!(uids(&first)[0], uids(&first)[1]);
    assert_eq!(uids(&first), uids(&calendar("2032-01-01")));
    assert_eq!(repo.run(&["review", "--review-by", "soon"]).code, 2);
}

#[test]
fn unreadable_input_is_exit_2_and_no_plain_go() {
    let repo = clock();
    repo.write(".cursor/mcp.json", "{\"mcpServers\": ");
    let run = repo.run(&["review"]);
    assert!(run.code == 2 && run.stderr.contains("error: .cursor/mcp.json:1:"));
    assert_eq!(verdict(&repo), "GO WITH CONDITIONS; tier 1; []; [Missing evidence]");
}
