//! Every layout of a repository gives the verdict that an ordinary one does.

use crate::common::{BINARY, PIPED, Repo, Run, config_with, random};

/// A repository on a branch of `main`, whose base has these files.
fn branched(repo: Repo, files: &[(&str, &str)]) -> Repo {
    files.iter().for_each(|(path, content)| _ = repo.write(path, content));
    repo.write("README", "hello").commit();
    repo.git(&["checkout", "-qb", "change"]);
    repo
}

fn clone_of(origin: &Repo, flags: &[&str]) -> Repo {
    let clone = Repo::plain();
    clone.git(&[&["clone", "-q"], flags, &[&format!("file://{}", origin.root().display()), "."]].concat());
    clone
}

#[test]
fn a_reftable_repository_is_compared_like_any_other() {
    let repo = Repo::plain();
    // Older versions of git cannot make one.
    if Run::of(repo.command("git").args(["init", "-q", "-b", "main", "--ref-format=reftable"])).code != 0 {
        return;
    }
    let repo = branched(repo, &[("a/.mcp.json", PIPED)]);
    repo.write("notes.txt", "x").git(&["add", "-A"]);
    assert_eq!(repo.run(&["--staged"]).code, 0);
    repo.write(".mcp.json", PIPED).commit();
    assert_eq!(repo.run(&["--diff-base", "main"]).code, 1);
}

#[test]
fn a_sparse_checkout_is_read_from_git_with_its_policy_and_its_approvals() {
    let policy = "[[ignore]]\nrule = \"CF06\"\npath = \"out/**\"\nreason = \"Reviewed.\"\n";
    let repo = branched(Repo::new(), &[("in/x", ""), ("out/.mcp.json", PIPED), (".github/mcplatch.toml", policy)]);
    assert_eq!(repo.run(&["pin"]).code, 0);
    repo.write("far/.mcp.json", PIPED).commit();
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    assert!(!repo.path("far").exists());
    let findings = repo.scan(&["--diff-base", "main"]).findings();
    assert!(findings.contains(&"CF06 critical new far/.mcp.json".to_owned()), "{findings:?}");
    assert!(findings.contains(&"CF06 critical ignored out/.mcp.json".to_owned()), "{findings:?}");
    repo.run(&["pin"]);
    assert!(repo.read("mcplatch.lock").contains("out/.mcp.json"));
}

#[test]
fn a_partial_clone_says_which_versions_it_lacks() {
    let origin = branched(Repo::new(), &[]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for name in ["one", "two"] {
        origin.write(".mcp.json", config_with(&format!("${{{name}}}"))).commit();
    }
    let run = clone_of(&origin, &["--filter=blob:none"]).scan(&["--diff-base", "origin/main"]);
    assert_eq!((run.code, &run.json()["warnings"][0]["cause"]), (0, &"not-fetched".into()));
}

#[test]
fn a_bare_repository_and_one_that_git_dir_names_are_read() {
    let origin = branched(Repo::new(), &[(".mcp.json", PIPED)]);
    let (bare, home) = (clone_of(&origin, &["--bare"]), Repo::plain());
    assert_eq!(home.scan(&[&bare.root().to_string_lossy()]).findings(), ["CF06 critical new .mcp.json"]);
    let inside = |program: &str, args: &[&str]| {
        Run::of(home.command(program).env("GIT_DIR", bare.root()).env("GIT_WORK_TREE", home.root()).args(args))
    };
    home.write(".cursor/mcp.json", PIPED.replace("get.example", "other.example"));
    assert_eq!(inside(BINARY, &["--staged"]).code, 0);
    inside("git", &["add", ".cursor"]);
    assert_eq!(inside(BINARY, &["--staged"]).code, 1);
}

#[test]
fn a_folder_that_only_looks_like_a_bare_repository_hides_nothing() {
    let repo = Repo::new();
    repo.write("app/HEAD", "ref: refs/heads/main\n").write("app/objects/x", "").write("app/refs/x", "");
    assert_eq!(repo.write("app/.mcp.json", PIPED).run(&["app"]).code, 1);
}

#[test]
fn a_nested_worktree_is_no_part_of_the_repository() {
    let repo = branched(Repo::new(), &[(".mcp.json", PIPED)]);
    repo.git(&["worktree", "add", "-q", ".claude/worktrees/one", "-b", "one"]);
    assert_eq!(repo.scan(&["--diff-base", "main"]).findings(), ["CF06 critical existing .mcp.json"]);
}

#[test]
fn a_clone_that_was_added_by_mistake_is_only_a_warning() {
    let repo = branched(Repo::new(), &[]);
    let link = |path: &str| format!("160000,{},{path}", "1".repeat(40));
    repo.git(&["update-index", "--add", "--cacheinfo", &link(".gemini/extensions/review")]);
    let run = repo.run(&["--staged", "--format", "json"]);
    assert_eq!((run.code, &run.json()["warnings"][0]["cause"]), (0, &"stray-submodule".into()));
    repo.git(&["update-index", "--add", "--cacheinfo", &link(".cursor")]);
    assert_eq!(repo.run(&["--staged"]).code, 2);
}

#[test]
fn a_submodule_is_read_where_it_is_checked_out_and_named_where_it_is_not() {
    let (inner, repo) = (branched(Repo::new(), &[("mcp.json", PIPED)]), branched(Repo::new(), &[]));
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        &inner.root().to_string_lossy(),
        ".cursor",
    ]);
    assert_eq!(repo.scan(&["--staged"]).findings(), ["CF06 critical new .cursor/mcp.json"]);
    repo.commit();
    repo.write("notes.txt", "x").commit();
    assert_eq!(repo.run(&["--diff-base", "HEAD~1"]).code, 0);
    let clone = clone_of(&repo, &[]);
    let run = clone.scan(&["--diff-base", "origin/main"]);
    assert_eq!((run.code, &run.json()["errors"][0]["cause"]), (2, &"submodule".into()));
    assert_eq!(clone.run(&["--diff-base", "HEAD~1"]).code, 0);
}

#[cfg(unix)]
#[test]
fn a_link_that_was_checked_out_as_a_file_is_still_a_link() {
    let origin = Repo::new();
    origin.write("team.txt", PIPED);
    std::os::unix::fs::symlink("team.txt", origin.path(".mcp.json")).unwrap();
    origin.commit();
    assert_eq!(clone_of(&origin, &["-c", "core.symlinks=false"]).scan(&[]).findings(), ["CF06 critical new team.txt"]);
}

#[cfg(unix)]
#[test]
fn an_encrypted_blob_is_read_from_the_work_tree_or_not_at_all() {
    let repo = branched(Repo::new(), &[(".gitattributes", ".mcp.json filter=crypt")]);
    repo.git(&["config", "filter.crypt.clean", r#"printf '\000GITCRYPT\000'; tr a-z n-za-m"#]);
    repo.write(".mcp.json", PIPED).git(&["add", "-A"]);
    assert_eq!(repo.scan(&["--staged"]).findings(), ["CF06 critical new .mcp.json"]);
    let run = repo.write(".mcp.json", "{}").scan(&["--staged"]);
    assert_eq!((run.code, &run.json()["errors"][0]["cause"]), (2, &"encrypted".into()));
}

#[test]
fn a_merge_adds_only_what_neither_parent_has() {
    let repo = branched(Repo::new(), &[]);
    repo.write("README", "ours").commit();
    repo.git(&["checkout", "-q", "main"]);
    repo.write("README", "theirs").write(".mcp.json", PIPED).write(".roo/mcp.json", "{").commit();
    repo.git(&["checkout", "-q", "change"]);
    assert_eq!(Run::of(repo.command("git").args(["merge", "main"])).code, 1);
    repo.write("README", "both").git(&["add", "-A"]);
    assert_eq!(repo.run(&["--staged"]).code, 0);
    repo.write(".cursor/mcp.json", config_with(&random(32))).git(&["add", "-A"]);
    assert_eq!(repo.run(&["--staged"]).code, 1);
}

#[test]
fn an_ignored_config_is_counted_and_read_on_request() {
    let repo = Repo::new();
    repo.write(".gitignore", ".cursor/\n.mcp.json\n").write(".cursor/mcp.json", PIPED).write(".mcp.json", PIPED);
    let run = repo.run(&["--verbose"]);
    assert!(run.code == 0 && run.stdout.contains("Skipped 2 configs that git ignores"), "{}", run.stdout);
    assert!(run.stderr.contains(".cursor/mcp.json: skipped: git ignores it"), "{}", run.stderr);
    assert_eq!(repo.scan(&["--no-ignore"]).json()["summary"]["critical"], 2);
}
