//! CF07.

use crate::finding::Severity::High;
use crate::launch::paths::Breadth;
use crate::model::Server;
use crate::rules::{Check, Rule, Sink};
use crate::syntax::Text;
use crate::words::{self, listed};

pub static RULE: Rule = Rule {
    code: "CF07",
    name: "broad-filesystem",
    summary: "A server is handed the whole disk, a whole home folder or a folder of credentials.",
    why: "Text that reaches the agent can then have it read SSH keys, cloud credentials and browser profiles.",
    levels: &[(
        High,
        "an argument or an allow-list variable is `/`, a drive's root, a home folder, or a folder such as \
            `~/.ssh`",
    )],
    fix: "Hand over only the project's folder.",
    silent: "A project folder, a folder below home, a single key file, and `/` as a URL path. Container mounts are \
        CF08.",
    cwe: 552,
    owasp: 2,
    checks: &[Check::Server(check)],
};

/// Words in a flag whose value is a URL's path or a character, or a place that the server itself only runs in.
const NOT_A_GRANT: &str =
    "prefix endpoint route url uri separator delimiter base basepath exclude deny block ignore home cwd";
const GRANTS: &str = "allowed allow roots directories dirs folders";

fn check(server: &Server, out: &mut Sink) {
    for path in handed_over(server) {
        if let Some(breadth) = Breadth::of(&path).filter(|breadth| *breadth != Breadth::Narrow) {
            out.add(High, &path, format!("server `{}` is handed {} (`{path}`)", server.name, breadth.phrase()))
                .key(breadth.phrase())
                .harmless();
        }
    }
}

fn handed_over(server: &Server) -> Vec<Text> {
    let Some(program) = server.launch.main().filter(|program| program.container.is_none()) else { return Vec::new() };
    let mentions = |name: &str, list| words::split(name).iter().any(|word| listed(list, word));
    let listens = program.arguments.iter().any(|word| word.starts_with("--port"));
    let mut values = Vec::new();
    for (index, word) in program.arguments.iter().enumerate() {
        let previous =
            index.checked_sub(1).map(|before| program.arguments[before].clone()).filter(|flag| !flag.contains('='));
        let (flag, value) = word.cut('=').map_or((previous, word.clone()), |(flag, value)| (Some(flag), value));
        let flag = flag.as_deref().filter(|flag| flag.starts_with('-')).unwrap_or_default();
        let names_folder = mentions(flag, "dir directory folder") && !mentions(flag, "exclude deny block ignore home");
        if names_folder || !(mentions(flag, NOT_A_GRANT) || listens && mentions(flag, "path")) {
            values.push(value);
        }
    }
    let granting = server.variables().filter(|pair| mentions(&pair.name, GRANTS) && !mentions(&pair.name, NOT_A_GRANT));
    values.extend(granting.map(|pair| pair.value.clone()));
    values.iter().flat_map(|value| value.split([',', ';']).map(|path| value.locate(path.trim()))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn only_broad_folders_count() {
        let with = |arguments: &[&str]| on_server("CF07", &json!({"command": "files", "args": arguments}));
        for path in ["/", r"C:\", "/home/dana/", r"C:\Users\dana", "${userHome}", "~/.aws", "--root=/Users/dana/src/.."]
        {
            assert_eq!(with(&[path]), [High], "{path}");
        }
        for arguments in [&["."][..], &["~/src"], &["~/.ssh/deploy"], &["/srv/home"], &["--base-path", "/"]] {
            assert_eq!(with(arguments), [], "{arguments:?}");
        }
        assert_eq!(
            on_server("CF07", &json!({"command": "files", "env": {"ALLOWED_DIRS": "/srv,/", "HOME": "/home/dana"}})),
            [High]
        );
    }
}
