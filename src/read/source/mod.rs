//! Tools and their data flows, from server source code that is parsed and never run.
//!
//! Each language is lowered to one small language (`ir`). One evaluator (`eval`) works through that, while `declare`
//! notes the tools that it meets and `taint` follows their arguments.

mod declare;
mod eval;
mod files;
pub mod ir;
mod limits;
pub mod lower;
mod manifest;
mod packages;
mod select;
mod taint;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use declare::{Extracted, Identity};
use eval::Machine;
use files::{FileId, MAX_CODE_BYTES, SourceFile, Sources};
use manifest::Manifest;
use packages::Package;
use rayon::prelude::*;
use select::{Role, starts_server};

use crate::model::{Capture, CaptureOrigin, File, FileKind, Tool};
use crate::repo::discover::Input;
use crate::support::problem::Problem;
use crate::support::syntax::{Document, Place, Span};

/// The evaluator recurses as deep as its own limit, which needs more than a thread's usual stack.
const STACK_BYTES: usize = 128 << 20;
const ADVICE: &str = "capture this server and scan that";

/// Reads all the inputs that [`wants`] chose. Returns the files that findings can point into.
pub fn read(inputs: Vec<Input>) -> (Vec<File>, Vec<Problem>) {
    let (mut code, mut manifests, mut foreign) = (Vec::new(), Vec::new(), BTreeMap::new());
    for input in inputs {
        match select::role(&input.path) {
            Some(Role::Code(language)) => code.push((input, language)),
            Some(Role::Manifest(language)) => manifests.extend(Manifest::read(&input, language)),
            Some(Role::Foreign(language)) if starts_server(&input.bytes) => {
                let first = foreign.entry(language).or_insert_with(|| input.path.clone());
                *first = input.path.min(first.clone());
            }
            _ => {}
        }
    }
    let unread = |(language, path): (&str, String)| {
        Problem::warning(&path, format!("tools are not extracted from {language}; {ADVICE}"))
    };
    let mut problems: Vec<Problem> = foreign.into_iter().map(unread).collect();
    let Some(first) = code.first().map(|(input, _)| input.path.clone()) else { return (Vec::new(), problems) };
    let Ok(pool) = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() else {
        return (Vec::new(), vec![Problem::error(&first, "no threads could be started to read source code")]);
    };
    pool.install(|| {
        let sources = Sources::new(code, manifests);
        let packages = packages::with_sdk(&sources);
        let mut readings: Vec<Reading> = packages.par_iter().map(|package| read_package(&sources, package)).collect();
        problems.extend(warnings(&sources, &mut readings));
        list_once(&sources, &mut readings);
        let captures = readings.into_iter().flat_map(|read| captures(read.tools, read.only, read.package.manifest));
        (files_of(&sources, captures), problems)
    })
}

/// What one package yields, also from the code of siblings that it imports.
struct Reading<'a> {
    package: &'a Package<'a>,
    tools: Vec<Extracted>,
    only: Option<Identity>,
    /// The files that it ran.
    used: Vec<FileId>,
    sites: declare::Sites,
    cuts: Vec<Problem>,
}

fn read_package<'a>(sources: &Sources, package: &'a Package) -> Reading<'a> {
    let mut machine = Machine::new(sources);
    let sites = machine.discover(&package.files, package.serves);
    let root = package.manifest.map_or("", |manifest| &manifest.root);
    let (tools, only) = (machine.extract(root), machine.only_server(root));
    let used = machine.modules.keys().copied().collect();
    Reading { package, tools, only, used, sites, cuts: machine.heap.cuts.warnings() }
}

/// A library that only registers what its siblings hand it has lost no tools.
fn warnings(sources: &Sources, readings: &mut [Reading]) -> Vec<Problem> {
    let (mut needed, mut lent, mut named) = (BTreeSet::<FileId>::new(), HashSet::<FileId>::new(), BTreeSet::new());
    for reading in readings.iter() {
        let declaring = reading.package.files.iter().filter(|file| sources.files[**file].may_declare());
        needed.extend(declaring.chain(&reading.used));
        lent.extend(reading.used.iter().filter(|_| !reading.tools.is_empty()));
        named.extend(reading.sites.named.iter().cloned());
    }
    let mut problems: Vec<Problem> = needed.into_iter().filter_map(|file| unparsed(&sources.files[file])).collect();
    for reading in readings {
        let lost = reading.sites.lost.iter().find(|site| !named.contains(&position(site)));
        if let Some(main) = reading.package.main.filter(|main| reading.tools.is_empty() && !lent.contains(main)) {
            let message = format!("no tools were found in this server's code; {ADVICE}");
            problems.push(Problem::warning(&sources.files[main].input.path, message));
        } else if let Some(site) = lost {
            let message = format!("tools are declared here under names that are only known at run time; {ADVICE}");
            problems.push(limits::warning_at(site, message));
        }
        problems.append(&mut reading.cuts);
    }
    let mut said = HashSet::new();
    problems.retain(|problem| said.insert((problem.path.clone(), problem.message.clone())));
    problems
}

fn position(place: &Place) -> (String, Span) {
    (place.file.path.clone(), place.span)
}

/// A tool that several packages import stays with the one that holds its code, or else with the first.
fn list_once(sources: &Sources, readings: &mut [Reading]) {
    let identity = |tool: &Tool| (position(&tool.name.place()), tool.name.to_string());
    let mut keepers = BTreeMap::new();
    for (at, reading) in readings.iter().enumerate() {
        for Extracted { tool, .. } in &reading.tools {
            let file = sources.find(&tool.name.file().path);
            let keeper = keepers.entry(identity(tool)).or_insert(at);
            if file.is_some_and(|file| reading.package.files.binary_search(&file).is_ok()) {
                *keeper = at;
            }
        }
    }
    for (at, reading) in readings.iter_mut().enumerate() {
        reading.tools.retain(|found| keepers.get(&identity(&found.tool)) == Some(&at));
    }
}

fn unparsed(file: &SourceFile) -> Option<Problem> {
    let (parsed, path) = (file.parsed(), &file.input.path);
    let Some(code) = &parsed.code else {
        let limit = MAX_CODE_BYTES >> 20;
        return Some(Problem::warning(path, format!("not read for tools: it is over {limit} MiB or does not parse")));
    };
    let cut = code.cut.map(|at| (at, "reading was cut short here: the code nests too deep or runs on too long"));
    let error = code.error.filter(|_| file.may_declare()).map(|at| (at, "syntax error; tools near it may be missed"));
    let (at, message) = cut.or(error)?;
    Some(Problem { position: Some(parsed.document.position(at)), ..Problem::warning(path, message) })
}

/// One capture for each server that the package names. Other tools go by the name of the package.
fn captures(tools: Vec<Extracted>, only: Option<Identity>, manifest: Option<&Manifest>) -> Vec<Capture> {
    let mut servers: BTreeMap<String, (Option<Identity>, Vec<Tool>)> = BTreeMap::new();
    for Extracted { tool, server } in tools {
        let server = only.clone().or(server);
        let name = server.as_ref().map(|server| server.name.to_string()).or(manifest.map(|found| found.name.clone()));
        servers.entry(name.unwrap_or_else(|| "server".into())).or_insert((server, Vec::new())).1.push(tool);
    }
    let capture = |(name, (server, tools)): (String, (Option<Identity>, Vec<Tool>))| {
        let place = server.as_ref().map(|server| &server.name).or(tools.first().map(|tool| &tool.name))?.place();
        let mut capture = Capture::new(name, place, CaptureOrigin::Source, tools);
        capture.instructions = server.and_then(|server| server.instructions);
        Some(capture)
    };
    servers.into_iter().filter_map(capture).collect()
}

fn files_of(sources: &Sources, captures: impl Iterator<Item = Capture>) -> Vec<File> {
    let mut files: BTreeMap<String, File> = BTreeMap::new();
    let open = |document: &Arc<Document>| {
        document.allow_excerpts(Vec::new(), Vec::new());
        let input = sources.find(&document.path).map(|file| &sources.files[file].input);
        let named = input.is_some_and(|input| input.origin == crate::repo::discover::Origin::Named);
        File {
            named,
            sample: input.is_some_and(|input| input.sample),
            ..File::new(Arc::clone(document), FileKind::Source)
        }
    };
    for capture in captures {
        let mut add = |place: &Place| {
            if !files.contains_key(&place.file.path) {
                files.insert(place.file.path.clone(), open(&place.file));
            }
        };
        capture.instructions.iter().for_each(|text| add(&text.place()));
        for tool in &capture.tools {
            tool.definition.walk(&mut |key, node| key.map(Place::from).iter().chain([&node.place]).for_each(&mut add));
            for flow in &tool.flows {
                flow.steps.iter().map(|step| &step.place).chain([&flow.call]).chain(&flow.check).for_each(&mut add);
            }
        }
        files.entry(capture.path().to_owned()).or_insert_with(|| open(&capture.place.file)).captures.push(capture);
    }
    files.into_values().collect()
}
