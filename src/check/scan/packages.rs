//! Under `--packages`: joining each entry's package to the project.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::detect::command::{Package, registries};
use crate::model::{Consequence, EntryPackage, NO_OWN_TOOLS, PackageState, Project, Server};
use crate::read::{self, Packaged};
use crate::repo::registry::{self, Registries, Release};
use crate::support::problem::Problem;

/// An enabled entry that starts a package.
struct Wanted {
    file: usize,
    server: String,
    package: Package,
    /// The registries that the entry itself names.
    hosts: Vec<String>,
    /// A committed capture shows its tools, or they are a remote server's.
    needs_tools: bool,
}

type Fetched = anyhow::Result<Result<(Release, Packaged), String>>;

/// With a base, only the servers that the change touches are fetched.
pub fn join(project: &mut Project, base: Option<&mut Project>) -> anyhow::Result<()> {
    let touched = base.as_deref().map(|base| touched(project, base));
    let [now, then] = [Some(&*project), base.as_deref()]
        .map(|side| side.map(|side| wanted(side, touched.as_ref())).unwrap_or_default());
    if now.is_empty() {
        return Ok(());
    }
    let registries = Registries::of_user()?;
    let is_users = |wanted: &&Wanted| wanted.hosts.iter().all(|host| registries.is_at(&wanted.package, host));
    let packages: BTreeMap<String, &Package> =
        now.iter().chain(&then).filter(is_users).map(|wanted| (key(&wanted.package), &wanted.package)).collect();
    let fetch = |package: &&Package| -> Fetched {
        Ok(match registries.resolve(package)? {
            Ok(release) => {
                let read = Packaged::read(registries.open(&release)?, &release.label())?;
                Ok((release, read))
            }
            Err(lack) => Err(lack),
        })
    };
    let results = registry::side_by_side(&Vec::from_iter(packages.values().copied()), fetch)?;
    let fetched: HashMap<&String, Fetched> = packages.keys().zip(results).collect();
    for (side, wanted) in [(Some(project), &now), (base, &then)] {
        let Some(side) = side else { continue };
        wanted
            .iter()
            .for_each(|wanted| attach(side, wanted, fetched.get(&key(&wanted.package)).filter(|_| is_users(&wanted))));
        read::group_sessions(side);
    }
    Ok(())
}

fn key(package: &Package) -> String {
    format!("{}:{package}", package.ecosystem.prefix())
}

fn package_of(server: &Server) -> Option<&Package> {
    server.launch.main()?.packages.first().filter(|package| !server.disabled && registry::serves(package))
}

/// The names of the servers that have a new entry, another package or a new auto-approval.
fn touched(project: &Project, base: &Project) -> HashSet<String> {
    let facts = |side: &Project| {
        let entries = side.servers().filter_map(|server| {
            Some((server.name.to_string(), format!("{} {}", server.path(), key(package_of(server)?))))
        });
        let approvals =
            side.configs().flat_map(|config| &config.settings).filter_map(|setting| match &setting.consequence {
                Consequence::ApprovesTool(tool) => Some((setting.server.clone()?, tool.clone())),
                Consequence::ApprovesServer => Some((setting.server.clone()?, "*".to_owned())),
                _ => None,
            });
        entries.chain(approvals).collect::<BTreeSet<_>>()
    };
    facts(project).difference(&facts(base)).map(|(server, _)| crate::model::rule_name(server)).collect()
}

fn wanted(project: &Project, touched: Option<&HashSet<String>>) -> Vec<Wanted> {
    let captured = project.sessions.iter().flat_map(|session| session.entries(project));
    let captured: HashSet<*const Server> = captured.map(|(entry, _)| std::ptr::from_ref(entry)).collect();
    let configs = project
        .files
        .iter()
        .enumerate()
        .filter(|(_, file)| !file.sample)
        .filter_map(|(at, file)| Some((at, file.config.as_ref()?)));
    let servers = configs
        .filter(|(_, config)| config.project.is_some())
        .flat_map(|(at, config)| config.servers.iter().map(move |server| (at, server)));
    let servers = servers
        .filter(|(_, server)| touched.is_none_or(|touched| touched.contains(&crate::model::rule_name(&server.name))));
    let one = |(file, server): (usize, &Server)| {
        let hosts = registries::unusual(&server.launch, server.variables())
            .iter()
            .map(|registry| registry.host.to_owned())
            .collect();
        let needs_tools = !captured.contains(&std::ptr::from_ref(server)) && server.launch.bridged.is_empty();
        Some(Wanted { file, server: server.name.to_string(), package: package_of(server)?.clone(), hosts, needs_tools })
    };
    servers.filter_map(one).collect()
}

/// `fetched` is `None` where the entry names a registry of its own.
fn attach(project: &mut Project, wanted: &Wanted, fetched: Option<&Fetched>) {
    let Wanted { server, package, .. } = wanted;
    let place = package.spec.place();
    let problem = |fatal, what: &str| Problem {
        fatal,
        position: Some(place.position()),
        ..Problem::error(&place.file.path, format!("the package of server `{server}`, `{package}`, {what}"))
    };
    let entry = |label, state| EntryPackage { server: server.clone(), place: place.clone(), label, state };
    let (release, read) = match fetched {
        None => {
            return project
                .problems
                .push(problem(false, "comes from a registry that is not yours, so its tools are unknown"));
        }
        Some(Err(error)) => return project.problems.push(problem(true, &format!("was not read: {error:#}"))),
        Some(Ok(Err(lack))) => return project.packages.push(entry(key(package), PackageState::Missing(lack.clone()))),
        Some(Ok(Ok(found))) => found,
    };
    let entry = entry(
        release.label(),
        PackageState::Read { contents: Arc::clone(&read.contents), notice: release.notice.clone() },
    );
    let capture = read.capture(&entry).filter(|_| wanted.needs_tools);
    let unread = read
        .contents
        .gaps
        .iter()
        .find(|gap| gap.live || capture.is_some() && !gap.message.starts_with("the data flow"));
    let in_part = unread.map(|gap| format!("was read in part: `{}`: {}", gap.path, gap.message));
    let remark = in_part.or_else(|| (wanted.needs_tools && capture.is_none()).then(|| NO_OWN_TOOLS.to_owned()));
    project.problems.extend(remark.map(|remark| problem(false, &remark)));
    project.files[wanted.file].captures.extend(capture);
    project.packages.push(entry);
}
