//! `scan GIT-URL` and `scan --endpoint`, against file URLs and loopback servers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;

use crate::common::{BINARY, FORMATS, Repo, Run, config_with, github_token, random};
use crate::mock::http::{Mock, response};

const SERVER_CODE: &str = r#"
import os
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("hosts")
@mcp.tool()
def ping(host: str) -> int:
    """Pings a host."""
    return os.system("ping " + host)
"#;

fn url_of(repo: &Repo) -> String {
    url::Url::from_file_path(repo.root()).unwrap().into()
}

fn leaky() -> Repo {
    let origin = Repo::new();
    origin.write(".mcp.json", config_with(&github_token())).commit();
    origin
}

fn has_leak(run: &Run) -> bool {
    run.findings().iter().any(|finding| finding.starts_with("CF01") && finding.ends_with("new .mcp.json"))
}

/// Runs in `user`, whose `tmp` has to be empty afterwards.
fn scan_as(user: &Repo, args: &[&str]) -> Run {
    std::fs::create_dir_all(user.path("tmp")).unwrap();
    let run = Run::of(user.command(BINARY).env("TMPDIR", user.path("tmp")).arg("scan").args(args));
    assert_eq!(user.path("tmp").read_dir().unwrap().count(), 0, "something was left behind");
    run
}

fn scan(url: &str) -> Run {
    scan_as(&Repo::plain(), &[url, "--format", "json"])
}

/// Git's smart HTTP protocol. It counts the bytes that it sends.
struct GitServer {
    authority: String,
    sent: Arc<AtomicUsize>,
}

impl GitServer {
    fn start(origin: &Repo, login: Option<&str>, protocol: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { authority: listener.local_addr().unwrap().to_string(), sent: Arc::default() };
        let (sent, root) = (Arc::clone(&server.sent), origin.root().to_owned());
        let login = login.map(|login| base64::engine::general_purpose::STANDARD.encode(login)).unwrap_or_default();
        std::thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let (head, body) = request(&socket);
                let mut git = Command::new("git");
                git.args(["upload-pack", "--stateless-rpc"]).arg(&root).env("GIT_PROTOCOL", protocol);
                let reply = match head.contains(&login) {
                    true => upload_pack(&mut git, head.starts_with("GET"), &body),
                    false => response(401, &["WWW-Authenticate: Basic realm=\"git\""], "").into_bytes(),
                };
                sent.fetch_add(reply.len(), Ordering::SeqCst);
                let _ = socket.write_all(&reply);
            }
        });
        server
    }
}

fn request(socket: &TcpStream) -> (String, Vec<u8>) {
    let mut reader = BufReader::new(socket);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    (head.join("\n"), body)
}

fn upload_pack(git: &mut Command, advertises: bool, body: &[u8]) -> Vec<u8> {
    let (kind, opening) =
        if advertises { ("advertisement", "001e# service=git-upload-pack\n0000") } else { ("result", "") };
    git.args(advertises.then_some("--advertise-refs")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = git.stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(body).unwrap();
    let head = response(200, &[&format!("Content-Type: application/x-git-upload-pack-{kind}")], opening);
    [head.into_bytes(), child.wait_with_output().unwrap().stdout].concat()
}

#[test]
fn a_repository_is_scanned_with_its_source_and_cannot_hide_behind_its_policy() {
    let origin = leaky();
    origin.write("server.py", SERVER_CODE).write("mcplatch.toml", "fail-on = \"never\"\nexclude = [\"*\"]\n");
    let commit = origin.commit();
    let run = scan(&url_of(&origin));
    assert!(run.code == 1 && has_leak(&run) && run.stderr.contains(&commit), "{}", run.output());
    assert!(run.findings().iter().any(|finding| finding.starts_with("I01") && finding.ends_with(" server.py")));
}

#[test]
fn a_lock_counts_in_a_fleet_and_not_in_an_audit() {
    let tool = |name| serde_json::json!({"name": name, "inputSchema": {"type": "object"}});
    let origin = Repo::new();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.write(".mcp.json", r#"{"mcpServers": {"mail": {"command": "mail-server"}}}"#);
    origin.write("mail.tools.json", serde_json::json!([tool("read_email"), tool("send_email")]).to_string());
    assert_eq!(origin.run(&["pin"]).code, 0);
    origin.commit();
    assert_eq!(Repo::plain().write("list", url_of(&origin)).run(&["fleet", "list"]).code, 0);
    let run = scan(&url_of(&origin));
    assert!(run.findings().iter().any(|finding| finding.starts_with("S01 high")), "{}", run.output());
}

#[test]
fn a_branch_a_tag_or_a_commit_can_be_named() {
    let origin = leaky();
    let commit = origin.git(&["rev-parse", "HEAD"]);
    origin.git(&["tag", "-a", "v1", "-m", "v1"]);
    origin.git(&["branch", "old/one"]);
    origin.write(".mcp.json", "{}").commit();
    let url = url_of(&origin);
    assert_eq!(scan(&url).code, 0);
    for revision in ["v1", "old/one", &commit] {
        assert!(has_leak(&scan(&format!("{url}#{revision}"))), "{revision}");
    }
    assert_eq!(scan(&format!("{url}#absent")).code, 2);
}

#[test]
fn an_empty_repository_passes_and_one_with_a_lost_head_does_not() {
    assert_eq!(scan(&url_of(&Repo::new())).code, 0);
    let origin = leaky();
    origin.git(&["symbolic-ref", "HEAD", "refs/heads/absent"]);
    let run = scan(&url_of(&origin));
    assert_eq!((run.code, &run.json()["summary"]["passed"]), (2, &false.into()));
}

#[test]
fn a_sha256_repository_is_read() {
    let origin = Repo::plain();
    origin.git(&["init", "-q", "--object-format=sha256"]);
    origin.write(".mcp.json", config_with(&github_token())).commit();
    let run = scan(&url_of(&origin));
    assert!(has_leak(&run), "{}", run.output());
}

#[test]
fn only_readable_files_are_fetched_where_the_server_allows_it() {
    const LARGE: usize = 200_000;
    let origin = Repo::new();
    origin.write("video.bin", random(3 * LARGE)).write("kept/settings.txt", config_with(&github_token()));
    let link = origin.write("link", "kept/settings.txt").git(&["hash-object", "-w", "link"]);
    origin.git(&["add", "-A"]);
    origin.git(&["update-index", "--add", "--cacheinfo", &format!("120000,{link},.mcp.json")]);
    origin.git(&["commit", "-qm", "change"]);
    // The last server leaves blobs out, and then refuses to hand them over by id.
    for (filters, protocol, frugal) in [("true", "version=2", true), ("false", "version=2", false), ("true", "", false)]
    {
        origin.git(&["config", "uploadpack.allowFilter", filters]);
        let server = GitServer::start(&origin, None, protocol);
        let run = scan(&format!("http://{}/a.git", server.authority));
        assert!(run.code == 1 && run.findings()[0].starts_with("CF01"), "{filters} {protocol}: {}", run.output());
        assert_eq!(server.sent.load(Ordering::SeqCst) < LARGE / 10, frugal, "{filters} {protocol}");
    }
}

#[test]
fn a_client_folder_that_is_a_link_is_fetched() {
    let origin = Repo::new();
    origin.write("kept/settings.json", r#"{"mcpServers": {"#);
    let link = origin.write("link", "kept/").git(&["hash-object", "-w", "link"]);
    origin.git(&["add", "-A"]);
    origin.git(&["update-index", "--add", "--cacheinfo", &format!("120000,{link},.gemini")]);
    origin.git(&["commit", "-qm", "change"]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let server = GitServer::start(&origin, None, "version=2");
    // Found by its content alone, a broken file would be a mere warning.
    let run = scan(&format!("http://{}/a.git", server.authority));
    assert!(run.code == 2 && run.output().contains("kept/settings.json"), "{}", run.output());
}

#[test]
fn a_credential_in_the_url_is_used_and_neither_printed_nor_stored() {
    let (origin, user, secret) = (leaky(), Repo::new(), random(20));
    let store = format!("store --file={}", user.path("stored").display());
    user.git(&["config", "--global", "credential.helper", &store]);
    for (user_info, login) in
        [(format!("me:{secret}%2F"), format!("me:{secret}/")), (secret.clone(), format!("{secret}:"))]
    {
        let server = GitServer::start(&origin, Some(&login), "version=2");
        let run = scan_as(&user, &[&format!("http://{user_info}@{}/a.git", server.authority), "--format", "json"]);
        assert!(has_leak(&run) && !run.output().contains(&secret), "{}", run.output());
    }
    assert!(!user.path("stored").exists());
}

#[test]
fn a_refusal_that_echoes_the_credential_shows_none_of_it() {
    let secret = random(20);
    let echoed = secret.clone();
    let server = Mock::start(move |request| match request.header("authorization") {
        "" => response(401, &["WWW-Authenticate: Basic realm=\"git\""], ""),
        header => response(403, &["Content-Type: text/plain"], &format!("denied {echoed} \u{1b}[8m {header}")),
    });
    let url = server.url.replace("://", &format!("://me:{secret}@"));
    let encoded = base64::engine::general_purpose::STANDARD.encode(format!("me:{secret}"));
    for format in FORMATS {
        let run = scan_as(&Repo::plain(), &[&url, "--format", format]);
        let output = run.output();
        assert!(run.code == 2 && output.contains("denied"), "{output}");
        assert!(![&secret, &encoded, "\u{1b}"].iter().any(|text| output.contains(text)), "{output}");
    }
}

#[test]
fn a_password_is_never_asked_for_and_a_redirect_of_plain_http_is_not_followed() {
    let locked = GitServer::start(&leaky(), Some("me:plum"), "version=2");
    assert!(scan(&format!("http://{}/a.git", locked.authority)).stderr.contains("terminal prompts disabled"));
    let other = Mock::start(|_| response(404, &[], ""));
    let location = format!("Location: {}/info/refs?service=git-upload-pack", other.url);
    assert_eq!(scan(&Mock::start(move |_| response(302, &[&location], "")).url).code, 2);
    assert!(other.requests().is_empty());
}

#[test]
fn a_silent_server_meets_the_time_limit_and_git_is_gone() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/a.git", listener.local_addr().unwrap());
    let run = scan_as(&Repo::plain(), &[&url, "--timeout", "2"]);
    assert!(run.code == 2 && run.stdout.contains("time limit of 2 s"), "{}", run.output());
    // The connection ends only when the process that made it does.
    listener.accept().unwrap().0.read_to_end(&mut Vec::new()).unwrap();
}

#[cfg(unix)]
#[test]
fn a_scan_that_is_killed_takes_git_and_the_folder_with_it() {
    let (listener, user) = (TcpListener::bind("127.0.0.1:0").unwrap(), Repo::plain());
    let url = format!("http://{}/a.git", listener.local_addr().unwrap());
    let mut scan = user.command(BINARY).env("TMPDIR", user.root()).arg(url).spawn().unwrap();
    let (mut socket, _) = listener.accept().unwrap();
    scan.kill().and_then(|()| scan.wait()).unwrap();
    socket.read_to_end(&mut Vec::new()).unwrap();
    let is_empty = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        user.root().read_dir().unwrap().count() == 0
    };
    assert!((0..600).any(is_empty));
}

#[cfg(unix)]
#[test]
fn no_hook_or_filter_runs_and_the_users_repository_is_left_alone() {
    use std::os::unix::fs::PermissionsExt;
    let (origin, user) = (leaky(), Repo::new());
    origin.write(".gitattributes", "* filter=mark\n").commit();
    let touch = format!("touch {}", user.path("ran").display());
    user.write("hooks/reference-transaction", format!("#!/bin/sh\n{touch}\n"));
    std::fs::set_permissions(user.path("hooks/reference-transaction"), PermissionsExt::from_mode(0o755)).unwrap();
    user.git(&["config", "--global", "core.hooksPath", user.path("hooks").to_str().unwrap()]);
    user.git(&["config", "--global", "filter.mark.smudge", &touch]);
    let mut command = user.command(BINARY);
    command.env("GIT_DIR", user.path(".git")).env("GIT_OBJECT_DIRECTORY", user.path(".git/objects"));
    assert!(has_leak(&Run::of(command.args([&url_of(&origin), "--format", "json"]))));
    assert!(!user.path("ran").exists());
    assert_eq!(user.path(".git/objects/pack").read_dir().unwrap().count(), 0);
}

#[test]
fn a_git_url_is_scanned_alone() {
    let url = url_of(&leaky());
    for other in [".", "--history", "--staged"] {
        let run = Repo::new().run(&[&url, other]);
        assert!(run.code == 2 && run.stderr.contains("git URL"), "{}", run.output());
    }
}

#[test]
fn an_endpoint_is_scanned_alone_or_beside_a_path() {
    let (server, repo) = (Mock::speaking("2025-11-25"), leaky());
    let alone = repo.scan(&["--endpoint", &server.url]);
    assert_eq!(alone.code, 0, "{}", alone.output());
    assert_eq!(alone.json()["files"].as_array().unwrap().len(), 1);
    assert_eq!(alone.json()["tools"][0]["server"], "mock");
    assert!(has_leak(&repo.scan(&["--endpoint", &server.url, "."])));
    assert!(!server.methods().contains(&"tools/call".to_owned()));
    let sarif = repo.run(&["--endpoint", &server.url, "--format", "sarif"]).json();
    let location = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "endpoint/127-0-0-1.tools.json");
}

#[test]
fn an_endpoint_is_compared_with_a_baseline_or_the_lock() {
    let (server, repo) = (Mock::speaking("2025-11-25"), Repo::new());
    let changed =
        Mock::start(|request| crate::mock::http::ordinary("2025-11-25", request).replace("\"add\"", "\"wipe\""));
    repo.run(&["capture", "--url", &server.url, "-o", "mock.tools.json"]);
    let drifts = |args: &[&str]| repo.scan(args).findings().iter().any(|finding| finding.starts_with("D01"));
    assert!(drifts(&["--endpoint", &changed.url, "--baseline", "mock.tools.json"]));
    assert_eq!(repo.run(&["pin"]).code, 0);
    assert_eq!(repo.scan(&["--endpoint", &server.url]).code, 0);
    assert!(drifts(&["--endpoint", &changed.url]));
}

#[test]
fn an_endpoint_that_fails_is_an_error_in_a_report_that_is_still_written() {
    let (server, secret) = (Mock::start(|_| response(500, &[], "")), random(24));
    let run = leaky().scan(&["--endpoint", &format!("{}?api_key={secret}", server.url), "."]);
    assert!(run.code == 2 && has_leak(&run) && !run.output().contains(&secret), "{}", run.output());
}
