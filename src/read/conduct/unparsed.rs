//! Perl, Ruby and PHP, which have no parser here. Only a line that fetches or decodes, and evaluates, is seen.

use super::judge::Judge;
use crate::detect::secrets::urls;
use crate::model::DeedKind;
use crate::support::syntax::Text;

const DOWNLOADS: &[&str] = &[
    "Net::HTTP",
    "URI.open(",
    "open('http",
    "open(\"http",
    "get('http",
    "get(\"http",
    "file_get_contents('http",
    "file_get_contents(\"http",
];
const DECODES: &[&str] = &["decode_base64(", "base64_decode(", "decode64("];

pub fn read(judge: &mut Judge, code: &Text) {
    for line in code.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/', '*'])) {
        let opens_statement =
            |at: &usize| line[..*at].trim_end().chars().next_back().is_none_or(|last| ";{(=".contains(last));
        let Some(at) = ["eval(", "eval "].iter().filter_map(|call| line.find(call)).find(opens_statement) else {
            continue;
        };
        let (place, uses) =
            (code.locate(&line[at..at + 4]).place(), |calls: &[&str]| calls.iter().any(|call| line.contains(call)));
        if uses(DOWNLOADS) {
            judge.deed(
                DeedKind::RunsDownload,
                &place,
                "",
                urls::find(line).first().map_or("", |url| &line[url.whole.clone()]),
            );
        } else if uses(DECODES) {
            judge.deed(DeedKind::RunsDecoded, &place, "", line);
        }
    }
}
