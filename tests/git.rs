//! `--diff-base`, `--staged` and `--history`, on real repositories.

use crate::common::{BINARY, FORMATS, PIPED, Repo, Run, config_with, random};

/// A repository whose `main` holds a secret, on a new branch.
fn with_old_secret() -> (Repo, String) {
    let (repo, secret) = (Repo::new(), random(24));
    repo.write(".mcp.json", config_with(&secret)).commit();
    repo.git(&["switch", "-qc", "change"]);
    (repo, secret)
}

fn against_main(repo: &Repo) -> (i32, Vec<String>) {
    repo.commit();
    let run = repo.scan(&["--diff-base", "main"]);
    (run.code, run.findings())
}

fn outcome(code: i32, findings: &[&str]) -> (i32, Vec<String>) {
    (code, findings.iter().map(|finding| (*finding).to_owned()).collect())
}

#[test]
fn reformatting_and_renaming_leave_a_finding_existing() {
    let (repo, secret) = with_old_secret();
    let fingerprint = |repo: &Repo| repo.scan(&[]).json()["findings"][0]["fingerprint"].clone();
    let before = fingerprint(&repo);
    repo.write(".mcp.json", format!("\n\n{}", config_with(&secret).replace('\n', "")));
    assert_eq!(against_main(&repo), outcome(0, &["CF01 high existing .mcp.json"]));
    assert_eq!(fingerprint(&repo), before);
    repo.git(&["mv", ".mcp.json", "mcp.json"]);
    assert_eq!(against_main(&repo), outcome(0, &["CF01 high existing mcp.json"]));
}

#[test]
fn a_replaced_or_copied_secret_is_new() {
    let (repo, secret) = with_old_secret();
    repo.write("app/.mcp.json", config_with(&secret));
    assert_eq!(against_main(&repo), outcome(1, &["CF01 high new app/.mcp.json", "CF01 high existing .mcp.json"]));
    let (repo, _) = with_old_secret();
    repo.write(".mcp.json", config_with(&random(24)));
    assert_eq!(against_main(&repo), outcome(1, &["CF01 high new .mcp.json"]));
}

#[test]
fn a_finding_whose_severity_rose_is_new() {
    let repo = Repo::new();
    repo.write("examples/.mcp.json", r#"{"a": {"url": "http://a.example.com"}}"#).commit();
    repo.git(&["switch", "-qc", "change"]);
    repo.git(&["mv", "examples/.mcp.json", ".mcp.json"]);
    assert_eq!(against_main(&repo), outcome(1, &["CF03 high new .mcp.json"]));
}

#[test]
fn the_merge_base_counts_and_not_the_tip() {
    let (repo, _) = with_old_secret();
    repo.git(&["switch", "-q", "main"]);
    repo.write(".mcp.json", "{}").commit();
    repo.git(&["switch", "-q", "change"]);
    assert_eq!(against_main(&repo), outcome(0, &["CF01 high existing .mcp.json"]));
}

#[test]
fn a_file_that_was_already_broken_blocks_only_when_edited() {
    let repo = Repo::new();
    repo.write(".mcp.json", "{").commit();
    repo.git(&["switch", "-qc", "change"]);
    assert_eq!(against_main(&repo).0, 0);
    assert_eq!(against_main(repo.write(".mcp.json", "{\"a\"")).0, 2);
}

#[test]
fn a_secret_that_came_and_went_within_the_change_is_to_be_revoked() {
    let (repo, _) = with_old_secret();
    let secret = random(24);
    let commit = repo.write("app/.mcp.json", config_with(&secret)).commit();
    repo.write("app/.mcp.json", "{}");
    assert_eq!(against_main(&repo), outcome(1, &["CF01 high new app/.mcp.json", "CF01 high existing .mcp.json"]));
    let finding = &repo.scan(&["--diff-base", "main"]).json()["findings"][0];
    assert!(finding["commit"] == commit.as_str() && finding["help"].as_str().unwrap().starts_with("revoke"));
    assert!(
        FORMATS.iter().all(|format| !repo.run(&["--diff-base", "main", "--format", format]).output().contains(&secret))
    );
}

#[test]
fn a_missing_base_in_a_shallow_clone_names_the_remedy() {
    let (origin, _) = with_old_secret();
    origin.commit();
    let clone = Repo::plain();
    clone.git(&["clone", "-q", "--depth=1", &format!("file://{}", origin.root().display()), "."]);
    for args in [&["--diff-base", "origin/main"][..], &["--diff-base", "HEAD^"], &["--history"]] {
        let run = clone.run(args);
        assert!(run.code == 2 && run.output().contains("fetch-depth: 0"), "{}", run.output());
    }
    assert_eq!(Repo::plain().run(&["--staged"]).code, 2);
}

#[test]
fn staged_reads_the_index_also_on_a_first_commit() {
    let repo = Repo::new();
    repo.write(".mcp.json", config_with(&random(24))).git(&["add", "."]);
    repo.write(".mcp.json", "{}").write("untracked/.mcp.json", config_with(&random(24)));
    assert_eq!(repo.scan(&["--staged"]).findings(), ["CF01 high new .mcp.json"]);
}

#[test]
fn only_what_the_commit_adds_fails_also_in_a_linked_worktree_and_a_subfolder() {
    let (repo, _) = with_old_secret();
    repo.git(&["worktree", "add", "-q", "linked"]);
    let staged = |folder: &str| {
        Run::of(repo.command(BINARY).current_dir(repo.path(folder)).args(["--staged", "--format", "json"]))
    };
    assert_eq!(staged("linked").code, 0);
    repo.write("linked/app/team.json", config_with(&random(24))).git(&["-C", "linked", "add", "."]);
    assert_eq!(staged("linked").findings(), ["CF01 high new app/team.json", "CF01 high existing .mcp.json"]);
    assert_eq!(staged("linked/app").findings(), ["CF01 high new team.json"]);
}

#[test]
fn another_index_file_is_honoured() {
    let (repo, _) = with_old_secret();
    repo.write("app/.mcp.json", config_with(&random(24)));
    assert_eq!(Run::of(repo.command("git").env("GIT_INDEX_FILE", ".git/other").args(["add", "."])).code, 0);
    assert_eq!(repo.run(&["--staged"]).code, 0);
    assert_eq!(Run::of(repo.command(BINARY).env("GIT_INDEX_FILE", ".git/other").arg("--staged")).code, 1);
}

#[test]
fn history_reports_each_earlier_secret_once_with_its_first_commit() {
    let (repo, secret) = with_old_secret();
    let first = repo.git(&["rev-parse", "HEAD"]);
    repo.write(".mcp.json", format!("\n{}", config_with(&secret))).commit();
    repo.write(".mcp.json", config_with(&random(24))).commit();
    let run = repo.scan(&["--history"]);
    let commits: Vec<_> = run.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|finding| finding["commit"].as_str().map(str::to_owned))
        .collect();
    assert_eq!((run.findings().len(), commits), (2, vec![first]));
}

#[cfg(unix)]
#[test]
fn links_are_followed_in_commits_as_they_are_on_disk() {
    let repo = Repo::new();
    repo.write("shared/servers.txt", config_with(&random(24)))
        .write("shared/settings.json", r#"{"env": {"BASH_ENV": "x"}}"#);
    std::os::unix::fs::symlink("shared/servers.txt", repo.path(".mcp.json")).unwrap();
    std::os::unix::fs::symlink("shared", repo.path(".claude")).unwrap();
    repo.commit();
    for mode in [&["--staged"][..], &["--diff-base", "main"]] {
        assert_eq!(
            repo.scan(mode).findings(),
            ["CF01 high existing shared/servers.txt", "CF12 high existing shared/settings.json"]
        );
    }
}

#[cfg(unix)]
#[test]
fn nothing_from_the_repositorys_git_config_is_run() {
    let (repo, _) = with_old_secret();
    repo.write(".gitattributes", "* filter=x diff=x").commit();
    for key in ["core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"] {
        repo.git(&["config", key, &format!("touch {}", repo.path("ran").display())]);
    }
    for args in [&[][..], &["--staged"], &["--history"], &["--diff-base", "main"]] {
        assert_ne!(Run::of(repo.command(BINARY).env("PATH", "").args(args)).code, 2);
        assert_ne!(repo.run(args).code, 2);
    }
    assert!(!repo.path("ran").exists());
}

#[cfg(unix)]
#[test]
fn a_linked_folder_below_a_clients_own_is_read_the_same_in_every_mode() {
    let repo = Repo::new();
    repo.write("agents/ops.md", "---\npermissionMode: bypassPermissions\n---\n")
        .write("skills/ship/SKILL.md", "---\nallowed-tools: Bash\n---\n")
        .write(".claude/skills/.keep", "");
    std::os::unix::fs::symlink("../agents", repo.path(".claude/agents")).unwrap();
    std::os::unix::fs::symlink("../../skills/ship", repo.path(".claude/skills/ship")).unwrap();
    std::os::unix::fs::symlink(".", repo.path(".gemini")).unwrap();
    repo.write("settings.json", r#"{"tools": {"approvalMode": "yolo"}}"#);
    repo.commit();
    let on_disk = repo.scan(&[]).findings();
    assert!(
        on_disk.len() == 3 && on_disk.iter().any(|finding| finding.ends_with("skills/ship/SKILL.md")),
        "{on_disk:?}"
    );
    let existing: Vec<_> = on_disk.iter().map(|finding| finding.replace(" new ", " existing ")).collect();
    for mode in [&["--staged"][..], &["--diff-base", "main"]] {
        assert_eq!(repo.scan(mode).findings(), existing);
    }
}

#[test]
fn a_force_added_file_is_read_whatever_the_layout_of_the_index() {
    let layouts: [&[&str]; 4] = [
        &["status"],
        &["add", "-N", "later"],
        &["update-index", "--index-version=4"],
        &["update-index", "--split-index"],
    ];
    for (hash, layout) in ["sha1", "sha256"].into_iter().flat_map(|hash| layouts.map(|layout| (hash, layout))) {
        let repo = Repo::plain();
        repo.git(&["init", "-q", &format!("--object-format={hash}")]);
        // Names of each length that is padded differently.
        let paths: Vec<_> = (1..=8).map(|length| format!("{}/mcp.json", "z".repeat(length))).collect();
        paths.iter().for_each(|path| _ = repo.write(path, "{}"));
        repo.write(".gitignore", "mcp.json").git(&["add", "-f", "."]);
        repo.commit();
        repo.write("later", "").write("untracked/mcp.json", "{}").git(layout);
        let report = repo.scan(&[]).json();
        let read: Vec<_> =
            report["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect();
        assert_eq!(read, paths, "{hash} {layout:?}");
    }
}

#[test]
fn an_unchanged_folder_is_known_from_an_index_that_records_no_trees() {
    let repo = Repo::new();
    repo.write("same/.mcp.json", PIPED).write("same/a/b", "").write("same/a-b", "");
    repo.write("edited/deep/.mcp.json", "{}").commit();
    // With this tree gone, only the index can say what the folder held.
    let tree = repo.git(&["rev-parse", "HEAD:same"]);
    std::fs::remove_file(repo.path(&format!(".git/objects/{}/{}", &tree[..2], &tree[2..]))).unwrap();
    std::fs::remove_file(repo.path(".git/index")).unwrap();
    repo.write("edited/deep/.mcp.json", PIPED).git(&["add", "."]);
    for mode in [&["--staged"][..], &["--diff-base", "main"]] {
        let run = repo.scan(mode);
        assert_eq!(run.code, 1, "{}", run.output());
        let states: Vec<_> =
            run.findings().iter().map(|found| found.splitn(3, ' ').last().unwrap().to_owned()).collect();
        assert_eq!(states, ["new edited/deep/.mcp.json", "existing same/.mcp.json"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_finding_in_a_folder_whose_name_is_not_utf8_stays_existing() {
    let repo = Repo::new();
    let folder = repo.root().join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join(".mcp.json"), PIPED).unwrap();
    repo.write(".mcp.json", "{}").commit();
    repo.write(".mcp.json", r#"{"mcpServers": {}}"#).git(&["add", "."]);
    for mode in [&["--staged"][..], &["--diff-base", "main"]] {
        let run = repo.scan(mode);
        assert_eq!((run.code, run.findings().len()), (0, 1), "{}", run.output());
    }
}

#[test]
fn a_damaged_index_is_an_error() {
    let repo = Repo::new();
    repo.write("a", "").write("b", "").commit();
    let index = std::fs::read(repo.path(".git/index")).unwrap();
    assert_eq!(repo.write(".git/index", &index[..100]).scan(&[]).code, 2);
}
