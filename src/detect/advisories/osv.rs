//! OSV records, one or many to a file.

use std::ops::Bound;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::version::Version;
use super::{Advisory, Kind, Table};
use crate::detect::command::Ecosystem;
use crate::support::severity::Severity;
use crate::support::syntax::{self, Document, Node, Syntax, Text};

pub fn read(path: &Path, table: &mut Table) -> anyhow::Result<()> {
    let mut records = 0;
    for entry in ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_name(Ord::cmp).build() {
        let entry = entry.context("--advisories")?;
        let is_json = entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        if entry.path().is_file() && (is_json || entry.depth() == 0) {
            records +=
                file(entry.path(), table).with_context(|| format!("--advisories: {}", entry.path().display()))?;
        }
    }
    ensure!(records > 0, "--advisories: {} holds no OSV record", path.display());
    Ok(())
}

fn file(path: &Path, table: &mut Table) -> anyhow::Result<usize> {
    ensure!(
        path.metadata()?.len() <= syntax::MAX_FILE_BYTES,
        "larger than the limit of 64 MiB; give a folder of records"
    );
    let document = Document::new("", syntax::decode(&std::fs::read(path)?));
    let roots = match syntax::parse(&Text::of(&document), Syntax::Json) {
        Ok(roots) => roots,
        Err(error) => bail!("line {}: {}", error.place.position().line, error.message),
    };
    let lists = roots.iter().map(|root| root.get("vulns").unwrap_or(root));
    let records: Vec<&Node> = lists
        .flat_map(|list| std::iter::once(list).chain(list.items()))
        .filter(|record| record.text_of("id").is_some())
        .collect();
    for record in records.iter().filter(|record| record.get("withdrawn").is_none()) {
        for affected in items(record, "affected") {
            let package = |key| affected.at(&["package", key]).and_then(Node::text);
            let Some((ecosystem, name)) =
                package("ecosystem").and_then(|name| Ecosystem::named(name)).zip(package("name"))
            else {
                continue;
            };
            table
                .entry((ecosystem, ecosystem.normalize(name)))
                .or_default()
                .extend(advisories(record, affected, ecosystem));
        }
    }
    Ok(records.len())
}

fn items<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map(Node::items).unwrap_or_default()
}

fn advisories(record: &Node, affected: &Node, ecosystem: Ecosystem) -> Vec<Advisory> {
    let aliases = items(record, "aliases").iter().filter_map(Node::text);
    let ids: Vec<String> = record.text_of("id").into_iter().chain(aliases).map(Text::to_string).collect();
    let kind = if ids.iter().any(|id| id.starts_with("MAL-")) { Kind::Malicious } else { Kind::Vulnerable };
    let rating = rating(affected).or_else(|| rating(record));
    let flaws = Vec::from_iter(record.text_of("summary").and_then(|summary| shortened(summary)));
    let listed = items(affected, "versions")
        .iter()
        .filter_map(Node::scalar)
        .map(|one| (one.to_string(), Bound::Included(one.to_string())));
    let ranges = items(affected, "ranges")
        .iter()
        .filter(|range| range.text_of("type").is_none_or(|kind| kind.as_str() != "GIT"));
    let spans = ranges.flat_map(|range| intervals(items(range, "events"), ecosystem)).chain(listed);
    spans
        .map(|(introduced, end)| Advisory {
            kind,
            ids: ids.clone(),
            flaws: flaws.clone(),
            successor: String::new(),
            rating,
            introduced,
            end,
        })
        .collect()
}

fn shortened(summary: &str) -> Option<String> {
    const WORDS: usize = 12;
    let words: Vec<&str> = summary.trim().trim_end_matches('.').split_whitespace().take(WORDS + 1).collect();
    let kept = words.chunks(WORDS).next()?.join(" ");
    Some(if words.len() > WORDS { kept + "…" } else { kept })
}

/// Events may be unsorted, and hold several intervals.
fn intervals(events: &[Node], ecosystem: Ecosystem) -> Vec<(String, Bound<String>)> {
    let mut events: Vec<(&str, &Text)> = events
        .iter()
        .flat_map(Node::members)
        .filter_map(|event| Some((event.key.as_str(), event.value.scalar()?)))
        .filter(|(_, version)| version.as_str() != "*")
        .collect();
    let order = |kind| ["fixed", "limit", "introduced", "last_affected"].iter().position(|known| *known == kind);
    // A version that cannot be placed would leave its interval open, so then the record's own order stands.
    if events.iter().all(|(_, version)| Version::parse(ecosystem, version).is_some()) {
        events.sort_by_cached_key(|(kind, version)| {
            (Version::parse(ecosystem, version).filter(|_| version.as_str() != "0"), order(*kind))
        });
    }
    let (mut found, mut open) = (Vec::new(), None);
    for (kind, version) in events {
        match kind {
            "introduced" => open = open.or_else(|| Some(version.to_string())),
            "last_affected" => found.extend(open.take().map(|start| (start, Bound::Included(version.to_string())))),
            _ => found.extend(open.take().map(|start| (start, Bound::Excluded(version.to_string())))),
        }
    }
    found.extend(open.map(|start| (start, Bound::Unbounded)));
    found
}

fn rating(node: &Node) -> Option<Severity> {
    let label = node
        .at(&["database_specific", "severity"])
        .and_then(Node::text)
        .map(|label| label.to_lowercase().replace("moderate", "medium"));
    let scored = || items(node, "severity").iter().find_map(|severity| cvss3(severity.text_of("score")?));
    label.and_then(|label| clap::ValueEnum::from_str(&label, true).ok()).or_else(scored)
}

/// The band of a CVSS 3 vector's base score.
fn cvss3(vector: &str) -> Option<Severity> {
    let metrics = vector.strip_prefix("CVSS:3.")?;
    let weight = |name: &str, weights: &[(&str, f64)]| {
        let value = metrics.split('/').find_map(|metric| metric.strip_prefix(name)?.strip_prefix(':'))?;
        weights.iter().find(|(letter, _)| *letter == value).map(|(_, weight)| *weight)
    };
    let changed = metrics.contains("/S:C");
    let privileges =
        if changed { [("N", 0.85), ("L", 0.68), ("H", 0.5)] } else { [("N", 0.85), ("L", 0.62), ("H", 0.27)] };
    let reach = weight("AV", &[("N", 0.85), ("A", 0.62), ("L", 0.55), ("P", 0.2)])?
        * weight("AC", &[("L", 0.77), ("H", 0.44)])?;
    let exploitability = 8.22 * reach * weight("PR", &privileges)? * weight("UI", &[("N", 0.85), ("R", 0.62)])?;
    let spared = ["C", "I", "A"].iter().map(|name| Some(1.0 - weight(name, &[("H", 0.56), ("L", 0.22), ("N", 0.0)])?));
    let lost = 1.0 - spared.product::<Option<f64>>()?;
    let impact = if changed { 7.52 * (lost - 0.029) - 3.25 * (lost - 0.02).powi(15) } else { 6.42 * lost };
    let score = if impact <= 0.0 { 0.0 } else { (impact + exploitability) * if changed { 1.08 } else { 1.0 } };
    // Scores are rounded up to one decimal.
    let bands = [(8.9, Severity::Critical), (6.9, Severity::High), (3.9, Severity::Medium)];
    Some(bands.into_iter().find(|(below, _)| score > *below).map_or(Severity::Low, |(_, severity)| severity))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cvss_vectors_fall_in_their_bands() {
        assert_eq!(cvss3("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"), Some(Severity::Critical));
        assert_eq!(cvss3("CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:U/C:H/I:H/A:H"), Some(Severity::High));
        assert_eq!(cvss3("CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"), Some(Severity::Medium));
        assert_eq!(cvss3("CVSS:4.0/AV:N"), None);
    }
}
