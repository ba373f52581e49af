//! Enough of a GitHub runner to take the real `action.yml` through its steps.

mod yaml;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::common::{BINARY, Repo, Run};

pub const ACTION: &str = env!("CARGO_MANIFEST_DIR");

/// Stands in for a build of some minutes: it notes where it ran, and installs the binary under test.
const CARGO: &str = r#"#!/bin/sh
echo "$PWD: $*" >"$RUNNER_TEMP/cargo-call"
while [ "$1" != --root ]; do shift; done
printf '#!/bin/sh\nexec "$BINARY_UNDER_TEST" "$@"\n' >"$2/bin/mcplatch"
chmod +x "$2/bin/mcplatch"
"#;

pub struct Job {
    pub workspace: Repo,
    /// The runner's own files, and below `server/` what stands in for github.com.
    pub machine: Repo,
    pub env: BTreeMap<&'static str, String>,
    /// Expression contexts other than `inputs`, `steps` and the event.
    pub contexts: Value,
    /// What code scanning answers.
    pub accepts_upload: bool,
}

#[derive(Default)]
pub struct Finished {
    pub code: i32,
    pub log: String,
    pub summary: String,
    pub outputs: Value,
    /// The inputs of the upload step, if it ran.
    pub upload: Option<Value>,
}

impl Finished {
    pub fn sarif(&self) -> String {
        std::fs::read_to_string(self.outputs["sarif-file"].as_str().unwrap()).unwrap()
    }

    #[track_caller]
    pub fn expect(self, code: i32, logged: &str) -> Self {
        assert!(self.code == code && self.log.contains(logged), "exit {}:\n{}", self.code, self.log);
        self
    }
}

pub fn file_url(path: &Path) -> String {
    format!("file://{}", path.display())
}

impl Job {
    /// A job whose workspace holds one commit of `origin`, as `actions/checkout` leaves it by default.
    pub fn new(origin: &Repo, event_name: &str, git_ref: &str, mut event: Value) -> Self {
        let (workspace, machine) = (Repo::new(), Repo::plain());
        workspace.git(&["remote", "add", "origin", &file_url(origin.root())]);
        workspace.git(&["fetch", "-q", "--no-tags", "--depth=1", "origin", git_ref]);
        workspace.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
        event["repository"] = json!({"default_branch": "main"});
        machine.write("event.json", event.to_string()).write("bin/cargo", CARGO);
        std::fs::create_dir(machine.path("cache")).unwrap();
        std::fs::set_permissions(machine.path("bin/cargo"), PermissionsExt::from_mode(0o755)).unwrap();
        let on_machine = |path: &str| machine.path(path).display().to_string();
        let env = BTreeMap::from([
            ("BINARY_UNDER_TEST", BINARY.to_owned()),
            ("CACHE_STORE", on_machine("cache")),
            ("GITHUB_ACTION_PATH", ACTION.to_owned()),
            ("GITHUB_EVENT_NAME", event_name.to_owned()),
            ("GITHUB_EVENT_PATH", on_machine("event.json")),
            ("GITHUB_OUTPUT", on_machine("output")),
            ("GITHUB_PATH", on_machine("path")),
            ("GITHUB_REF", git_ref.to_owned()),
            ("GITHUB_REF_PROTECTED", "false".to_owned()),
            ("GITHUB_REPOSITORY", origin.root().file_name().unwrap().display().to_string()),
            ("GITHUB_SERVER_URL", file_url(&machine.path("server"))),
            ("GITHUB_SHA", workspace.git(&["rev-parse", "HEAD"])),
            ("GITHUB_STEP_SUMMARY", on_machine("summary")),
            ("GITHUB_WORKSPACE", workspace.root().display().to_string()),
            ("PATH", format!("{}:{}", on_machine("bin"), std::env::var("PATH").unwrap())),
            ("RUNNER_ARCH", "X64".to_owned()),
            ("RUNNER_OS", "Linux".to_owned()),
            ("RUNNER_TEMP", on_machine("")),
        ]);
        Self { workspace, machine, env, contexts: json!({"github": {"token": "job-token"}}), accepts_upload: true }
    }

    /// Where and how cargo was called, if it was.
    pub fn build(&self) -> Option<String> {
        std::fs::read_to_string(self.machine.path("cargo-call")).ok()
    }

    pub fn run(&self, with: &[(&str, &str)]) -> Finished {
        let action = yaml::parse(include_str!("../../action.yml"));
        let mut contexts = self.contexts.clone();
        contexts["github"]["event"] = serde_json::from_str(&self.machine.read("event.json")).unwrap();
        contexts["inputs"] = expand_all(&action["inputs"], Some("default"), &contexts);
        for (name, value) in with {
            *contexts["inputs"].get_mut(name).expect("no such input") = json!(value);
        }
        let mut finished = Finished::default();
        for step in action["runs"]["steps"].as_array().unwrap() {
            let is_met = |condition: &str| {
                let (path, wanted) = condition.split_once(" == ").unwrap();
                look_up(path, &contexts) == wanted.trim_matches('\'')
            };
            if finished.code != 0 || !step["if"].as_str().is_none_or(is_met) {
                continue;
            }
            let cache_verb = step["uses"].as_str().and_then(|action| action.strip_prefix("actions/cache/"));
            let (code, outputs) = if let Some(verb) = cache_verb {
                (self.use_cache(verb, &expand_all(&step["with"], None, &contexts)), json!({}))
            } else if step["uses"].is_string() {
                finished.upload = Some(expand_all(&step["with"], None, &contexts));
                (i32::from(!self.accepts_upload), json!({}))
            } else {
                self.run_script(step, &contexts, &mut finished)
            };
            let outcome = if code == 0 { "success" } else { "failure" };
            contexts["steps"][step["id"].as_str().unwrap_or_default()] =
                json!({"outputs": outputs, "outcome": outcome});
            finished.code = if step["continue-on-error"] == "true" { 0 } else { code };
        }
        finished.outputs = expand_all(&action["outputs"], Some("value"), &contexts);
        finished
    }

    fn use_cache(&self, verb: &str, inputs: &Value) -> i32 {
        let [key, path] = ["key", "path"].map(|name| inputs[name].as_str().unwrap());
        let (stored, path) = (Path::new(&self.env["CACHE_STORE"]).join(key), Path::new(path).to_owned());
        let (from, to) = if verb.starts_with("save") { (path, stored) } else { (stored, path) };
        Run::of(self.machine.command("cp").arg("-R").args([from, to])).code
    }

    fn run_script(&self, step: &Value, contexts: &Value, finished: &mut Finished) -> (i32, Value) {
        self.machine.write("output", "").write("summary", "");
        let mut command = self.workspace.command("bash");
        command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].as_str().unwrap()]).envs(&self.env);
        for (name, value) in expand_all(&step["env"], None, contexts).as_object().unwrap() {
            command.env(name, value.as_str().unwrap());
        }
        let run = Run::of(&mut command);
        finished.log += &run.output();
        finished.summary += &self.machine.read("summary");
        let outputs = self.machine.read("output");
        (run.code, outputs.lines().map(|line| line.split_once('=').expect("not an output")).collect())
    }
}

fn look_up<'a>(path: &str, contexts: &'a Value) -> &'a str {
    path.split('.').fold(contexts, |value, key| &value[key]).as_str().unwrap_or_default()
}

/// A mapping with the expressions in each value, or in one field of each value, replaced.
fn expand_all(mapping: &Value, field: Option<&str>, contexts: &Value) -> Value {
    let expression = Regex::new(r"\$\{\{ (\S+) \}\}").unwrap();
    let expand = |value: &Value| {
        let text = field.map_or(value, |field| &value[field]).as_str().unwrap();
        expression.replace_all(text, |found: &Captures| look_up(&found[1], contexts).to_owned()).into_owned()
    };
    mapping.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), expand(value))).collect()
}
