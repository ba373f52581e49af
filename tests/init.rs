//! `mcplatch init`, and the plain git hook.

use crate::common::{BINARY, Repo, Run};

const WORKFLOW: &str = ".github/workflows/mcplatch.yml";
const HOOKS: &str = ".pre-commit-config.yaml";
const INIT: [&str; 5] = ["init", "--repository", "https://git.example.com/team/gate", "--rev", "v1"];
const ENTRY: &str = "  - repo: https://git.example.com/team/gate\n    rev: v1\n    hooks:\n      - id: mcplatch\n";
const OTHER: &str = "  - repo: meta\n    hooks:\n      - id: identity\n";

/// The pre-commit config after `init`, which a second run must leave alone.
fn merged(config: &str) -> String {
    let repo = Repo::new();
    let run = repo.write(HOOKS, config).run(&INIT);
    assert_eq!(run.code, 0, "{config}\n{}", run.output());
    let after = repo.read(HOOKS);
    repo.run(&INIT);
    assert_eq!(repo.read(HOOKS), after);
    after
}

#[test]
fn it_writes_three_files_at_the_root_that_pass_a_scan_and_only_once() {
    let repo = Repo::new();
    repo.write("deep/file", "");
    let run = Run::of(repo.command(BINARY).current_dir(repo.path("deep")).args(&INIT[..3]));
    assert_eq!((run.code, run.stdout.matches("created").count()), (0, 3), "{}", run.output());
    assert!(run.stdout.contains("pre-commit install"));
    assert!(repo.read(HOOKS).contains(INIT[2]));
    assert!(repo.read(WORKFLOW).contains(concat!(
        "/gate@v",
        env!("CARGO_PKG_VERSION"),
        "\n        with:\n          packages: true"
    )));
    let scan = repo.scan(&["--fail-on", "info"]);
    assert_eq!((scan.code, scan.findings().len()), (0, 0), "{}", scan.output());

    repo.commit();
    assert!(repo.run(&["init"]).stdout.ends_with("Nothing was changed.\n"));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn without_a_repository_no_address_is_written() {
    let repo = Repo::new();
    let run = repo.run(&["init"]);
    assert!(run.code == 0 && run.stdout.contains("needs --repository"), "{}", run.output());
    assert!(
        !repo.path(WORKFLOW).exists() && repo.read(HOOKS).contains("repo: local") && !repo.read(HOOKS).contains("http")
    );
    assert!(repo.run(&INIT).code == 0 && repo.path(WORKFLOW).exists());
}

#[test]
fn an_action_is_not_taken_from_a_namesake_on_another_host() {
    let repo = Repo::new();
    repo.git(&["remote", "add", "origin", "git@github.com:team/app.git"]);
    assert!(repo.run(&INIT).code == 2 && !repo.path(WORKFLOW).exists());
}

/// A file after `init`, which a second run must leave alone.
fn extended(repo: &Repo, path: &str, before: &str) -> String {
    let run = repo.write(path, before).run(&INIT);
    assert_eq!(run.code, 0, "{before}\n{}", run.output());
    assert!(repo.run(&INIT).stdout.ends_with("Nothing was changed.\n"));
    repo.read(path)
}

#[test]
fn husky_and_lefthook_get_the_command_in_their_own_files() {
    let (run, old_husky) = ("mcplatch scan --staged", "#!/bin/sh\n. \"$(dirname \"$0\")/_/husky.sh\"\n");
    let command = format!("  commands:\n    mcplatch:\n      run: {run}\n");
    // `@` marks where the addition belongs.
    for (path, layout, added) in [
        (".husky/pre-commit", "@exec npm test\n".to_owned(), format!("{run} || exit\n")),
        (".husky/pre-commit", format!("{old_husky}@\nnpm test"), format!("{run} || exit\n")),
        ("lefthook.yml", "# mcplatch, one day\n@".to_owned(), format!("\npre-commit:\n{command}")),
        (".lefthook.yaml", "pre-commit: # ours\n@  jobs:\n    - run: lint\n".to_owned(), command.clone()),
        ("lefthook.yml", "pre-commit:\n@colors: false\n".to_owned(), command.clone()),
        (
            ".config/lefthook.yml",
            "pre-commit:\r\n    commands:\r\n@        lint: {run: lint}\r\n".to_owned(),
            format!("        mcplatch:\r\n          run: {run}\r\n"),
        ),
        (
            "lefthook.toml",
            "[pre-commit]\nparallel = true\n@".to_owned(),
            format!("\n[pre-commit.commands.mcplatch]\nrun = \"{run}\"\n"),
        ),
        (
            "lefthook.json",
            r#"{"pre-commit": {@"piped": true}}"#.to_owned(),
            format!(r#""commands":{{"mcplatch":{{"run":"{run}"}}}},"#),
        ),
    ] {
        let repo = Repo::new();
        assert_eq!(extended(&repo, path, &layout.replace('@', "")), layout.replace('@', &added));
        assert!(!repo.path(HOOKS).exists());
    }
}

#[test]
fn gitlab_gets_a_job_that_fits_its_stages_and_pipelines() {
    let (in_requests, on_branches) =
        ("- if: $CI_PIPELINE_SOURCE == \"merge_request_event\"", "- if: $CI_COMMIT_BRANCH\n");
    for (before, stage, rule) in [
        ("stages: [.pre, build, ship]\nmake:\n  script: [!reference [.setup, script], make]", "\"build\"", on_branches),
        ("stages: [build, test]\nmake:\n  only: [merge_requests]\n", "test", in_requests),
        ("spec:\n  inputs: {}\n---\ninclude: jobs.yml\n", "test", in_requests),
    ] {
        let repo = Repo::new();
        let after = extended(&repo, ".gitlab-ci.yml", before);
        assert!(
            after.starts_with(before) && after.contains(&format!("stage: {stage}\n")) && after.contains(rule),
            "{after}"
        );
        assert!(!repo.path(".github").exists());
    }
    let repo = Repo::new();
    repo.git(&["remote", "add", "origin", "https://gitlab.example.com/team/app.git"]);
    assert_eq!(repo.run(&["init", "--repository=https://gitlab.example.com/group/tools/gate"]).code, 0);
    assert!(repo.read(".gitlab-ci.yml").contains("$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"));
}

#[test]
fn the_examples_in_the_policy_are_valid_once_switched_on() {
    let repo = Repo::new();
    repo.run(&INIT);
    let policy = repo.read("mcplatch.toml");
    let settings = policy.lines().map(|line| line.trim_start_matches("# ")).filter(|line| line.contains(['[', '=']));
    repo.write("mcplatch.toml", settings.collect::<Vec<_>>().join("\n"));
    assert_eq!(repo.scan(&[]).findings(), ["P01 low new mcplatch.toml"]);
}

#[test]
fn the_workflow_watches_the_default_branch() {
    let watched = |prepare: &[&[&str]]| {
        let repo = Repo::new();
        repo.commit();
        prepare.iter().for_each(|args| drop(repo.git(args)));
        repo.run(&INIT);
        repo.read(WORKFLOW).lines().find_map(|line| line.trim().strip_prefix("branches: ")).unwrap().to_owned()
    };
    assert_eq!(watched(&[&["branch", "-m", "master"], &["checkout", "-qb", "topic"]]), r#"["master"]"#);
    assert_eq!(watched(&[&["branch", "-m", "trunk"]]), r#"["trunk"]"#);
    assert_eq!(watched(&[&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/2.0"]]), r#"["2.0"]"#);
}

#[test]
fn it_keeps_what_a_user_has_under_any_name() {
    let local_hook = "repos:\n- repo: local\n  hooks:\n  - {id: mcp, name: mcp, entry: mcplatch --staged}\n";
    for (workflow, text, policy) in [
        (WORKFLOW, "mine", "mcplatch.toml"),
        (".github/workflows/ci.yaml", " - uses: a/mcplatch@v1", ".github/mcplatch.toml"),
    ] {
        let repo = Repo::new();
        repo.write(workflow, text).write(policy, "# mine").write(HOOKS, local_hook).commit();
        let run = repo.run(&INIT);
        assert_eq!((run.code, run.stdout.matches("kept").count()), (0, 3), "{}", run.output());
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn the_hook_joins_the_end_of_the_list_in_the_files_own_layout() {
    let (top, rest) = ("# café\nrepos: # ours\n", "\n# for the service\nci:\n  skip: [identity]\n");
    let (before, after) = (format!("{top}{OTHER}{rest}"), format!("{top}{OTHER}{ENTRY}{rest}"));
    let layouts: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("\n  ", "\n").replace("skip", "  skip"),
    ];
    for layout in layouts {
        assert_eq!(merged(&layout(&before)), layout(&after));
    }
    assert_eq!(merged(&format!("repos:\n{}", OTHER.trim_end())), format!("repos:\n{OTHER}{ENTRY}"));
}

#[test]
fn a_config_without_hooks_gets_the_list() {
    for empty in ["", "repos:", "repos:\n", "repos: []\n"] {
        assert_eq!(merged(empty), format!("repos:\n{ENTRY}"));
    }
    assert_eq!(merged("# later\nfail_fast: true"), format!("# later\nfail_fast: true\nrepos:\n{ENTRY}"));
    assert_eq!(merged("repos: [] # none\nfail_fast: true\n"), format!("repos: # none\n{ENTRY}fail_fast: true\n"));
}

#[test]
fn where_the_end_of_the_list_is_no_safe_place_the_hook_goes_first() {
    let pattern = "        files: |\n          (?x)a\n          # part of the pattern\n";
    assert_eq!(merged(&format!("repos:\n{OTHER}{pattern}")), format!("repos:\n{ENTRY}{OTHER}{pattern}"));
    let flow = merged(r#"{"repos": [{"repo": "meta", "hooks": []}], "fail_fast": true}"#);
    let flow: serde_json::Value = serde_json::from_str(&flow).unwrap();
    assert_eq!([&flow["repos"][0]["hooks"][0]["id"], &flow["repos"][1]["repo"]], ["mcplatch", "meta"]);
}

#[test]
fn a_config_that_it_cannot_extend_is_left_whole_and_the_rest_is_written() {
    let configs: [&[u8]; 5] =
        [b"repos: [", b"- repo: meta", b"repos: 3", b"# caf\xe9", b"a: &a [{repo: meta}]\nrepos: *a"];
    for config in configs {
        let repo = Repo::new();
        let run = repo.write(HOOKS, config).run(&INIT);
        assert!(run.code == 2 && run.stderr.contains(ENTRY), "{}", run.output());
        assert_eq!(std::fs::read(repo.path(HOOKS)).unwrap(), config);
        assert!(repo.read(WORKFLOW).contains("uses: team/gate@v1\n") && repo.path("mcplatch.toml").exists());
    }
}

#[test]
fn an_address_or_ref_that_is_not_plain_writes_nothing() {
    let repo = Repo::new();
    for option in ["--repository=team/gate", "--repository=https://me:hunter2@example.com/a/b", "--rev=v1 #", "--rev="]
    {
        let run = repo.run(&[&INIT[..if option.starts_with("--rev") { 3 } else { 1 }], &[option]].concat());
        assert!(run.code == 2 && !run.output().contains("hunter2"), "{}", run.output());
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[cfg(unix)]
#[test]
fn it_writes_through_no_link() {
    let (repo, outside) = (Repo::new(), Repo::plain());
    outside.write("hooks", "repos: []");
    for (link, target) in [(".github", ""), (HOOKS, "hooks"), ("mcplatch.toml", "policy")] {
        std::os::unix::fs::symlink(outside.path(target), repo.path(link)).unwrap();
    }
    assert_eq!(repo.run(&INIT).code, 2);
    assert_eq!((outside.root().read_dir().unwrap().count(), outside.read("hooks").as_str()), (1, "repos: []"));
}

#[cfg(unix)]
#[test]
fn the_plain_git_hook_stops_a_secret_and_lets_the_fixed_commit_through() {
    let (repo, secret) = (Repo::new(), crate::common::github_token());
    let hooks = concat!("core.hooksPath=", env!("CARGO_MANIFEST_DIR"), "/hooks");
    let folder = std::path::Path::new(BINARY).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let commit = |value: &str| {
        repo.write(".mcp.json", crate::common::config_with(value)).git(&["add", "-A"]);
        Run::of(repo.command("git").env("PATH", &path).args(["-c", hooks, "commit", "-m", "change"]))
    };
    let refused = commit(&secret);
    assert!(refused.code == 1 && refused.output().contains("CF01") && !refused.output().contains(&secret));
    assert_eq!(commit("${API_KEY}").code, 0);
    assert_eq!(repo.git(&["rev-list", "--count", "HEAD"]), "1");
}
