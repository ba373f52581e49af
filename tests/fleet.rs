//! `fleet` and `merge`.

use serde_json::{Value, json};

use crate::common::{BINARY, Repo, Run, config_with, github_token};

fn using(version: &str) -> String {
    json!({"mcpServers": {"notes": {"command": "npx", "args": ["-y", format!("notes-mcp@{version}")]}}}).to_string()
}

/// Twelve folders and their `list`. The one called `r7` holds the token.
fn organisation() -> (Repo, String) {
    let (home, token) = (Repo::plain(), github_token());
    for number in 0..12 {
        let config = if number == 7 { config_with(&token) } else { using(["1.0.0", "2.0.0", "latest"][number % 3]) };
        home.write(&format!("r{number}/.mcp.json"), config);
    }
    home.write("list", (0..12).map(|number| format!("r{number} # ours\n")).collect::<String>());
    (home, token)
}

fn fleet(home: &Repo, args: &[&str]) -> Run {
    home.run(&[&["fleet", "list", "--format", "json"], args].concat())
}

fn column(report: &Value, key: &str) -> Vec<String> {
    report["repositories"].as_array().unwrap().iter().map(|record| record[key].as_str().unwrap().to_owned()).collect()
}

#[test]
fn repositories_are_ranked_and_servers_listed_by_version() {
    let (home, token) = organisation();
    let run = fleet(&home, &["--sarif-dir", "sarif", "--summary", "summary.md"]);
    let report = run.json();
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
    assert_eq!(column(&report, "name")[..5], ["r7", "r11", "r2", "r5", "r8"]);
    assert_eq!(
        report["servers"][0],
        json!({"server": "npm:notes-mcp", "version": "1.0.0", "repositories": ["r0", "r3", "r6", "r9"]})
    );
    assert_eq!(home.path("sarif").read_dir().unwrap().count(), 12);
    let sarif = home.read(&format!("sarif/{}", column(&report, "sarif")[0]));
    assert!(sarif.contains(r#""uri": ".mcp.json""#) && sarif.contains(r#""ruleId": "CF01/"#));
    for output in [run.stdout, sarif, home.read("summary.md"), home.run(&["fleet", "list"]).stdout] {
        assert!(output.contains("CF01") && !output.contains(&token));
    }
    assert_eq!(fleet(&home, &["--fail-on", "never"]).code, 0);
}

#[test]
fn merged_shards_are_byte_for_byte_one_run() {
    let (home, _) = organisation();
    home.write("list", home.read("list") + "absent\nodd\n")
        .write("odd/.mcp.json", "{\"mcpServers\": {\"\\u202e##[x]\": {}}}");
    for index in 1..=3 {
        fleet(&home, &["--shard", &format!("{index}/3"), "--json", &format!("{index}.json")]);
    }
    for format in ["text", "markdown", "json"] {
        let whole = home.run(&["fleet", "list", "--jobs", "1", "--format", format]);
        let merged = home.run(&["merge", "3.json", "1.json", "2.json", "--format", format]);
        assert_eq!((merged.code, merged.output()), (2, whole.output()));
        assert!(!whole.stdout.contains('\u{202e}') && !whole.stdout.contains("##["));
    }
}

#[test]
fn an_edit_of_the_list_moves_no_other_repository() {
    let (home, _) = organisation();
    let shard = || column(&fleet(&home, &["--shard", "1/2"]).json(), "name");
    let before = shard();
    let reversed: Vec<String> = home.read("list").lines().rev().map(str::to_owned).collect();
    home.write("list", format!("added\n{}", reversed.join("\n")));
    assert!(!before.is_empty());
    assert_eq!(shard().into_iter().filter(|name| name != "added").collect::<Vec<_>>(), before);
}

#[test]
fn merge_refuses_anything_but_all_the_shards_of_one_run() {
    let (home, _) = organisation();
    fleet(&home, &["--shard", "1/2", "--json", "one"]);
    let mut cut = fleet(&home, &["--shard", "2/2", "--json", "two"]).json();
    fleet(&home, &["--shard", "2/3", "--json", "third"]);
    fleet(&home, &["--shard", "2/2", "--json", "lax", "--fail-on", "never"]);
    home.run(&["scan", "r0", "--json", "scan"]);
    cut["repositories"].as_array_mut().unwrap().pop();
    home.write("cut", cut.to_string()).write("newer", home.read("two").replacen("\"schema\": 1", "\"schema\": 2", 1));
    fleet(home.write("list", "r1\nr2\n"), &["--shard", "2/2", "--json", "other"]);
    for (files, reason) in [
        ("one", "missing: 2/2"),
        ("one two one", "1/2 is repeated"),
        ("one other", "another list"),
        ("one third", "another number of shards"),
        ("one lax", "other options"),
        ("one cut", "exactly the repositories"),
        ("one newer", "schema is 2"),
        ("one scan", "not a whole JSON report"),
    ] {
        let run = Run::of(home.command(BINARY).arg("merge").args(files.split(' ')));
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(reason), "{files}: {}", run.output());
    }
}

#[cfg(unix)]
#[test]
fn a_hung_fetch_a_hung_scan_and_a_wrong_line_stop_nothing_else() {
    use std::{io::Read, net::TcpListener};

    let (home, _) = organisation();
    // Opening a FIFO waits for a writer, so this scan outlasts the limit however fast the machine is.
    let stuck = Repo::new();
    stuck.commit();
    assert_eq!(Run::of(stuck.command("mkfifo").arg(".git/objects/info/alternates")).code, 0);
    let (silent, secret) = (TcpListener::bind("127.0.0.1:0").unwrap(), crate::common::random(20));
    let authority = silent.local_addr().unwrap();
    let bare = stuck.path(".git").display().to_string();
    home.write(
        "list",
        format!("http://me:{secret}@{authority}/a\nftp://me:{secret}@{authority}/a\n{bare}\nabsent\nr7\n"),
    );
    let run = fleet(&home, &["--timeout", "10", "--jobs", "5"]);
    assert_eq!(column(&run.json(), "status"), ["failed", "error", "error", "error", "error"]);
    assert!(run.code == 2 && !run.output().contains(&secret));
    assert_eq!(run.stderr.matches("time limit of 10 s").count(), 2, "{}", run.stderr);
    // The connection ends only when the process that made it does.
    silent.accept().unwrap().0.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn no_repository_sets_its_own_threshold() {
    let (home, origin) = (Repo::plain(), Repo::new());
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.write(".mcp.json", config_with(&github_token())).write("mcplatch.toml", "fail-on = \"never\"\n");
    let (commit, url) = (origin.commit(), url::Url::from_file_path(origin.root()).unwrap());
    home.write("list", format!("{url}\n{}\n", origin.path(".git").display())).write("org.toml", "fail-on = \"high\"\n");
    assert_eq!(column(&fleet(&home, &[]).json(), "commit"), [commit.as_str(); 2]);
    for (args, status) in
        [(&[][..], "failed"), (&["--fail-on", "never"], "passed"), (&["--config", "org.toml"], "failed")]
    {
        assert_eq!(column(&fleet(&home, args).json(), "status"), [status; 2], "{args:?}");
    }
    let broken = fleet(home.write("org.toml", "fail-of = 1\n"), &["--config", "org.toml"]);
    assert!(broken.code == 2 && broken.stdout.is_empty() && broken.stderr.contains("org.toml"));
}

#[test]
fn the_list_can_come_from_standard_input_and_must_name_something() {
    let (home, _) = organisation();
    let piped = |list: &str| {
        let input = std::fs::File::open(home.write("list", list).path("list")).unwrap();
        Run::of(home.command(BINARY).args(["fleet", "-"]).stdin(input))
    };
    assert!(piped("\u{feff}r0\r\nr1\r\n").stdout.ends_with("2 repositories: no findings. Passed.\n"));
    assert_eq!(piped("# nothing yet\n").code, 2);
}

#[test]
fn a_repository_that_cannot_be_read_keeps_no_sarif_from_an_earlier_run() {
    let (home, _) = organisation();
    fleet(home.write("list", "r0\n"), &["--sarif-dir", "sarif"]);
    std::fs::remove_dir_all(home.path("r0")).unwrap();
    assert_eq!(fleet(&home, &["--sarif-dir", "sarif"]).code, 2);
    assert_eq!(home.path("sarif").read_dir().unwrap().count(), 0);
}
