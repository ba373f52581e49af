//! Tools and their data flows, from server source code that is parsed and never run.
//!
//! Each language is lowered to one small language (`ir`). One evaluator (`eval`) works through that, while `declare`
//! notes the tools that it meets and `taint` follows their arguments.

mod declare;
mod eval;
mod files;
mod ir;
mod limits;
mod lower;
mod packages;
mod select;
mod taint;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::{Capture, CaptureOrigin, File, FileKind, Tool};
use crate::repo::discover::Input;
use crate::support::problem::Problem;
use crate::support::syntax::{Document, Place};
use declare::{Extracted, Identity};
use eval::Machine;
use files::{MAX_CODE_BYTES, SourceFile, Sources};
use packages::{Manifest, Package};
use select::{Role, starts_server};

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
        let read = |package: &Package| read_package(&sources, package);
        let (captures, warnings): (Vec<_>, Vec<_>) = packages::with_sdk(&sources).par_iter().map(read).unzip();
        // Packages that share a file each warn of it.
        let mut said = BTreeSet::new();
        let is_new = |problem: &Problem| said.insert((problem.path.clone(), problem.message.clone()));
        problems.extend(warnings.into_iter().flatten().filter(is_new));
        (files_of(&sources, captures.into_iter().flatten()), problems)
    })
}

fn read_package(sources: &Sources, package: &Package) -> (Vec<Capture>, Vec<Problem>) {
    let files = || package.files.iter().map(|file| &sources.files[*file]);
    let main = files().find(|file| starts_server(&file.input.bytes));
    let main = main.or_else(|| files().next().filter(|_| package.manifest.is_some_and(Manifest::names_a_server)));
    let mut machine = Machine::new(sources);
    let lost = machine.discover(&package.files, main.is_some());
    let root = package.manifest.map_or("", |manifest| &manifest.root);
    let (tools, only) = (machine.extract(root), machine.only_server(root));

    let declaring = package.files.iter().filter(|file| sources.files[**file].may_declare());
    let needed: BTreeSet<_> = declaring.chain(machine.modules.keys()).collect();
    let mut problems: Vec<Problem> = needed.into_iter().filter_map(|file| unparsed(&sources.files[*file])).collect();
    if let Some(file) = main.filter(|_| tools.is_empty()) {
        problems
            .push(Problem::warning(&file.input.path, format!("no tools were found in this server's code; {ADVICE}")));
    } else if let Some(site) = lost {
        let message = format!("tools are declared here under names that are only known at run time; {ADVICE}");
        problems.push(limits::warning_at(&site, message));
    }
    problems.extend(machine.heap.cuts.warnings());
    (captures(tools, only, package.manifest), problems)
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
