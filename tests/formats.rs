//! What users have stored keeps its meaning. The files in `fixtures/formats` are never rewritten: a new version of a
//! format gets a folder of its own.

use crate::common::{Repo, random};

fn stored_in_version_1() -> Repo {
    let repo = Repo::new();
    repo.write(".mcp.json", include_str!("../fixtures/formats/1/config.txt").replace('§', &random(24)))
        .write("desk.tools.json", include_str!("../fixtures/formats/1/capture.json"))
        .write("mcplatch.lock", include_str!("../fixtures/formats/1/lock.json"))
        .write("mcplatch.toml", include_str!("../fixtures/formats/1/policy.txt"))
        .write("cases.json", include_str!("../fixtures/formats/1/cases.json"));
    repo
}

#[test]
fn a_lock_and_a_policy_still_approve_and_ignore_what_they_did() {
    let run = stored_in_version_1().scan(&["--min-severity", "info"]);
    let findings = run.findings();
    assert!(run.code == 0 && !findings.iter().any(|finding| finding.starts_with(['D', 'P'])), "{}", run.output());
    for kept in ["S01 info new", "CF03 high ignored", "CF04 medium new"] {
        assert!(findings.iter().any(|finding| finding.starts_with(kept)), "{kept}: {findings:?}");
    }
    assert_eq!(run.json()["tools"].as_array().unwrap().len(), 2);
}

#[test]
fn a_lock_still_tells_a_change() {
    let repo = stored_in_version_1();
    repo.write(".mcp.json", repo.read(".mcp.json").replace("eu-west-1", "us-east-1"))
        .write("desk.tools.json", repo.read("desk.tools.json").replace("Sends an", "Sends any"));
    let findings = repo.scan(&[]).findings();
    assert!(
        ["D06 high new .mcp.json", "D03 high new desk.tools.json"]
            .iter()
            .all(|drift| findings.contains(&(*drift).into()))
    );
}

#[test]
fn replay_cases_still_open() {
    let run = stored_in_version_1().run(&["replay", "run", "cases.json"]);
    assert!(run.code == 0 && run.stdout.contains("3-sign_in"), "{}", run.output());
}
