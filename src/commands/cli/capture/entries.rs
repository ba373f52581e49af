//! Capturing the servers of the repository's own configs, which needs consent.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::{Args, save};
use crate::commands::cli::Exit;
use crate::commands::mcp_client::capture::Request;
use crate::commands::mcp_client::{Target, configured};
use crate::detect::safe::Masker;
use crate::model::{File, Project, Server, Transport};
use crate::repo::discover::Scope;
use crate::report::output::log;
use crate::support::phrases::some_of;

type Entry<'a> = (&'a File, &'a Server);

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let project = load(args)?;
    let masker = crate::model::masker_of([&project]);
    let say = |line: &str| log(masker.name(line).unescaped());
    let mut exit = Exit::Passed;
    let mut fail = |name: &str, error: anyhow::Error| {
        say(&format!("error: `{name}`: {error:#}"));
        exit = Exit::Error;
    };
    for problem in project.gaps.iter().filter(|gap| gap.live) {
        match args.all_remote {
            true => fail(&problem.path, anyhow::anyhow!("{}", problem.message)),
            false => say(&format!("warning: `{}`: {}", problem.path, problem.message)),
        }
    }
    let (mut planned, mut paths) = (Vec::new(), HashSet::new());
    for (name, entries) in chosen(&project, args, &masker)? {
        let path = destination(name, args);
        let prepared = prepare(&entries, args).and_then(|prepared| {
            ensure!(
                paths.insert(path.to_string_lossy().to_lowercase()),
                "another server is saved as {}",
                path.display()
            );
            Ok(prepared)
        });
        match prepared {
            Ok((request, plan)) => {
                plan.iter().for_each(|line| say(line));
                planned.push((name, request, path));
            }
            Err(error) => fail(name, error),
        }
    }
    if !planned.is_empty() && !args.yes {
        confirm()?;
    }
    for (name, request, path) in planned {
        save(&request, Some(&path)).unwrap_or_else(|error| fail(name, error));
    }
    Ok(exit)
}

fn load(args: &Args) -> anyhow::Result<Project> {
    let mut scope = Scope::new(&std::env::current_dir()?, args.from.as_slice())?;
    if args.from.is_none() {
        scope.paths = vec![scope.root.clone()];
    }
    crate::read::on_disk(&scope)
}

/// The entries of each name that is to be captured.
fn chosen<'a>(project: &'a Project, args: &Args, masker: &Masker) -> anyhow::Result<BTreeMap<&'a str, Vec<Entry<'a>>>> {
    let mut entries: BTreeMap<&str, Vec<Entry>> = BTreeMap::new();
    for file in project.files.iter().filter(|file| !file.sample) {
        for server in file.config.iter().flat_map(|config| &config.servers) {
            let is_remote = server.url.is_some() && server.transport != Transport::Stdio;
            if !args.all_remote || is_remote && !server.disabled {
                entries.entry(&server.name).or_default().push((file, server));
            }
        }
    }
    let Some(wanted) = &args.server else {
        ensure!(!entries.is_empty(), "no config here has an enabled remote server");
        return Ok(entries);
    };
    match entries.remove_entry(wanted.as_str()) {
        Some(found) => Ok(BTreeMap::from([found])),
        None if entries.is_empty() => bail!("no config here has a server"),
        None => bail!(
            "no config here has a server `{wanted}`; there are: {}",
            some_of(entries.keys().map(|name| masker.text(name)), 20)
        ),
    }
}

/// The request, and the lines that say what it will do.
fn prepare(entries: &[Entry], args: &Args) -> anyhow::Result<(Request, Vec<String>)> {
    // Each client has its own copy of an entry, in its own syntax for references.
    let targets: HashSet<String> = entries.iter().map(|(_, server)| server.target()).collect();
    let (1, Some((file, server))) = (targets.len(), entries.iter().min_by_key(|(file, _)| file.path().len())) else {
        let paths = some_of(entries.iter().map(|(file, _)| file.path()), 8);
        bail!("this name stands for different servers in {paths}; choose one with --from");
    };
    let (mut request, mut variables) = configured::request(server, &file.secrets)?;
    variables.extend(args.apply(&mut request)?);
    let masker = request.sent.masker();
    let plan =
        plan(server, &request.target, &variables).iter().map(|line| masker.name(line).unescaped().to_owned()).collect();
    Ok((request, plan))
}

fn plan(server: &Server, target: &Target, variables: &BTreeSet<String>) -> Vec<String> {
    let mut lines = vec![format!("`{}` in {}", server.name, server.path())];
    match target {
        Target::Http(endpoint) => {
            let written = server.url.as_deref().map(crate::detect::secrets::urls::redacted).unwrap_or_default();
            let is_plain = written.split('/').nth(2) == Some(endpoint.authority());
            lines.push(format!("  connects to: {}", if is_plain { &written } else { endpoint.authority() }));
        }
        Target::Stdio(launch) => {
            let quoted = |word: &str| if word.contains(' ') { format!("'{word}'") } else { word.to_owned() };
            let words: Vec<_> = server.command.iter().map(|word| quoted(word)).collect();
            lines.push(format!("  runs, with your rights: {}", words.join(" ")));
            lines.extend(launch.folder.iter().map(|folder| format!("  in: {}", folder.display())));
            // Names only: any value may be a secret that no rule recognises.
            let names = some_of(server.env.iter().map(|pair| &pair.name), usize::MAX);
            lines.extend((!names.is_empty()).then(|| format!("  sets: {names}")));
        }
    }
    if !variables.is_empty() {
        lines.push(format!("  hands over your variables: {}", some_of(variables, usize::MAX)));
    }
    lines.extend(server.env_file.as_ref().map(|_| "  its env file is not opened; use --env".to_owned()));
    lines
        .extend(server.headers_helper.as_ref().map(|_| "  its headers helper is not run; use --header-env".to_owned()));
    lines
}

fn confirm() -> anyhow::Result<()> {
    let attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    ensure!(attended, "the repository chose what is shown above; if you trust it, add --yes");
    log("The repository chose this. Go ahead? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "nothing was captured");
    Ok(())
}

fn destination(name: &str, args: &Args) -> PathBuf {
    match &args.output {
        Some(folder) if args.all_remote => folder.join(file_name(name)),
        Some(file) => file.clone(),
        None => file_name(name).into(),
    }
}

fn file_name(server: &str) -> String {
    let plain = |character: char| if character.is_alphanumeric() || character == '_' { character } else { '-' };
    let stem: String = crate::detect::safe::line(server).unescaped().chars().map(plain).take(60).collect();
    match stem.trim_matches('-') {
        "" => "server.tools.json".to_owned(),
        stem => format!("{stem}.tools.json"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_leave_the_folder() {
        let names = ["crm", "../../.git/hooks", "@acme/db", "..", "C:\\x"].map(super::file_name);
        assert_eq!(names, ["crm", "git-hooks", "acme-db", "server", "C--x"].map(|stem| format!("{stem}.tools.json")));
    }
}
