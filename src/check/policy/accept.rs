//! Adding ignores to a policy file, with its comments and layout left as they are.

use std::collections::HashSet;

use anyhow::{Context, bail};
use jiff::civil::Date;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value, value};

use crate::check::rules::Finding;
use crate::check::scan::Outcome;

pub struct Acceptance<'a> {
    pub reason: &'a str,
    pub expires: Option<Date>,
}

impl Acceptance<'_> {
    /// The policy with an ignore for each finding. It takes the place of an earlier one with the same fingerprint.
    pub fn written_into(&self, policy: &str, findings: &[&Finding], outcome: &Outcome) -> anyhow::Result<String> {
        let mut document: DocumentMut = policy.parse().ok().context("it is not valid TOML")?;
        let fingerprints: HashSet<&str> = findings.iter().map(|finding| finding.fingerprint.as_str()).collect();
        let is_kept = |named: Option<&str>| named.is_none_or(|named| !fingerprints.contains(named));
        // The library would put the file's last comments after the new tables.
        let mut closing = document.trailing().as_str().unwrap_or_default().to_owned();
        let tables = findings.iter().map(|finding| self.table(finding, outcome));
        match document.entry("ignore").or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
            Item::ArrayOfTables(ignores) => {
                ignores.retain(|ignore| is_kept(ignore.get("fingerprint").and_then(Item::as_str)));
                for (mut table, number) in tables.zip(0..) {
                    let line_end = if closing.is_empty() || closing.ends_with('\n') { "" } else { "\n" };
                    let gap = if number == 0 && policy.trim().is_empty() { "" } else { "\n" };
                    table.decor_mut().set_prefix(format!("{}{line_end}{gap}", std::mem::take(&mut closing)));
                    table.set_position(Some(isize::MAX / 2 + number));
                    ignores.push(table);
                }
            }
            Item::Value(Value::Array(ignores)) => {
                ignores.retain(|ignore| {
                    is_kept(ignore.as_inline_table().and_then(|ignore| ignore.get("fingerprint")?.as_str()))
                });
                tables.for_each(|table| {
                    ignores.push_formatted(Value::from(table.into_inline_table()).decorated("\n  ", ""))
                });
            }
            _ => bail!("its `ignore` is no list of tables"),
        }
        document.set_trailing(closing);
        let text = document.to_string();
        Ok(if policy.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
    }

    fn table(&self, finding: &Finding, outcome: &Outcome) -> Table {
        let path = globset::escape(&outcome.scope.in_root(finding.path()));
        // The fingerprint is enough to match, so a name that holds a secret or would not match itself is left out.
        let is_plain = |name: &&str| {
            outcome.masker.name(name).to_string() == *name && name.trim() == *name && !name.contains('\\')
        };
        let names = [("path", Some(&*path)), ("server", finding.server.as_deref()), ("tool", finding.tool.as_deref())];
        let mut table = Table::new();
        table["rule"] = value(finding.rule.code);
        for (key, name) in names {
            table.extend(name.filter(is_plain).map(|name| (key, name)));
        }
        table["fingerprint"] = value(&finding.fingerprint);
        table["reason"] = value(self.reason);
        table.extend(
            self.expires
                .and_then(|date| date.to_string().parse::<toml_edit::Datetime>().ok())
                .map(|date| ("expires", date)),
        );
        table
    }
}
