//! Choosing a file's syntax, and finding the document inside it.

use crate::repo::discover::{Input, Role, syntax_of};
use crate::support::syntax::{self, Member, Node, Syntax, SyntaxError, Text};

pub struct Parsed {
    /// The part of the file that was parsed.
    pub source: Text,
    pub syntax: Syntax,
    pub roots: Vec<Node>,
}

pub fn input(input: &Input, whole: &Text) -> Result<Parsed, SyntaxError> {
    let parse = |source: Text, syntax| Ok(Parsed { roots: syntax::parse(&source, syntax)?, source, syntax });
    if input.role == Role::Instructions {
        let head = frontmatter(whole).filter(|_| input.known.is_some());
        let head = head.unwrap_or_else(|| whole.slice(..0));
        return parse(head.clone(), Syntax::Yaml).or_else(|error| {
            Ok(Parsed { roots: lenient_frontmatter(&head).ok_or(error)?, source: head, syntax: Syntax::Yaml })
        });
    }
    if input.role == Role::Env {
        return Ok(Parsed { source: whole.clone(), syntax: Syntax::Toml, roots: vec![env_file(whole)] });
    }
    if input.known.is_some() && input.seen_as.ends_with(".rules") {
        return Ok(Parsed { source: whole.clone(), syntax: Syntax::Toml, roots: Vec::new() });
    }
    if input.known.is_none()
        && ["event:", "data:", "id:"].iter().any(|field| whole.trim_start().starts_with(field))
        && syntax_of(&input.seen_as) != Some(Syntax::Yaml)
    {
        let events =
            crate::support::sse::events(whole).into_iter().map(|event| syntax::parse(&event.data, Syntax::Json));
        let roots = events.collect::<Result<Vec<_>, _>>()?.concat();
        return Ok(Parsed { source: whole.clone(), syntax: Syntax::Json, roots });
    }
    let by_content = guess_syntax(whole);
    match syntax_of(&input.seen_as) {
        // A client goes by the name. Any other file may be misnamed.
        Some(Syntax::Json) if input.known.is_none() && whole.starts_with('#') => {
            // A template may open with a note in shell style.
            let body = whole.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
            let start = body.map_or(whole.len(), |line| whole.locate(line).span().start());
            parse(whole.slice(start..), by_content)
        }
        Some(by_name) if input.known.is_some() || by_name == by_content => parse(whole.clone(), by_name),
        Some(by_name) => parse(whole.clone(), by_name).or_else(|error| {
            parse(whole.clone(), by_content).ok().filter(|parsed| parsed.roots.iter().all(Node::is_object)).ok_or(error)
        }),
        None => parse(whole.clone(), by_content).and_then(|parsed| {
            let is_prose = parsed.roots.iter().any(|root| root.scalar().is_some());
            if is_prose { parse(whole.clone(), Syntax::Json) } else { Ok(parsed) }
        }),
    }
}

/// `NAME=value` lines, as the `env` table of a config.
fn env_file(whole: &Text) -> Node {
    let member = |line: &str| {
        let (name, value) =
            line.trim().trim_start_matches("export ").split_once('=').filter(|(name, _)| !name.starts_with('#'))?;
        let value = value.trim();
        let quoted = ['"', '\''].into_iter().find_map(|quote| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0));
        let value = quoted.or(value.split(" #").next())?;
        Some(Member { key: whole.locate(name.trim()), value: Node::string(whole.locate(value)) })
    };
    let variables = Node::object(whole.place(), whole.lines().filter_map(member).collect());
    Node::object(
        whole.place(),
        vec![Member { key: Text::standing_for("env", &whole.place_of(0..0)), value: variables }],
    )
}

/// Whether a file fails to parse at a tag of Jinja, Helm or their kin, where no client would be started.
pub fn is_unrendered(input: &Input, error: &SyntaxError) -> bool {
    let line = &error.place.file.text[error.place.file.line_range(error.place.span.start())];
    let has_tag = [("{{", "}}"), ("{%", "%}"), ("<%", "%>")]
        .iter()
        .any(|(open, close)| line.contains(open) && line.contains(close));
    let is_at_top = input.known.is_some_and(|known| input.seen_as.split('/').count() <= known.depth);
    has_tag && !error.is_limit && !is_at_top
}

fn guess_syntax(text: &str) -> Syntax {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let table_header =
        first.strip_prefix('[').is_some_and(|rest| rest.trim_start_matches('[').starts_with(char::is_alphabetic));
    match first.find(['=', ':']).map(|at| &first[at..=at]) {
        _ if table_header => Syntax::Toml,
        _ if first.starts_with(['{', '[', '/', '"']) => Syntax::Json,
        Some("=") => Syntax::Toml,
        _ => Syntax::Yaml,
    }
}

/// The YAML between the `---` lines at the top of a Markdown file.
pub fn frontmatter(whole: &Text) -> Option<Text> {
    let (opening, body) = whole.trim_start().split_once('\n')?;
    let end = body.find("\n---").filter(|_| opening.trim_end() == "---")?;
    Some(whole.locate(&body[..=end]))
}

/// Clients accept a `description` that is not valid YAML, so each top-level key is parsed by itself.
/// `None` where a key that matters does not parse.
fn lenient_frontmatter(head: &Text) -> Option<Vec<Node>> {
    let opens_key = |at: &usize| head[*at..].starts_with(char::is_alphabetic);
    let starts = std::iter::once(0).chain(head.match_indices('\n').map(|(at, _)| at + 1).filter(opens_key));
    let bounds: Vec<usize> = starts.chain([head.len()]).collect();
    let mut members = Vec::new();
    for block in bounds.array_windows().map(|[start, end]| head.slice(start..end)) {
        match syntax::parse(&block, Syntax::Yaml) {
            Ok(roots) => members.extend(roots.iter().flat_map(Node::members).cloned()),
            Err(_)
                if let Some((key, value)) = block
                    .trimmed()
                    .cut(':')
                    .filter(|(key, value)| key.starts_with("allowed") || !value.contains(['\n', '{'])) =>
            {
                members.push(Member { key, value: Node::string(value.trimmed()) });
            }
            Err(_) if crate::repo::discover::mentions_mcp_key(block.split_inclusive(':').next()?.as_bytes(), true) => {
                return None;
            }
            Err(_) => {}
        }
    }
    Some(vec![Node::object(head.place(), members)])
}
