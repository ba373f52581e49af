//! A record as Markdown. It holds no date or line number of its own, so that the same evidence gives the same text.

use super::{Point, Record, ReviewBy};
use crate::detect::safe::Safe;

const MOST_LINES: usize = 12;
const FOR_A_PERSON: &str = "\
## For a person to establish

No file shows these.

- [ ] **Publisher.** The package or address comes from the vendor that it claims, and somebody maintains it.
- [ ] **Real rights.** The role behind its credential can do no more than this work needs. Check it at the service.
- [ ] **Revocation.** The credential was revoked as a test, and the server's calls then failed.
- [ ] **Logging.** Its calls are logged where the agent cannot change the log, and somebody reads it.

## Decision

- [ ] GO
- [ ] GO WITH CONDITIONS
- [ ] NO-GO

Decided by, and on:

After a GO, `mcplatch pin` records the approval, and the gate fails when the server changes.
";

impl Record {
    pub fn markdown(&self) -> String {
        let sections = [
            self.heading(),
            points("Why it is suspended", &self.drift, "- "),
            points("Blockers", &self.blockers, "- [ ] "),
            points("Conditions", &self.conditions, "- [ ] "),
            section("Ignored by the policy", &bullets(&self.ignored, "- ")),
            section("Evidence", &self.evidence()),
            section("Tools", &self.tools()),
            FOR_A_PERSON.to_owned(),
        ];
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn heading(&self) -> String {
        let otherwise = match self.drift.is_empty() {
            true => String::new(),
            false => format!(" until it is reviewed again; on today's evidence, {}", self.on_evidence()),
        };
        let review_by = match self.review_by {
            Some(ReviewBy { date, from_lock: true }) => format!("{date} (from `mcplatch.lock`)"),
            Some(ReviewBy { date, .. }) => date.to_string(),
            None => "not set".to_owned(),
        };
        format!(
            "# Review of {}\n\n- Proposal: **{}**{otherwise}\n- Tier: {}\n- Review by: {review_by}\n",
            self.server.code(),
            self.proposal(),
            self.tier
        )
    }

    fn evidence(&self) -> String {
        let listed = |what: &str, lines: &[Safe]| match lines {
            [] => format!("- {what}: **missing**\n"),
            _ => lines.iter().map(|line| format!("- {what}: {}\n", line.markdown_line())).collect(),
        };
        let reaches = self.reaches.iter().map(|(kind, label, detail)| {
            format!("- Reaches the {} {} ({})\n", kind.name(), label.code(), detail.markdown_line())
        });
        [listed("Config entry", &self.entries), listed("Capture", &self.captures)].into_iter().chain(reaches).collect()
    }

    fn tools(&self) -> String {
        let rows = self.tools.iter().map(|tool| {
            let reach = if tool.blocked { "blocked" } else { "reachable" };
            format!("| {} | {} | {reach} | {} |\n", tool.name.code(), tool.class, tool.traits.join(", "))
        });
        match rows.collect::<String>() {
            rows if rows.is_empty() => rows,
            rows => format!("| Tool | Class | Reach | Notes |\n|---|---|---|---|\n{rows}"),
        }
    }
}

/// Nothing if there is no body.
fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("## {title}\n\n{body}") }
}

fn points(title: &str, points: &[Point], marker: &str) -> String {
    let point = |Point { title, lines }: &Point| match lines.as_slice() {
        [line] => format!("{marker}**{title}.** {}\n", line.markdown_line()),
        _ => format!("{marker}**{title}**\n{}", bullets(lines, "  - ")),
    };
    section(title, &points.iter().map(point).collect::<String>())
}

fn bullets(lines: &[Safe], marker: &str) -> String {
    let more = lines.len().saturating_sub(MOST_LINES);
    let rest = (more > 0).then(|| format!("and {more} more, which `mcplatch scan` lists"));
    lines.iter().take(MOST_LINES).map(Safe::markdown_line).chain(rest).map(|line| format!("{marker}{line}\n")).collect()
}
