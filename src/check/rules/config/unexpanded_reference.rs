//! CF13.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::secrets::ValuePosition;
use crate::detect::secrets::references::{self, Form};
use crate::model::{Consequence, Server, Setting};
use crate::support::severity::Severity::Low;

pub static RULE: Rule = Rule {
    code: "CF13",
    name: "unexpanded-reference",
    summary: "A reference is written in a way that this file's client does not expand.",
    why: "The server gets the text itself, the entry fails, and the usual next step is to paste the secret in.",
    levels: &[(Low, "another client's syntax, or a field in which this client expands nothing")],
    fix: "Use the spelling that the finding gives.",
    silent: "Files whose client is unknown, the client's own variables such as `${workspaceFolder}`, and references \
        that a shell or `mcp-remote` expands.",
    cwe: 1068,
    owasp: 1,
    checks: &[Check::Server(of_server), Check::Setting(of_setting)],
};

fn of_server(server: &Server, out: &mut Sink) {
    let (client, launch) = (server.client, &server.launch);
    let expanded_later = launch.through_shell
        || !launch.bridged.is_empty()
        || launch.wrappers.iter().any(|wrapper| wrapper.to_lowercase().contains("cmd"));
    let env = server.env.iter().map(|pair| (ValuePosition::Env, &pair.value));
    let headers = server.headers.iter().map(|pair| (ValuePosition::Header, &pair.value));
    let arguments = server.command.iter().skip(1).map(|word| (ValuePosition::Argument, word));
    for (site, value) in
        env.chain(headers).chain(arguments).chain(server.url.iter().map(|url| (ValuePosition::Url, url)))
    {
        for reference in references::find(value) {
            let variable = &value[reference.name.clone()];
            let shell_style = matches!(reference.form, Form::Braced | Form::WithDefault | Form::Bare | Form::Percent);
            // Clients spell their own variables in camel case, and `$word` is as likely a literal.
            let is_variable = reference.form != Form::Other
                && !(shell_style
                    && (variable.contains(char::is_lowercase) || site == ValuePosition::Argument && expanded_later));
            let right = client.reference(&variable.replace('-', "_")).filter(|_| client.expands.contains(&site));
            let help = match right {
                Some(right) if is_variable && !client.references.contains(&reference.form) => {
                    format!("write `{right}`")
                }
                None if is_variable && client.literal.contains(&site) && client.advice.is_empty() => {
                    "move the value to `env`".to_owned()
                }
                None if is_variable && client.literal.contains(&site) => client.advice.to_owned(),
                _ => continue,
            };
            let shown = value
                .slice(reference.range.start..reference.default.map_or(reference.range.end, |default| default.start));
            let message =
                format!("{} does not expand this reference to `{variable}` in server `{}`", client.name, server.name);
            out.add(Low, &shown, message).help(help).key(variable).harmless();
        }
    }
}

fn of_setting(setting: &Setting, out: &mut Sink) {
    if matches!(setting.consequence, Consequence::StaysLiteral) {
        out.add(
            Low,
            &setting.place,
            format!("Claude Code expands nothing in a settings `env` block, so `{}` is set to this text", setting.key),
        )
        .help("remove the entry, and set the variable in your shell")
        .key(&setting.key);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::testing::findings;

    fn help(path: &str, entry: &serde_json::Value) -> Option<String> {
        findings("CF13", &[(path, &json!({"mcpServers": {"a": entry}}).to_string())]).pop()?.help
    }

    #[test]
    fn gives_the_clients_own_spelling() {
        let env = |value: &str| json!({"command": "a", "env": {"K": value}});
        assert_eq!(help(".mcp.json", &env("${env:KEY}")).unwrap(), "write `${KEY}`");
        assert_eq!(help(".cursor/mcp.json", &env("${KEY}")).unwrap(), "write `${env:KEY}`");
        assert_eq!(help("opencode.json", &env("$KEY")).unwrap(), "write `{env:KEY}`");
        assert!(help(".zed/settings.json", &env("${KEY}")).is_some());
        assert_eq!(help(".gemini/settings.json", &env("$KEY")), None);
        assert_eq!(help(".cursor/mcp.json", &env("${workspaceFolder}/db")), None);
        assert_eq!(help("mcp.json", &env("%KEY%")), None);
        assert_eq!(help(".cursor/mcp.json", &json!({"command": "sh", "args": ["-c", "a $KEY"]})), None);
    }
}
