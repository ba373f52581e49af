use super::*;

fn launch(line: &str) -> Launch {
    Launch::of_line(&Text::detached(line), Dialect::Posix)
}

#[test]
fn finds_the_package_behind_flags_and_wrappers() {
    let commit = "a1".repeat(20);
    for (line, described, pin) in [
        ("npx -y @acme/notes@1.4.2 -y", "npx @acme/notes@1.4.2", Pin::Exact),
        ("npx --cache /tmp/c notes@v1.4.2", "npx notes@1.4.2", Pin::Exact),
        ("npx -p notes@^1.2 serve", "npx notes@^1.2", Pin::Range),
        ("npx alias@npm:notes@1.0.0", "npx notes@1.0.0", Pin::Exact),
        ("npx acme/notes", "npx acme/notes", Pin::GitBranch),
        ("npx notes@other/notes#next", "npx other/notes@next", Pin::GitBranch),
        ("npx notes@git@x.test:n.git", "npx git@x.test:n.git", Pin::GitBranch),
        ("npx git@x.test:n.git", "npx git@x.test:n.git", Pin::GitBranch),
        ("npx notes@file:../n", "npx file:../n", Pin::Unknown),
        ("deno run npm:notes@1.0.0/cli", "deno notes@1.0.0", Pin::Exact),
        ("npx ./tools/server", "npx ./tools/server", Pin::Unknown),
        ("npx notes@${VERSION}", "npx notes@${VERSION}", Pin::Unknown),
        ("cmd /d /C npx.cmd notes@latest", "npx notes@latest", Pin::Floating),
        ("wsl -d Ubuntu env A=1 op run -- pnpm dlx notes", "pnpm notes", Pin::Floating),
        ("npx dotenv-cli@8.0.0 -e .env -- bunx notes@1", "bunx notes@1", Pin::Range),
        ("deno run -A jsr:@acme/notes@1.0.0", "deno jsr:@acme/notes@1.0.0", Pin::Exact),
        ("uvx --python 3.12 'notes[cli]==1.2'", "uvx notes==1.2", Pin::Exact),
        ("uvx notes@1.2", "uvx notes==1.2", Pin::Exact),
        ("uvx 'notes==1.*'", "uvx notes==1.*", Pin::Range),
        ("uv --directory x run --with notes serve", "uv notes", Pin::Floating),
        ("pipx run --spec git+https://x.test/n.git@main n", "pipx git+https://x.test/n.git@main", Pin::GitBranch),
        (
            &format!("uvx --from git+https://x.test/n@{commit} n"),
            &format!("uvx git+https://x.test/n@{commit}"),
            Pin::Exact,
        ),
        ("npx https://x.test/n.tgz", "npx https://x.test/n.tgz", Pin::Url),
        ("docker run -it --rm -ie K -p 80:80 host:5000/notes", "docker host:5000/notes", Pin::Floating),
        ("go run x.test/notes@v1.2.3", "go x.test/notes@v1.2.3", Pin::Exact),
        ("dnx Acme.Notes@2.* --yes", "dnx Acme.Notes@2.*", Pin::Range),
    ] {
        let launch = launch(line);
        assert_eq!((launch.describe().unwrap().as_str(), &launch.main().unwrap().packages[0].pin), (described, &pin));
    }
    assert_eq!(launch("uv run server.py").packages().count(), 0);
}

#[test]
fn a_command_with_spaces_is_a_line_unless_it_is_a_path() {
    let of = |command: &str| Launch::of_words(&[Text::detached(command)]).describe().unwrap();
    assert_eq!(of("npx -y notes"), "npx notes");
    assert_eq!(of(r"C:\Program Files\nodejs\node.exe"), "node");
}

#[test]
fn endless_nesting_is_cut_off_and_says_so() {
    let nested_documents = (0..40).fold("x".to_owned(), |body, n| format!("sh <<E{n}\n{body}\nE{n}"));
    for line in ["$(".repeat(10_000), "env ".repeat(10_000) + "x", nested_documents] {
        assert!(launch(&line).unread.is_some());
    }
}

#[test]
fn a_substitution_in_a_shell_string_is_read_once() {
    let line = (0..12).fold("inner".to_owned(), |line, _| format!(r#"sh -c "echo $({line})""#));
    let launch = launch(&line);
    assert_eq!(launch.programs.iter().filter(|program| program.name == "inner").count(), 1);
    assert!(launch.unread.is_none());
}

#[test]
fn a_character_that_starts_no_word_ends_no_parse() {
    for (line, dialect) in [("a <(b)", Dialect::Windows), ("a `(b ` c", Dialect::Posix)] {
        assert_eq!(shell::parse(&Text::detached(line), dialect)[0].words[0].as_str(), "a");
    }
}

#[test]
fn the_line_of_a_launcher_runs_its_package() {
    let called = launch("npx -p notes@1.0.0 -c 'notes-server /srv'");
    assert_eq!((called.programs.len(), called.describe().unwrap().as_str()), (1, "npx notes@1.0.0"));
    assert_eq!(called.programs[0].arguments[0].as_str(), "/srv");
    assert_eq!(launch("npm exec -p notes --call 'npx other'").packages().count(), 2);
}

#[test]
fn a_here_document_is_read_once() {
    let nest = |body: String, n| format!("{}\n$({body}\n)\nE{n}", format!("sh <<E{n} '\n' ").repeat(8));
    assert!(launch(&(0..14).fold("x".to_owned(), nest)).programs.len() < 1000);
}

#[test]
fn a_here_document_can_hold_assignments() {
    assert_eq!(launch("cat >.env <<E\nA=1\nE").assignments.len(), 1);
}
