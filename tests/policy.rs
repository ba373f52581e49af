//! `mcplatch.toml`, and that neither a change nor a repository can switch off the gate above it.

use crate::common::{Repo, config_with, github_token, random};

const LAB: &str = r#"{"lab": {"url": "http://lab.example.com"}, "notes": {"command": "npx notes"}, "wiki": {"command": "npx wiki@1.0.0"}}"#;

fn ignore(rule: &str, more: &str) -> String {
    format!("[[ignore]]\nrule = '{rule}'\nreason = 'Only in the lab.'\n{more}\n")
}

fn on_branch(policy: &str, config: &str) -> Repo {
    let repo = Repo::new();
    repo.write("mcplatch.toml", policy).write(".mcp.json", config).commit();
    repo.git(&["switch", "-qc", "change"]);
    repo
}

#[test]
fn the_policy_sets_severities_and_flags_win_over_it() {
    let repo = Repo::plain();
    repo.write(
        ".github/mcplatch.toml",
        "fail-on = 'critical'\nexclude = ['vendor/**']\n[rules]\nunpinned-package = 'high'\nCF03 = 'off'",
    );
    repo.write(".mcp.json", LAB).write("vendor/.mcp.json", LAB);
    assert_eq!(repo.scan(&[]).findings(), ["CF04 high new .mcp.json"]);
    assert_eq!((repo.run(&[]).code, repo.run(&["--fail-on", "high"]).code, repo.run(&["--no-config"]).code), (0, 1, 1));
    assert_eq!(repo.scan(&["vendor"]).findings(), ["CF04 high new vendor/.mcp.json"]);
}

#[test]
fn an_ignored_finding_passes_and_stays_out_of_sarif_until_the_ignore_expires() {
    let repo = Repo::plain();
    repo.write(".mcp.json", LAB).write("mcplatch.toml", ignore("CF03", "server = 'lab'\nexpires = 2999-01-01"));
    let run = repo.scan(&["--sarif", "out.sarif"]);
    assert_eq!((run.code, run.findings().pop().unwrap().as_str()), (0, "CF03 high ignored .mcp.json"));
    assert!(!repo.read("out.sarif").contains("lab.example.com"));
    for stale in ["server = 'lab'\nexpires = 2020-01-01", "path = 'other/**'"] {
        let run = repo.write("mcplatch.toml", ignore("CF03", stale)).scan(&[]);
        assert!(run.code == 1 && run.findings().contains(&"P01 low new mcplatch.toml".to_owned()), "{stale}");
    }
}

#[test]
fn every_mistake_is_shown_with_its_line() {
    let repo = Repo::plain();
    let run = repo
        .write("mcplatch.toml", "fail_on = 'high'\n[rules]\ninline-secrets = 'off'\n[[ignore]]\nrule = 'CF03'")
        .run(&[]);
    assert_eq!(run.code, 2);
    for expected in [
        "toml:1:1: unknown key `fail_on`; did you mean `fail-on`?",
        "toml:3:1: unknown rule",
        "toml:4:1: an ignore needs a `reason`",
    ] {
        assert!(run.stdout.contains(expected), "{}", run.stdout);
    }
}

#[test]
fn a_change_cannot_loosen_its_own_gate_and_the_summary_says_that_it_tries() {
    let repo = on_branch("", "{}");
    repo.write("mcplatch.toml", "fail-on = 'never'\nexclude = ['**']\n[rules]\nCF03 = 'off'")
        .write(".mcp.json", LAB)
        .commit();
    let run = repo.run(&["--diff-base", "main", "--format", "markdown"]);
    assert_eq!(run.code, 1);
    assert!(
        ["from high to never", "is excluded", "(insecure-transport) is off"]
            .iter()
            .all(|change| run.stdout.contains(change))
    );
    assert_eq!(repo.run(&["--policy-from", "main"]).code, 1);
}

#[test]
fn an_added_ignore_applies_and_is_named_but_covers_nothing_critical() {
    let repo = on_branch("", "{}");
    repo.write("mcplatch.toml", ignore("CF01", "")).write(".mcp.json", config_with(&random(24)));
    assert_eq!(repo.run(&["--diff-base", "main"]).code, 1);
    repo.write("mcplatch.toml", ignore("CF01", "path = '.mcp.json'\nserver = 'crm'"));
    let run = repo.run(&["--diff-base", "main", "--format", "markdown"]);
    assert!(
        run.code == 0 && run.stdout.contains("adds an ignore of CF01") && run.stdout.contains("Only in the lab."),
        "{}",
        run.stdout
    );
    assert_eq!(repo.run(&["--diff-base", "main", "--policy-from", "main"]).code, 1);
    assert_eq!(repo.write(".mcp.json", config_with(&github_token())).run(&["--diff-base", "main"]).code, 1);
}

#[test]
fn no_ignore_covers_a_secret_that_the_change_replaced() {
    let repo = on_branch(&ignore("CF01", "server = 'crm'"), &config_with(&random(24)));
    assert_eq!(repo.run(&["--diff-base", "main"]).code, 0);
    assert_eq!(repo.write(".mcp.json", config_with(&random(24))).run(&["--diff-base", "main"]).code, 1);
}

#[test]
fn a_broken_policy_in_the_base_does_not_block_its_repair() {
    assert_eq!(on_branch("fail-on = ", "{}").write("mcplatch.toml", "").run(&["--diff-base", "main"]).code, 0);
}

#[test]
fn a_repository_can_tighten_an_organisations_policy_and_not_loosen_it() {
    let repo = Repo::plain();
    repo.write(".mcp.json", LAB).write("org.toml", "[servers]\nallow = ['npm:notes', 'lab.example.com']");
    repo.write(
        "mcplatch.toml",
        "fail-on = 'never'\nexclude = ['*']\n[rules]\nCF03 = 'low'\nCF04 = 'medium'\n[servers]\nallow = ['*']",
    );
    let run = repo.scan(&["--config", "org.toml"]);
    assert_eq!(run.findings(), ["CF03 high new .mcp.json", "CF14 high new .mcp.json", "CF04 medium new .mcp.json"]);
    assert_eq!((run.code, run.json()["warnings"].as_array().unwrap().len()), (1, 3));
}

#[cfg(unix)]
#[test]
fn a_linked_policy_applies_in_every_mode_and_one_that_leads_nowhere_is_an_error() {
    let repo = Repo::new();
    repo.write("shared/policy.toml", "fail-on = 'critical'");
    std::os::unix::fs::symlink("shared/policy.toml", repo.path("mcplatch.toml")).unwrap();
    repo.commit();
    repo.write(".mcp.json", config_with(&random(24))).git(&["add", "."]);
    let codes = || [&[][..], &["--staged"], &["--diff-base", "main"]].map(|mode| repo.scan(mode).code);
    assert_eq!(codes(), [0; 3]);
    repo.git(&["rm", "-q", "shared/policy.toml"]);
    assert_eq!(codes(), [2; 3]);
    assert_eq!(repo.scan(&[]).json()["errors"][0]["file"], "mcplatch.toml");
}

#[test]
fn a_second_policy_file_is_named_as_not_applied() {
    let repo = Repo::plain();
    let run = repo.write("mcplatch.toml", "").write(".github/mcplatch.toml", "fail-on = 'low'").scan(&[]);
    assert_eq!(run.json()["warnings"][0]["file"], ".github/mcplatch.toml");
}

#[test]
fn an_ignore_is_stale_only_to_a_scan_that_looks_for_what_it_covers() {
    let repo = Repo::new();
    repo.write("mcplatch.toml", ignore("CF01", "fingerprint = 'of-a-past-secret'") + &ignore("I01", "")).commit();
    let stale = [&[][..], &["--history"], &["--history", "--source"]].map(|mode| repo.scan(mode).findings().len());
    assert_eq!(stale, [0, 1, 2]);
}
