//! Which binary the action runs.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::common::{Repo, Run};
use crate::runner::{ACTION, Job};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const ARCHIVE: &str = "mcplatch-x86_64-unknown-linux-musl.tar.gz";
/// Packing the real binary would take longer than all the other tests.
const RELEASED: &str = "#!/bin/sh\necho released binary\nexec \"$BINARY_UNDER_TEST\" \"$@\"\n";

/// A job that takes the action from a repository with one release, and a later commit on `main`.
struct Published {
    job: Job,
    action: Repo,
}

impl Published {
    fn new() -> Self {
        let (action, scanned) = (Repo::new(), Repo::new());
        action.commit();
        action.git(&["tag", "-a", "-m", "release", TAG]);
        action.git(&["tag", "v0"]);
        action.commit();
        action.write("mcplatch", RELEASED);
        let pack = "chmod +x mcplatch && bash \"$0/.github/package.sh\" x86_64-unknown-linux-musl mcplatch \"$1\"";
        assert_eq!(Run::of(action.command("bash").args(["-c", pack, ACTION, &asset("")])).code, 0);
        let digest = Sha256::digest(std::fs::read(action.path(&asset(ARCHIVE))).unwrap());
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        action.write(&asset("SHA256SUMS"), format!("{}  other.whl\n{digest}  {ARCHIVE}\n", "0".repeat(64)));

        scanned.write("README.md", "clean").commit();
        let job = super::schedule(&scanned);
        std::fs::create_dir_all(job.machine.path("server/owner")).unwrap();
        std::os::unix::fs::symlink(action.root(), job.machine.path("server/owner/mcplatch")).unwrap();
        Self { job, action }
    }

    /// As `uses: owner/mcplatch@REF`, inside another composite action.
    fn at(&mut self, git_ref: &str) -> &Job {
        let unpacked = self.job.machine.path(&format!("_actions/owner/mcplatch/{git_ref}"));
        std::fs::create_dir_all(unpacked.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(ACTION, &unpacked).unwrap();
        self.job.env.insert("GITHUB_ACTION_PATH", unpacked.display().to_string());
        self.job.contexts["github"]["action_repository"] = json!("owner/checks");
        self.job.contexts["github"]["action_ref"] = json!("v3");
        &self.job
    }
}

fn asset(name: &str) -> String {
    format!("releases/download/{TAG}/{name}")
}

#[test]
fn a_releases_tag_alias_and_commit_all_get_its_binary() {
    for name in [Some(TAG), Some("v0"), None] {
        let mut published = Published::new();
        let commit = published.action.git(&["rev-parse", "v0"]);
        let job = published.at(name.unwrap_or(&commit));
        job.run(&[]).expect(0, "released binary");
        assert_eq!(job.build(), None);
        assert!(std::path::Path::new(job.machine.read("path").trim()).join("mcplatch").is_file());
    }
}

#[test]
fn an_archive_that_does_not_match_its_checksum_is_never_run() {
    for sums in [format!("{}  {ARCHIVE}\n", "0".repeat(64)), String::new()] {
        let mut published = Published::new();
        published.action.write(&asset("SHA256SUMS"), sums);
        let job = published.at(TAG);
        for _attempt in 0..2 {
            assert!(!job.run(&[]).expect(2, "does not match its checksum").log.contains("released binary"));
        }
        assert_eq!(job.build(), None);
    }
}

#[test]
fn a_later_commit_with_the_same_version_is_built_outside_the_scanned_repository() {
    for name in [Some("main"), None] {
        let mut published = Published::new();
        let commit = published.action.git(&["rev-parse", "main"]);
        let job = published.at(name.unwrap_or(&commit));
        assert!(!job.run(&[]).expect(0, "Building from source").log.contains("released binary"));
        assert!(job.build().unwrap().starts_with(&format!("{}: install --locked", job.env["GITHUB_ACTION_PATH"])));
        assert!(!job.run(&[]).expect(0, "mcplatch").log.contains("Building"));
    }
}

#[test]
fn a_release_without_this_runners_archive_is_built() {
    for arch in ["ARM64", "X86"] {
        let mut published = Published::new();
        published.job.env.insert("RUNNER_ARCH", arch.to_owned());
        published.at(TAG).run(&[]).expect(0, "Building from source");
    }
}

/// Whether a job with this cache had to build, with the action's source as it is after `edit`.
fn builds(cache: &Repo, event: &str, git_ref: &str, edit: &str) -> bool {
    let (scanned, action) = (Repo::new(), Repo::plain());
    scanned.write("README.md", "clean").commit();
    action.write("src/main.rs", edit).write("Cargo.toml", "").write("Cargo.lock", "");
    std::os::unix::fs::symlink(format!("{ACTION}/action"), action.path("action")).unwrap();
    let head = scanned.git(&["rev-parse", "HEAD"]);
    let mut job = Job::new(&scanned, event, "refs/heads/main", json!({"pull_request": {"head": {"sha": head}}}));
    let [cache, action] = [cache, &action].map(|folder| folder.root().display().to_string());
    job.env.extend([("CACHE_STORE", cache), ("GITHUB_ACTION_PATH", action), ("GITHUB_REF", git_ref.to_owned())]);
    job.run(&[("diff-base", "none")]).expect(0, "mcplatch");
    job.build().is_some()
}

#[test]
fn a_build_is_cached_by_its_source() {
    let cache = Repo::plain();
    let runs = [("push", "one"), ("pull_request_target", "one"), ("push", "two")];
    assert_eq!(runs.map(|(event, source)| builds(&cache, event, "refs/heads/main", source)), [true, false, true]);
}

#[test]
fn a_pull_request_saves_a_build_only_where_no_branch_reads_it() {
    let cache = Repo::plain();
    for event in ["pull_request_target", "workflow_run", "issue_comment", "pull_request"] {
        assert!(builds(&cache, event, "refs/heads/main", "one"));
    }
    assert_eq!(cache.root().read_dir().unwrap().count(), 0);
    assert_eq!([(); 2].map(|()| builds(&cache, "pull_request", "refs/pull/1/merge", "one")), [true, false]);
}
