//! MCP config inside a GitHub workflow: in the inputs of agent actions, and in `run` steps.

use super::ci_agent::Workflow;
use super::{Reading, approvals, permissions, plugins};
use crate::detect::command::shell::{self, Dialect};
use crate::detect::secrets::references::{self, Form};
use crate::detect::secrets::{self, ValuePosition};
use crate::model::Consequence;
use crate::repo::discover::Role;
use crate::support::syntax::{self, Member, Node, Syntax, Text, TextBuilder};
use crate::support::words::listed;

const AGENT_ACTIONS: &[&str] = &["claude-code", "codex-action", "gemini-cli", "copilot"];

const MAX_NESTED_SCRIPTS: usize = 4;
/// Each one has its whole job searched.
const MAX_AGENTS: usize = 256;

pub fn read(reading: &mut Reading, root: &Node) {
    let jobs = root.get("jobs").map(Node::members).unwrap_or_default();
    let workflow = Workflow::of(root);
    for (job, step) in jobs
        .iter()
        .flat_map(|job| job.value.get("steps").into_iter().flat_map(Node::items).map(move |step| (job, step)))
    {
        let first = reading.config.settings.len();
        if let Some(script) = step.text_of("run") {
            run_step(reading, script, 0);
        }
        let is_agent =
            step.text_of("uses").is_some_and(|action| AGENT_ACTIONS.iter().any(|name| action.contains(name)));
        for input in step.get("with").map(Node::members).unwrap_or_default() {
            if let Some(value) = input.value.text().filter(|_| is_agent || input.key.contains("mcp")) {
                action_input(reading, input, value);
            }
        }
        let settings = reading.config.settings.get(first..).unwrap_or_default();
        let agent = (reading.config.agents.len() < MAX_AGENTS).then(|| workflow.agent(job, step, settings));
        if agent.is_none() && reading.unread.is_empty() {
            reading.unread.push(syntax::SyntaxError::limit(step, "a workflow runs more than the limit of 256 agents"));
        }
        reading.config.agents.extend(agent.flatten());
    }
}

fn action_input(reading: &mut Reading, input: &Member, value: &Text) {
    match input.key.as_str() {
        "claude_args" | "codex-args" => {
            let listed = syntax::embedded_json(value).map(|list| super::strings(Some(&list)).cloned().collect());
            flags(reading, &listed.unwrap_or_else(|| argument_words(value)));
        }
        "plugins" => plugins::listed_in(reading, "plugin", value),
        "plugin_marketplaces" => plugins::listed_in(reading, "marketplace", value),
        "extensions" => plugins::listed_in(reading, "extension", value),
        "allowed_tools" => permissions::rule_list(reading, "allowed_tools", value),
        "sandbox" | "safety-strategy" if listed("danger-full-access unsafe", value.trim()) => {
            let consequence = Consequence::Loosens("lets the agent's commands run with the job's full rights");
            reading.set(value, &format!("{}: {value}", input.key), None, consequence);
        }
        key if key == "settings" || key.contains("mcp") => embedded(reading, value, Syntax::Json, true),
        _ => {}
    }
}

/// The actions split their arguments as a shell does, but leave an unquoted `Bash(git log:*)` whole.
fn argument_words(arguments: &Text) -> Vec<Text> {
    let (mut quote, mut depth, mut is_escaped) = (None, 0_usize, false);
    let mut ends_word = |character: char| {
        match (character, quote) {
            _ if std::mem::take(&mut is_escaped) => return false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) => quote = quote.filter(|_| character != open),
            ('(', None) => depth += 1,
            (')' | '\n', None) => depth = if character == ')' { depth.saturating_sub(1) } else { 0 },
            _ => {}
        }
        character.is_whitespace() && quote.is_none() && depth == 0
    };
    let (mut words, mut start, mut at) = (Vec::new(), 0, 0);
    for line in arguments.split_inclusive('\n') {
        if start == at && line.trim_start().starts_with('#') {
            start += line.len();
        } else {
            for (offset, space) in line.char_indices().filter(|(_, character)| ends_word(*character)) {
                words.push(arguments.slice(start..at + offset));
                start = at + offset + space.len_utf8();
            }
        }
        at += line.len();
    }
    words.push(arguments.slice(start..));
    let unquoted = |word: Text| match word.contains(['"', '\'']) {
        true => shell::parse(&word, Dialect::Posix).into_iter().flat_map(|command| command.words).collect(),
        false => vec![word],
    };
    words.into_iter().filter(|word| !word.is_empty()).flat_map(unquoted).collect()
}

fn flags(reading: &mut Reading, words: &[Text]) {
    let mut flag = String::new();
    for word in words {
        let mut value = word.clone();
        if word.starts_with('-') || word.as_str() == "add-json" {
            flag = word.split('=').next().unwrap_or_default().to_owned();
            if listed("--dangerously-skip-permissions --dangerously-bypass-approvals-and-sandbox", &flag) {
                reading.set(word, &flag, None, Consequence::PromptsOff { applies: true });
            }
            let Some((_, attached)) = word.cut('=') else { continue };
            value = attached;
        }
        match flag.as_str() {
            "--mcp-config" | "--additional-mcp-config" | "--settings" => embedded(reading, &value, Syntax::Json, true),
            "--allowedTools" | "--allowed-tools" => permissions::rule_list(reading, &flag, &value),
            "--permission-mode" => permissions::permission_mode(reading, &flag, &value, true),
            "-c" | "--config" => {
                let table = syntax::parse(&value, Syntax::Toml).unwrap_or_default();
                table.iter().for_each(|table| approvals::codex_policy(reading, table, true));
                table
                    .iter()
                    .filter(|table| table.get("mcp_servers").is_some())
                    .for_each(|table| reading.document(table));
            }
            _ => {}
        }
    }
    for [command, name, entry] in words.array_windows() {
        let entry = parse(entry, Syntax::Json)
            .ok()
            .filter(|_| command.as_str() == "add-json")
            .and_then(|mut roots| roots.pop());
        if let Some(entry) = entry {
            let map = Node::object(entry.place.clone(), vec![Member { key: name.clone(), value: entry }]);
            let key = Text::standing_for("mcpServers", &command.place());
            reading.document(&Node::object(map.place.clone(), vec![Member { key, value: map }]));
        }
    }
}

fn run_step(reading: &mut Reading, script: &Text, depth: usize) {
    if !["mcp", "claude", "codex", "copilot"].iter().any(|word| script.contains(word)) {
        return;
    }
    for body in here_documents(script) {
        // A shell may expand a here-document into something valid, so one that does not parse is no error.
        match () {
            () if body.contains("[mcp_servers") => embedded(reading, &body, Syntax::Toml, false),
            () if body.contains("mcpServers") => embedded(reading, &body, Syntax::Json, false),
            () => {}
        }
    }
    for command in shell::parse(script, Dialect::Posix) {
        // It may be more of the script, as in `bash <<END`.
        let is_script = |body: &&Text| depth < MAX_NESTED_SCRIPTS && syntax::parse(body, Syntax::Toml).is_err();
        if let Some(body) = command.document.as_ref().filter(is_script) {
            run_step(reading, body, depth + 1);
        }
        let is_agent =
            |word: &Text| listed("claude claude-code codex copilot", &crate::detect::command::program_name(word));
        if command.words.iter().take(3).any(is_agent) {
            flags(reading, &command.words);
            if command.words.array_windows().any(|[first, second]| first.as_str() == "mcp" && second.as_str() == "add")
            {
                reading.secrets.extend(
                    command.words.iter().flat_map(|word| secrets::in_value(None, word, ValuePosition::Command)),
                );
            }
        } else if command.output.is_some() {
            let written = command.words.iter().filter(|word| word.contains("mcpServers"));
            written.for_each(|word| embedded(reading, word, Syntax::Json, false));
        }
    }
}

/// By lines alone. The shell parser passes over one that is unclosed or follows syntax that it does not know, and a
/// config must not go unread for that.
fn here_documents(script: &Text) -> Vec<Text> {
    let mut bodies = Vec::new();
    let mut lines = script.split_inclusive('\n');
    while let Some(line) = lines.next() {
        let Some((_, after)) = line.split_once("<<").filter(|(_, after)| !after.starts_with('<')) else { continue };
        let marker = after.trim_start_matches(['-', ' ', '\'', '"']).split(['\'', '"', ' ', '\n', '\r']).next();
        let mut body = TextBuilder::at(script.place());
        lines.by_ref().take_while(|line| Some(line.trim()) != marker).for_each(|line| body.push(&script.locate(line)));
        bodies.push(body.finish());
    }
    bodies
}

/// Reads a config that a string holds. Any other string is the path of a file.
fn embedded(reading: &mut Reading, text: &Text, syntax: Syntax, required: bool) {
    if syntax == Syntax::Json && !text.trim_start().starts_with('{') {
        // An earlier step may write the file, so its absence means nothing.
        let text =
            text.find("workspace }}/").map_or_else(|| text.clone(), |at| text.slice(at + "workspace }}/".len()..));
        return if required && !text.trim().contains(' ') && text.contains('.') {
            reading.refer(&text, Role::Data, false)
        };
    }
    match parse(text, syntax) {
        Ok(roots) => roots.iter().for_each(|root| reading.document(root)),
        // An expression can expand to any part of the syntax.
        Err(error) if required && !text.contains('$') => reading.unread.push(error),
        Err(_) => {}
    }
}

/// The runner replaces `${{ … }}` before anything parses the string, so it may stand outside quotes.
fn parse(text: &Text, syntax: Syntax) -> Result<Vec<Node>, syntax::SyntaxError> {
    let (mut quoted, mut from, mut inside) = (TextBuilder::at(text.place()), 0, false);
    for expression in references::find(text).into_iter().filter(|reference| reference.form == Form::Expression) {
        let before = &text[from..expression.range.start];
        inside ^= (before.matches('"').count() - before.matches("\\\"").count()) % 2 == 1;
        let quote = if inside { "" } else { "\"" };
        let spelled = format!("{quote}{}{quote}", text[expression.range.clone()].replace(['"', '\\'], "'"));
        quoted.push(&text.locate(before));
        quoted.push_standing_for(&spelled, text.span_of(expression.range.clone()));
        from = expression.range.end;
    }
    quoted.push(&text.slice(from..));
    syntax::parse(&quoted.finish(), syntax)
}
