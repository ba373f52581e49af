//! The servers and tools that a scan saw, and which of them are clean.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{AgentFileItem, CaptureItem, ServerEntry, ServerItem, ToolItem};
use crate::check::rules::Check;
use crate::check::rules::Finding;
use crate::check::scan::Outcome;
use crate::detect::command::Pin;
use crate::detect::safe::Masker;
use crate::detect::secrets::urls;
use crate::model::{CaptureOrigin, Server, Transport};
use crate::support::fingerprint;
use crate::support::host::HostScope;
use crate::support::severity::Severity;

/// Each finding that keeps a server or tool from being clean, once for each file that it is about.
fn blemishes(outcome: &Outcome) -> impl Iterator<Item = (&str, &Finding)> {
    let of_session = |finding: &Finding| finding.rule.checks.iter().any(|check| matches!(check, Check::Session(_)));
    let counted = outcome
        .findings
        .iter()
        .filter(move |finding| finding.severity > Severity::Info && finding.commit.is_none() && !of_session(finding));
    counted.flat_map(|finding| {
        let related = finding.related.iter().map(|related| related.place.file.path.as_str());
        related.chain([finding.path()]).map(move |file| (file, finding))
    })
}

pub fn servers(outcome: &Outcome, masker: &Masker) -> Vec<ServerItem> {
    let unclean: HashSet<_> = blemishes(outcome).map(|(file, finding)| (file, finding.server.as_deref())).collect();
    let servers: Vec<&Server> = outcome.project.servers().collect();
    let items = servers.into_par_iter().with_min_len(64).map(|server| {
        let clean = !unclean.contains(&(server.path(), Some(server.name.as_str())));
        let package = server.launch.main().and_then(|program| program.packages.first());
        let entry = ServerEntry {
            file: masker.name(server.path()),
            name: masker.name(&server.name),
            transport: masker.name(&server.transport.to_string()),
            disabled: server.disabled,
            target: masker.text(&server.target()),
            server: Some(masker.text(&server.subject())),
            package: package.map(|package| masker.text(&package.id())),
            version: package.and_then(|package| package.version.as_deref()).map(|version| masker.text(version)),
        };
        ServerItem { entry, clean, checked: clean.then(|| checked(server)) }
    });
    items.collect()
}

fn checked(server: &Server) -> String {
    let encrypted = server
        .url
        .as_ref()
        .is_some_and(|url| ["https:", "wss:"].iter().any(|scheme| url.to_lowercase().starts_with(scheme)));
    let host = server.url.as_deref().and_then(urls::parse).map(|url| url.host);
    let pinned = server.launch.packages().any(|package| package.pin == Pin::Exact);
    let how = match server.transport {
        _ if server.disabled => "disabled",
        Transport::Stdio if pinned => "stdio; top-level package pinned",
        Transport::Stdio => "stdio; pinning not checked",
        _ if encrypted => "HTTPS",
        _ if host.is_some_and(|host| HostScope::of(host) == HostScope::Loopback) => "loopback",
        _ if host.is_some() => "not encrypted",
        _ => "address not known",
    };
    format!("{how}; no credential found in the file")
}

pub fn tools(outcome: &Outcome, masker: &Masker, with_fingerprints: bool) -> (Vec<CaptureItem>, Vec<ToolItem>) {
    // A tool from source code can be spread over files, so for it any file counts.
    let files = |(file, finding)| [(Some(file), finding), (None, finding)];
    let unclean: HashSet<_> = blemishes(outcome)
        .flat_map(files)
        .map(|(file, finding): (_, &Finding)| (file, finding.server.as_deref(), finding.tool.as_deref()))
        .collect();
    let (mut captures, mut tools) = (Vec::new(), Vec::<ToolItem>::new());
    for capture in outcome.project.captures() {
        let (server, file) = (masker.name(&capture.server), masker.name(&capture.home().file.path));
        let (first, in_source) = (tools.len(), capture.origin == CaptureOrigin::Source);
        tools.par_extend(capture.tools.par_iter().with_min_len(16).map(|tool| {
            let mut seen = HashSet::new();
            let parameters = tool
                .parameters
                .list
                .iter()
                .filter(|parameter| parameter.depth == 0 && seen.insert(parameter.name.as_str()));
            ToolItem {
                file: if in_source && capture.package.is_none() {
                    masker.name(&tool.name.file().path)
                } else {
                    file.clone()
                },
                server: server.clone(),
                name: masker.name(&tool.name),
                class: tool.profile.class,
                legs: tool.profile.legs.names(),
                parameters: parameters.map(|parameter| masker.name(&parameter.name)).collect(),
                fingerprint: if with_fingerprints { tool.fingerprint() } else { String::new() },
                clean: !unclean.contains(&(
                    (!in_source).then(|| capture.path()),
                    Some(capture.server.as_str()),
                    Some(tool.name.as_str()),
                )),
            }
        }));
        captures.push(CaptureItem {
            file,
            server,
            package: capture.package.as_ref().map(|package| masker.name(&package.label)),
            complete: capture.open_cursor.is_none(),
            fingerprint: fingerprint::of_list(tools[first..].iter().map(|tool| tool.fingerprint.as_str()).collect()),
            instructions_fingerprint: capture
                .instructions
                .as_ref()
                .map(|text| fingerprint::of_json(&text.as_str().into())),
            tools: capture.tools.len(),
        });
    }
    (captures, tools)
}

pub fn agent_files(outcome: &Outcome) -> Vec<AgentFileItem> {
    let masker = &outcome.masker;
    let items = crate::check::inventory::of(&outcome.project, masker, &|path| outcome.scope.in_root(path));
    let shown = items.into_par_iter().with_min_len(64).map(|item| AgentFileItem {
        file: masker.name(&item.place.file.path),
        line: item.place.position().line,
        kind: item.record.kind,
        name: masker.name(&item.record.name),
        detail: masker.name(&item.record.detail),
        fingerprint: item.record.digest,
    });
    shown.collect()
}
