//! The action's steps, from a shallow checkout to the verdict.
#![cfg(unix)]

use serde_json::json;

use crate::common::{Repo, config_with, github_token};
use crate::runner::{Job, file_url};

mod install;
mod token;

const PLAIN_HTTP: &str = r#"{"mcpServers": {"wiki": {"url": "http://wiki.example.com/mcp"}}}"#;

/// A repository that already has a critical finding on `main`, with `topic` checked out.
fn origin() -> Repo {
    let origin = Repo::new();
    origin.write("README.md", "start").commit();
    origin.write(".mcp.json", config_with(&github_token())).commit();
    origin.git(&["checkout", "-q", "-b", "topic"]);
    origin
}

/// Makes GitHub's test merge of `topic`, and a job that has checked it out.
fn pull_request(origin: &Repo) -> Job {
    let [base, head] = ["main", "topic"].map(|branch| origin.git(&["rev-parse", branch]));
    origin.git(&["checkout", "-q", "--detach", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "-m", "merge", "topic"]);
    origin.git(&["update-ref", "refs/pull/1/merge", "HEAD"]);
    let event = json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}});
    Job::new(origin, "pull_request", "refs/pull/1/merge", event)
}

fn push(origin: &Repo, branch: &str, before: &str) -> Job {
    Job::new(origin, "push", &format!("refs/heads/{branch}"), json!({"before": before}))
}

fn schedule(origin: &Repo) -> Job {
    Job::new(origin, "schedule", "refs/heads/main", json!({}))
}

fn empty_commits(origin: &Repo, count: usize) {
    (0..count).for_each(|_| drop(origin.git(&["commit", "-q", "--allow-empty", "-m", "more"])));
}

#[test]
fn a_clean_pull_request_passes_beside_old_findings() {
    let origin = origin();
    origin.write("README.md", "more").commit();
    let job = pull_request(&origin);
    let run = job.run(&[]).expect(0, "Only what is new since");
    assert!(!run.log.contains("::error"), "{}", run.log);
    assert!(run.sarif().contains("CF01/critical"));
    let root = job.workspace.root().canonicalize().unwrap();
    let sarif = &run.outputs["sarif-file"];
    let expected = json!({"sarif_file": sarif, "checkout_path": root, "category": "mcplatch", "token": "job-token"});
    assert_eq!(run.upload, Some(expected));
    assert_eq!(job.workspace.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_pull_request_that_adds_a_secret_fails_after_every_report_is_written() {
    let (origin, secret) = (origin(), github_token());
    origin.write(".cursor/mcp.json", config_with(&secret)).commit();
    let job = pull_request(&origin);
    let run = job.run(&[]).expect(1, "::error file=.cursor/mcp.json,line=6,");
    assert_eq!(run.log.matches("::error").count(), 1, "{}", run.log);
    assert_eq!(["findings", "critical", "high", "tools"].map(|name| &run.outputs[name]), ["2", "2", "0", "0"]);
    assert!(run.upload.is_some());
    for report in [&run.log, &run.summary, &run.sarif()] {
        assert!(report.contains(".cursor/mcp.json") && !report.contains(&secret[4..]), "{report}");
    }
}

#[test]
fn a_secret_that_a_long_pull_request_added_and_removed_is_seen() {
    let origin = origin();
    origin.write(".cursor/mcp.json", config_with(&github_token()));
    let leak = origin.commit();
    origin.git(&["rm", "-q", ".cursor/mcp.json"]);
    empty_commits(&origin, 25);
    pull_request(&origin).run(&[]).expect(1, "::error file=.cursor/mcp.json").expect(1, &leak[..7]);
}

#[test]
fn what_the_target_branch_did_meanwhile_is_not_blamed_on_the_pull_request() {
    let origin = origin();
    origin.write("README.md", "more").commit();
    origin.git(&["checkout", "-q", "main"]);
    origin.write(".mcp.json", PLAIN_HTTP).commit();
    empty_commits(&origin, 25);
    let job = pull_request(&origin);
    let stale = json!({"pull_request": {
        "base": {"sha": origin.git(&["rev-parse", "topic^"])}, "head": {"sha": origin.git(&["rev-parse", "topic"])}}});
    job.machine.write("event.json", stale.to_string());
    job.run(&[("fail-on", "low")]).expect(0, &origin.git(&["rev-parse", "main"]));
}

#[test]
fn a_checkout_of_the_pull_requests_own_head_is_compared_with_the_merge_base() {
    let origin = origin();
    let head = origin.write("README.md", "more").commit();
    origin.git(&["checkout", "-q", "main"]);
    let base = origin.write(".mcp.json", "{}").commit();
    let event = json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}});
    Job::new(&origin, "pull_request", "refs/heads/topic", event.clone()).run(&[]).expect(0, "Only what is new");
    // The branch has moved on since the event.
    origin.git(&["checkout", "-q", "topic"]);
    empty_commits(&origin, 3);
    let run = Job::new(&origin, "pull_request_target", "refs/heads/topic", event).run(&[]);
    assert!(run.expect(0, "filed under the default branch").upload.is_none());
}

#[test]
fn a_checkout_without_the_pull_request_is_refused_whatever_the_base() {
    let origin = origin();
    let (base, head) = (origin.git(&["rev-parse", "main"]), origin.write(".cursor/mcp.json", PLAIN_HTTP).commit());
    let event = json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}});
    for name in ["pull_request_target", "pull_request", "merge_group"] {
        let mut job = Job::new(&origin, name, "refs/heads/main", event.clone());
        job.env.insert("GITHUB_SHA", if name == "pull_request_target" { base.clone() } else { head.clone() });
        for diff_base in ["auto", "none", "main"] {
            job.run(&[("diff-base", diff_base)]).expect(2, "does not hold the pull");
        }
        job.env.insert("GITHUB_REPOSITORY", "owner/other".to_owned());
        job.run(&[("diff-base", "none")]).expect(1, "every finding counts");
    }
}

#[test]
fn findings_of_another_commit_are_not_filed_under_the_events_branch() {
    let mut job = schedule(&origin());
    assert_eq!(job.run(&[("token", "personal")]).upload.unwrap()["token"], "job-token");
    job.workspace.write(".cursor/mcp.json", PLAIN_HTTP).commit();
    job.env.insert("GITHUB_EVENT_NAME", "workflow_run".to_owned());
    assert!(job.run(&[]).expect(1, "not the event's commit").upload.is_none());
}

#[test]
fn another_users_checkout_is_read_by_a_git_that_disregards_the_command_line() {
    use std::os::unix::fs::PermissionsExt;
    let origin = origin();
    origin.commit();
    let job = pull_request(&origin);
    let old_git = "#!/bin/sh\n[ \"$2\" = 'safe.directory=*' ] && shift 2\n\
        PATH=${PATH#*:} GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec git \"$@\"\n";
    std::fs::set_permissions(job.machine.write("bin/git", old_git).path("bin/git"), PermissionsExt::from_mode(0o755))
        .unwrap();
    job.run(&[]).expect(0, "Only what is new");
}

#[test]
fn a_pull_request_cannot_loosen_its_own_gate() {
    let origin = origin();
    origin.write("mcplatch.toml", "fail-on = \"never\"").write(".cursor/mcp.json", PLAIN_HTTP).commit();
    let job = pull_request(&origin);
    job.run(&[]).expect(1, "loosens the policy");
    job.run(&[("fail-on", "critical")]).expect(0, "::warning file=.cursor/mcp.json");
}

#[test]
fn a_base_that_cannot_be_fetched_stops_the_gate() {
    let origin = origin();
    origin.commit();
    let job = pull_request(&origin);
    drop(origin);
    assert!(job.run(&[]).expect(2, "fetch-depth: 0").upload.is_none());
}

#[test]
fn a_partial_clone_gets_the_files_of_its_base() {
    let origin = origin();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.write(".mcp.json", config_with(&github_token())).commit();
    origin.write(".mcp.json", "{}").commit();
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let mut job = push(&origin, "topic", "");
        job.workspace = Repo::plain();
        job.workspace.git(&["clone", "-q", "--depth=1", filter, "--branch=topic", &file_url(origin.root()), "."]);
        job.run(&[]).expect(1, "::error file=.mcp.json");
    }
}

#[test]
fn a_merge_queue_is_gated_and_uploads_nothing() {
    let origin = origin();
    let queue = "refs/heads/gh-readonly-queue/main/pr-1";
    origin.git(&["update-ref", queue, &origin.write(".cursor/mcp.json", PLAIN_HTTP).commit()]);
    let event = json!({"merge_group": {"base_sha": origin.git(&["rev-parse", "main"])}});
    let run = Job::new(&origin, "merge_group", queue, event).run(&[]).expect(1, "::error file=.cursor/mcp.json");
    assert!(run.upload.is_none() && !run.log.contains("file=.mcp.json"));
}

#[test]
fn a_push_to_the_default_branch_is_compared_with_the_commit_before_it() {
    let origin = origin();
    origin.git(&["checkout", "-q", "main"]);
    let before = origin.git(&["rev-parse", "main"]);
    empty_commits(&origin, 3);
    push(&origin, "main", &before).run(&[]).expect(0, &before);
    for gone in ["0".repeat(40), "1".repeat(40)] {
        push(&origin, "main", &gone).run(&[]).expect(1, "every finding counts");
    }
}

#[test]
fn a_second_push_to_a_working_branch_does_not_excuse_the_first() {
    let origin = origin();
    origin.commit();
    push(&origin, "topic", &"0".repeat(40)).run(&[]).expect(0, "Only what is new");
    let first = origin.write(".cursor/mcp.json", PLAIN_HTTP).commit();
    origin.commit();
    let mut job = push(&origin, "topic", &first);
    job.run(&[]).expect(1, "::error file=.cursor/mcp.json");
    job.env.insert("GITHUB_REF_PROTECTED", "true".to_owned());
    job.run(&[]).expect(0, &first);
}

#[test]
fn a_branch_with_a_history_of_its_own_counts_every_finding() {
    let origin = origin();
    origin.git(&["checkout", "-q", "--orphan", "pages"]);
    origin.write("index.html", "").commit();
    push(&origin, "pages", &"0".repeat(40)).run(&[]).expect(1, "every finding counts");
}

#[test]
fn a_scheduled_run_counts_every_finding() {
    schedule(&origin()).run(&[]).expect(1, "::error file=.mcp.json");
}

#[test]
fn diff_base_takes_none_or_any_kind_of_ref() {
    let origin = origin();
    origin.git(&["tag", "-a", "-m", "one", "v1"]);
    let base = origin.git(&["rev-parse", "main"]);
    empty_commits(&origin, 2);
    let run = |diff_base| push(&origin, "topic", "").run(&[("diff-base", diff_base)]);
    for name in ["main", "origin/main", "v1", "HEAD~2", &base] {
        run(name).expect(0, &base);
    }
    run("none").expect(1, "every finding counts");
    run("missing").expect(2, "cannot fetch the base");
    run("--depth=1").expect(2, "diff-base must be");
}

#[test]
fn a_refused_upload_changes_no_verdict() {
    let mut job = schedule(&origin());
    job.accepts_upload = false;
    job.run(&[("fail-on", "never")]).expect(0, "::notice title=mcplatch::the upload");
    job.run(&[]).expect(1, "::notice title=mcplatch::the upload");
    assert!(job.run(&[("upload-sarif", "false")]).expect(1, "::error file").upload.is_none());
}

#[test]
fn inputs_reach_the_scan_as_they_are_written() {
    let origin = origin();
    origin.git(&["checkout", "-q", "main"]);
    let server = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('x')\n@mcp.tool()\ndef ping():\n    return 1\n";
    origin.write("my app/.mcp.json", PLAIN_HTTP).write("-x/server.py", server);
    origin.write("org policy.toml", "fail-on = \"critical\"").commit();
    let job = schedule(&origin);
    let path = ("path", " my app \r\n\n-x\n");
    assert_eq!(job.run(&[path]).expect(1, "file=my app/.mcp.json").outputs["critical"], "0");
    let run = job.run(&[path, ("config", "org policy.toml"), ("source", "true")]).expect(0, "::warning file=my app");
    assert_eq!(run.outputs["tools"], "1");
}

#[test]
fn a_checkout_in_a_subfolder_is_found_from_the_path() {
    let origin = origin();
    origin.commit();
    let mut job = pull_request(&origin);
    let checkout = std::mem::replace(&mut job.workspace, Repo::plain());
    std::fs::rename(checkout.root(), job.workspace.path("app")).unwrap();
    let run = job.run(&[("path", "app")]).expect(0, "Only what is new");
    assert!(run.upload.unwrap()["checkout_path"].as_str().unwrap().ends_with("/app"));
}

#[test]
fn wrong_inputs_and_unread_files_never_pass() {
    let mut job = schedule(&origin());
    job.run(&[("fail-on", "sometimes")]).expect(2, "could not be completed");
    job.run(&[("source", "maybe")]).expect(2, "source must be true or false");
    job.run(&[("path", "missing")]).expect(2, "could not be completed");
    job.workspace.write(".mcp.json", "{\"mcpServers\": {");
    assert!(job.run(&[("fail-on", "never")]).expect(2, "::error file=.mcp.json").upload.is_none());
    job.workspace.write(".cursor/mcp.json", PLAIN_HTTP);
    let run = job.run(&[]).expect(2, "::error file=.mcp.json");
    assert!(run.upload.is_some() && run.sarif().contains("\"executionSuccessful\": true"));
    job.workspace = Repo::plain();
    job.run(&[]).expect(2, "run actions/checkout first");
}
