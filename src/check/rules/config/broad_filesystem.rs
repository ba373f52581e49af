//! CF07.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::command::grants::{self, Grant};
use crate::detect::command::paths::Breadth;
use crate::model::{Consequence, Server, Setting};
use crate::support::severity::Severity::High;

pub static RULE: Rule = Rule {
    code: "CF07",
    name: "broad-filesystem",
    summary: "A server or an agent is handed the whole disk, a whole home folder or a folder of credentials.",
    why: "Text that reaches the agent can then have it read SSH keys, cloud credentials and browser profiles.",
    levels: &[(
        High,
        "an argument, an allow-list variable or an added folder is `/`, a drive's root, a home folder, or a folder such \
         as `~/.ssh`; a rule approves reading such a folder of credentials",
    )],
    fix: "Hand over only the project's folder.",
    silent: "A project folder, a folder below home, a single key file, a deny list, and `/` as a URL path. Container \
        mounts are CF08.",
    cwe: 552,
    owasp: 2,
    checks: &[Check::Server(check), Check::Setting(of_setting)],
};

fn check(server: &Server, out: &mut Sink) {
    for Grant { path, breadth, explicit, .. } in grants::of(&server.launch, server.variables()) {
        if explicit && breadth != Breadth::Narrow {
            out.add(High, &path, format!("server `{}` is handed {} (`{path}`)", server.name, breadth.phrase()))
                .key(breadth.phrase())
                .evidence([path.trim_end_matches(['/', '\\'])])
                .harmless();
        }
    }
}

fn of_setting(setting: &Setting, out: &mut Sink) {
    let (path, is_rule) = match &setting.consequence {
        Consequence::AddsFolder(path) => (path, false),
        Consequence::ApprovesPath(path) => (path, true),
        _ => return,
    };
    let breadth = Breadth::of(if is_rule { path.trim_end_matches(['*', '/']) } else { path });
    if let Some(breadth) =
        breadth.filter(|breadth| *breadth == Breadth::Credentials || !is_rule && *breadth != Breadth::Narrow)
    {
        out.add(High, path, format!("`{}` opens {} (`{path}`) to the agent", setting.key, breadth.phrase()))
            .key(breadth.phrase())
            .evidence([path])
            .harmless();
    }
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

    #[test]
    fn a_deny_list_or_a_name_hands_nothing_over() {
        let of = |command: &str| on_server("CF07", &json!({"command": command}));
        for command in [
            "files --blocked-dirs ~/.ssh,~/.aws",
            "files --deny ~/.ssh ~/.aws",
            "EXCLUDED_DIRECTORIES=~/.ssh files",
            "queues --vhost /",
            "notes --transport http --mount-path /",
            "sh -c 'notes; cd ~'",
        ] {
            assert_eq!(of(command), [], "{command}");
        }
        assert_eq!(of("files --deny ~/.ssh ~"), [High]);
        assert_eq!(of("sh -c 'ALLOWED_DIRS=/srv:/home/dana files'"), [High]);
        assert_eq!(of("files --deny ~/.ssh --allow ~/src ~/.aws"), [High]);
    }
}
