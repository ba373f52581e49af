//! `scan --staged` as the pre-commit framework runs it.

use crate::common::{BINARY, Repo, Run, config_with, github_token};

#[test]
fn a_run_outside_a_commit_checks_the_range_or_all_files() {
    let repo = Repo::new();
    let start = repo.commit();
    let leak = repo.write(".mcp.json", config_with(&github_token())).commit();
    repo.write("README.md", "more").commit();
    let hook = |variables: &[(&str, &str)]| {
        Run::of(repo.command(BINARY).args(["scan", "--staged"]).env("PRE_COMMIT", "1").envs(variables.to_vec())).code
    };
    let range = |from: &str, to: &str| hook(&[("PRE_COMMIT_FROM_REF", from), ("PRE_COMMIT_TO_REF", to)]);
    assert_eq!(
        [range(&start, "main"), range(&leak, "HEAD"), range(&start, &leak), range("gone", "HEAD")],
        [1, 0, 2, 2]
    );
    assert_eq!([hook(&[]), hook(&[("GIT_INDEX_FILE", ".git/index")])], [1, 0]);
    repo.write("README.md", "staged").git(&["add", "-A"]);
    assert_eq!(hook(&[]), 0);
}
