//! CODEOWNERS, as GitHub reads it, with GitLab's sections.

use std::collections::BTreeMap;

use globset::{Glob, GlobBuilder, GlobSet};

use super::discover::Finder;
use crate::support::problem::Problem;
use crate::support::syntax::{self, Document};

/// The first that exists counts.
const PATHS: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

#[derive(Default)]
pub struct CodeOwners {
    globs: GlobSet,
    /// For each glob, its section and its owners.
    rules: Vec<(String, Vec<String>)>,
}

impl CodeOwners {
    /// A line that the platforms skip is skipped here too, with a warning.
    pub fn read(finder: &Finder, problems: &mut Vec<Problem>) -> Self {
        match PATHS.into_iter().find_map(|path| Some((path, finder.file(path).transpose()?))) {
            Some((path, Ok(bytes))) => Self::parse(&finder.shown(path), &bytes, problems),
            Some((_, Err(gap))) => {
                problems.push(Problem::warning(&gap.path, gap.message));
                Self::default()
            }
            None => Self::default(),
        }
    }

    pub fn parse(path: &str, bytes: &[u8], problems: &mut Vec<Problem>) -> Self {
        let document = Document::new(path, syntax::decode(bytes));
        let (mut globs, mut rules, mut section, mut start) = (Vec::new(), Vec::new(), (String::new(), Vec::new()), 0);
        for line in document.text.split_inclusive('\n') {
            let mut read = || {
                if let Some((name, rest)) = heading(line.trim()) {
                    section = (name.to_lowercase(), owners(&words(rest))?);
                } else if let [pattern, named @ ..] = &words(line)[..] {
                    let named = if named.is_empty() { section.1.clone() } else { owners(named)? };
                    globs.extend(globs_of(pattern)?);
                    rules.resize(globs.len(), (section.0.clone(), named));
                }
                Ok(())
            };
            let warning = |why: &str| Problem {
                position: Some(document.position(start)),
                ..Problem::warning(path, format!("this line names no owners: {why}"))
            };
            problems.extend(read().err().map(warning));
            start += line.len();
        }
        let globs = GlobSet::new(globs)
            .inspect_err(|_| problems.push(Problem::warning(path, "has too many patterns to be read")));
        Self { globs: globs.unwrap_or_default(), rules }
    }

    /// For a path from the repository's root. In each section, the last line that matches counts.
    pub fn of(&self, path: &str) -> Vec<&str> {
        let last: BTreeMap<_, _> =
            self.globs.matches(path).into_iter().map(|at| (&self.rules[at].0, &self.rules[at].1)).collect();
        let mut seen = std::collections::HashSet::new();
        last.into_values().flatten().map(String::as_str).filter(|owner| seen.insert(*owner)).collect()
    }
}

/// The name in `^[Name][2] @owner`, and its default owners.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches('^').strip_prefix('[')?.split_once(']')?;
    let rest = rest.strip_prefix('[').and_then(|count| count.split_once(']')).map_or(rest, |(_, rest)| rest);
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some((name, rest))
}

/// Up to a comment. A backslash keeps a space in a path.
fn words(line: &str) -> Vec<String> {
    let joined = line.replace("\\ ", "\0");
    joined.split_whitespace().take_while(|word| !word.starts_with('#')).map(|word| word.replace('\0', " ")).collect()
}

fn owners(words: &[String]) -> Result<Vec<String>, &'static str> {
    let is_owner = |word: &String| word.len() > 1 && word.contains('@');
    words.iter().all(is_owner).then(|| words.to_vec()).ok_or("an owner is `@user`, `@org/team` or an email address")
}

/// As in `.gitignore`, but without `!` and ranges, and a closing `/*` reaches no deeper folder.
fn globs_of(pattern: &str) -> Result<Vec<Glob>, &'static str> {
    if pattern.starts_with('!') {
        return Err("a pattern cannot be negated");
    }
    let literal =
        |character| if "[]{}".contains(character) { format!("\\{character}") } else { String::from(character) };
    let path: String = pattern.trim_matches('/').replace("\\[", "[").replace("\\]", "]").chars().map(literal).collect();
    let path = if pattern.trim_end_matches('/').contains('/') { path } else { format!("**/{path}") };
    let forms = [
        (!pattern.ends_with('/')).then(|| path.clone()),
        (!pattern.ends_with("/*")).then(|| format!("{}/**", path.trim_end_matches("/**"))),
    ];
    let glob = |form: String| {
        GlobBuilder::new(&form)
            .literal_separator(true)
            .backslash_escape(true)
            .build()
            .map_err(|_| "its pattern is not valid")
    };
    forms.into_iter().flatten().map(glob).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners_of(file: &[u8], path: &str) -> String {
        CodeOwners::parse("CODEOWNERS", file, &mut Vec::new()).of(path).join(" ")
    }

    /// The patterns of GitHub's "About code owners".
    #[test]
    fn patterns_match_as_github_documents() {
        let cases: [(&str, &[&str], &[&str]); 9] = [
            ("*", &["a", "a/b/c.txt"], &[]),
            ("*.js", &["a.js", "src/b.js"], &["a.jsx"]),
            ("/build/logs/", &["build/logs/a", "build/logs/old/b"], &["x/build/logs/a", "build/logs"]),
            ("docs/*", &["docs/getting-started.md"], &["docs/build-app/troubleshooting.md"]),
            ("apps/", &["apps/a", "x/y/apps/b/c"], &["myapps/a"]),
            ("/docs/", &["docs/a", "docs/b/c"], &["x/docs/a"]),
            ("**/logs", &["build/logs/a", "deeply/nested/logs/b", "logs/c"], &["catalogs/a"]),
            ("/apps/github", &["apps/github/a", "apps/github"], &["Apps/github/a"]),
            ("/app/[id]/", &["app/[id]/page.ts"], &["app/i/page.ts"]),
        ];
        for (pattern, owned, others) in cases {
            let file = format!("{pattern} @a");
            owned.iter().for_each(|path| assert_eq!(owners_of(file.as_bytes(), path), "@a", "{pattern} {path}"));
            others.iter().for_each(|path| assert_eq!(owners_of(file.as_bytes(), path), "", "{pattern} {path}"));
        }
    }

    #[test]
    fn the_last_line_counts_however_the_file_is_saved() {
        let file = "* @all # default\r\n/apps/ @octocat docs@example.com\r\n/apps/github\r\n";
        let wide: Vec<u8> = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [file.as_bytes(), format!("\u{feff}{file}").as_bytes(), &wide] {
            assert_eq!(
                ["x", "apps/a", "apps/github/a"].map(|path| owners_of(bytes, path)),
                ["@all", "@octocat docs@example.com", ""]
            );
        }
    }

    #[test]
    fn each_section_has_its_say() {
        assert_eq!(owners_of(b"* @all\n^[Agents][2] @ai\n.claude/\n", ".claude/settings.json"), "@all @ai");
    }

    #[test]
    fn a_bad_line_is_named_and_skipped() {
        let mut problems = Vec::new();
        let owners = CodeOwners::parse("CODEOWNERS", b"* @all\n*.json security\n!x @b\n", &mut problems);
        assert_eq!(owners.of("a.json"), ["@all"]);
        assert_eq!(Vec::from_iter(problems.iter().map(|problem| problem.position.unwrap().line)), [2, 3]);
    }
}
