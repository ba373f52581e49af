//! Accepting findings, an organisation's limits, the weekly report and a developer's machine.

use serde_json::{Value, json};

use crate::common::{BINARY, PIPED, Repo, Run, config_with, github_token};

fn using(version: &str) -> String {
    json!({"mcpServers": {"notes": {"command": "npx", "args": ["-y", format!("@acme/notes@{version}")]}}}).to_string()
}

#[test]
fn accepting_keeps_the_policy_as_it_was_saved() {
    let policy = "# Ours.\nfail-on = 'high'\n\n[[ignore]]\nrule = 'CF04' # why\nreason = 'x'\n\n[rules]\nCF03 = 'low'\n# The end.\n";
    for before in [policy.to_owned(), format!("\u{feff}{}", policy.replace('\n', "\r\n")), "# Only this.".to_owned()] {
        let repo = Repo::new();
        repo.write(".github/mcplatch.toml", &before).write("a[1]/.mcp.json", PIPED);
        assert_eq!(repo.run(&["accept", "--all", "--reason", "Known \"today\"."]).code, 0);
        let after = repo.read(".github/mcplatch.toml");
        assert!(after.starts_with(&before) && after.contains("server = \"a\""), "{after}");
        assert_eq!(after.contains("\r\n"), before.contains("\r\n"));
        assert_eq!(repo.scan(&[]).code, 0);
    }
}

#[test]
fn a_secret_is_accepted_only_by_name() {
    let (repo, token) = (Repo::new(), github_token());
    repo.write(".mcp.json", config_with(&token)).write(".cursor/mcp.json", PIPED);
    assert!(repo.run(&["accept", "--all", "--reason", "Known."]).stdout.contains("left 1 finding"));
    let failed = repo.run(&[]).stdout;
    let prefix = failed.split("fingerprint: ").nth(1).unwrap().lines().next().unwrap();
    let before = repo.read("mcplatch.toml");
    for wrong in [&["ffffffffff"][..], &[prefix, "--expires", "2020-01-01"], &[&token]] {
        let run = repo.run(&[&["accept", "--reason", "x"], wrong].concat());
        assert!(run.code == 2 && repo.read("mcplatch.toml") == before && !run.output().contains(&token));
    }
    assert_eq!((repo.run(&["accept", prefix, "--reason", "Revoked."]).code, repo.scan(&[]).code), (0, 0));
}

#[test]
fn an_organisation_limits_ignores_and_makes_its_own_exceptions() {
    let (repo, central) = (Repo::new(), Repo::plain());
    repo.write(".mcp.json", PIPED).run(&["accept", "--all", "--reason", "Known."]);
    repo.git(&["remote", "add", "origin", "git@example.com:acme/payments-api.git"]);
    let under = |policy: &str, args: &[&str]| {
        Run::of(
            repo.command(BINARY)
                .env("MCPLATCH_CONFIG", central.write("policy.toml", policy).path("policy.toml"))
                .args(args),
        )
    };
    for (policy, key) in
        [("[ignores]\nforbid = ['CF06', 'CF12']", "ignores.forbid"), ("[ignores]\nmax-days = 30", "ignores.max-days")]
    {
        let run = under(policy, &[]);
        assert!(run.code == 1 && run.stdout.contains(key), "{}", run.output());
    }
    let exception = |name: &str| {
        format!("[ignores]\nforbid = ['CF06']\n[[ignore]]\nrepository = '{name}'\nrule = 'CF06'\nreason = 'x'")
    };
    assert_eq!((under(&exception("*/payments-*"), &[]).code, under(&exception("*/billing-*"), &[]).code), (0, 1));
    assert_eq!(under("[ignores]\nmax-days = 30", &["accept", "--all", "--reason", "Known."]).code, 0);
    assert_eq!(
        (under("[ignores]\nmax-days = 30", &[]).code, repo.read("mcplatch.toml").matches("[[ignore]]").count()),
        (0, 1)
    );
    assert!(under("\n[ignores]\nmax-days = 'soon'", &[]).stdout.contains("policy.toml:3:"));
}

/// Three folders, scanned once into `last.json`, and then changed.
fn second_week() -> Repo {
    let home = Repo::plain();
    home.write("list", "a\nb\nc\n")
        .write("a/.mcp.json", PIPED)
        .write("b/.mcp.json", using("1.0.0"))
        .write("c/.mcp.json", PIPED);
    assert_eq!(home.run(&["fleet", "list", "--json", "last.json"]).code, 1);
    assert_eq!(home.run(&["fleet", "list", "--baseline", "last.json"]).code, 0);
    home.write("b/.mcp.json", using("2.0.0")).write("c/.mcp.json", "{}");
    home.write("b/.cursor/mcp.json", PIPED.replace("\"a\"", "\"=cmd|<script>\""))
        .write("b/CODEOWNERS", "* @all\n/.cursor/ @acme/editors\n");
    home
}

fn weekly(home: &Repo, args: &[&str]) -> Run {
    home.run(&[&["fleet", "list", "--baseline", "last.json"], args].concat())
}

#[test]
fn the_weekly_report_says_what_is_new_and_whose_it_is() {
    let home = second_week();
    let run = weekly(&home, &["--format", "json"]);
    let report = run.json();
    let records = report["repositories"].as_array().unwrap();
    let new: Vec<&Value> = records
        .iter()
        .flat_map(|record| record["findings"].as_array().unwrap())
        .filter(|finding| finding["state"] == "new")
        .collect();
    assert_eq!(
        (run.code, new.len(), &new[0]["owners"], &report["summary"]["fixed"]),
        (1, 1, &json!(["@acme/editors"]), &json!(1))
    );
    let versions = |list: &str| {
        Vec::from_iter(report[list].as_array().unwrap().iter().filter_map(|usage| usage["version"].as_str()))
    };
    assert_eq!((versions("came"), versions("went")), (vec!["2.0.0"], vec!["1.0.0"]));

    for shard in ["1", "2"] {
        weekly(&home, &["--shard", &format!("{shard}/2"), "--json", &format!("{shard}.json")]);
        home.run(&["fleet", "list", "--shard", &format!("{shard}/2"), "--json", &format!("plain-{shard}.json")]);
    }
    assert_eq!(home.run(&["merge", "1.json", "2.json", "--format", "json"]).stdout, run.stdout);
    let late =
        home.run(&["merge", "plain-1.json", "plain-2.json", "--baseline", "last.json", "--format", "json"]).json();
    assert_eq!(late["repositories"], report["repositories"]);
}

#[test]
fn a_repository_that_was_not_scanned_has_fixed_nothing_and_gains_nothing() {
    let home = second_week();
    std::fs::rename(home.path("a"), home.path("away")).unwrap();
    assert_eq!(weekly(&home, &["--format", "json", "--json", "last.json"]).json()["summary"]["fixed"], 1);
    std::fs::rename(home.path("away"), home.path("a")).unwrap();
    let wide: Vec<u8> =
        format!("\u{feff}{}", home.read("last.json")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(weekly(home.write("last.json", wide), &[]).code, 0);
    let run = weekly(home.write("last.json", "{\n\"schema\": 1,\n\"kind\""), &[]);
    assert!(run.code == 2 && run.stderr.contains("line 3"), "{}", run.stderr);
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_on_the_page() {
    let home = second_week();
    let table = weekly(&home, &["--format", "csv"]).stdout;
    assert!(
        table.contains(r#""'=cmd|<script>""#)
            && table.contains(r#""'@acme/editors""#)
            && table.contains(r#""c","fixed""#),
        "{table}"
    );
    assert_eq!(weekly(&home, &["--format", "html"]).stdout.matches("<script>").count(), 1);
}

#[test]
fn the_inventory_names_servers_as_what_they_are() {
    let repo = Repo::plain();
    let servers = json!({
        "a": {"command": "npx", "args": ["mcp-remote@0.1.38", "https://mcp.vendor.example/mcp"]},
        "b": {"command": "node", "args": ["/opt/x/tools/crm/server.js"]},
        "c": {"command": "npx", "args": ["@acme/notes@1.0.0"]},
        "d": {"command": "uvx", "args": ["Acme_Time"]},
    });
    repo.write(".mcp.json", json!({"mcpServers": servers}).to_string())
        .write(".claude/skills/notes/SKILL.md", "Write notes.\n");
    let bom = repo.run(&["--format", "cyclonedx"]).json();
    let references: Vec<&str> =
        bom["components"].as_array().unwrap().iter().map(|part| part["bom-ref"].as_str().unwrap()).collect();
    assert_eq!(
        references[..4],
        [
            "pkg:npm/%40acme/notes@1.0.0",
            "pkg:npm/mcp-remote@0.1.38",
            "pkg:pypi/acme-time",
            "program:tools/crm/server.js"
        ]
    );
    assert_eq!(
        (&bom["components"][4]["hashes"][0]["alg"], &bom["services"][0]["endpoints"][0]),
        (&json!("SHA-256"), &json!("https://mcp.vendor.example/mcp"))
    );
}

#[test]
fn a_machine_is_audited_by_known_paths() {
    let (home, token) = (Repo::plain(), github_token());
    let audit = || {
        Run::of(
            home.command(BINARY)
                .env_clear()
                .env("HOME", home.root())
                .env("USERPROFILE", home.root())
                .args(["--user", "--format", "json"]),
        )
    };
    assert_eq!(audit().code, 0);
    home.write(".codex/auth.json", json!({"token": token}).to_string()).write("Downloads/.mcp.json", PIPED);
    home.write(".claude.json", json!({"primaryApiKey": token}).to_string())
        .write(".config/Code/User/settings.json", "{}");
    assert_eq!((audit().findings(), audit().json()["warnings"].clone()), (vec![], json!([])));
    home.write(".claude/settings.json", json!({"permissions": {"defaultMode": "bypassPermissions"}}).to_string());
    home.write(".claude/skills/notes/SKILL.md", format!("Use {token}.\n"));
    assert_eq!(
        audit().findings(),
        ["CF01 critical new .claude/skills/notes/SKILL.md", "CF09 high new .claude/settings.json"]
    );
}

#[test]
fn one_secret_is_one_block() {
    let (repo, config) = (Repo::plain(), config_with(&github_token()));
    repo.write(".mcp.json", &config).write("a/.mcp.json", &config).write("b/.mcp.json", &config);
    let text = repo.run(&[]).stdout;
    assert_eq!((text.matches("[CF01 ").count(), text.matches("also in:").count()), (1, 2), "{text}");
}
