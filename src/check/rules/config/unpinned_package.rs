//! CF04.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::command::registries::{self, Registry};
use crate::detect::command::{Ecosystem, Launch, Package, Pin};
use crate::model::{Server, Trigger};
use crate::support::severity::Severity::{Info, Low, Medium};

pub static RULE: Rule = Rule {
    code: "CF04",
    name: "unpinned-package",
    summary: "A launcher fetches whatever version is newest, or fetches from an unusual place.",
    why: "A hijacked release then runs on every machine at its next start, with no change in the repository to \
        review.",
    levels: &[
        (Medium, "git without a commit, a package from a URL, or another registry or index"),
        (Low, "no version, a tag or a range; an image without a digest"),
        (
            Info,
            "pinned, at the top level only; the project's own dependency; a program whose version cannot be \
            checked",
        ),
    ],
    fix: "Name an exact version, an image digest or a commit.",
    silent: "Remote servers, which have no package to pin.",
    cwe: 829,
    owasp: 4,
    checks: &[Check::Server(of_server), Check::Trigger(of_trigger)],
};

fn of_server(server: &Server, out: &mut Sink) {
    let subject = format!("server `{}`", server.name);
    packages(&subject, &server.launch, out);
    sources(&subject, registries::unusual(&server.launch, server.variables()), out);
    if let Some(program) = server.launch.main().filter(|program| program.packages.is_empty()) {
        out.add(
            Info,
            &program.word,
            format!("{subject} runs `{}`, whose version cannot be checked from here", program.name),
        )
        .help("pin it wherever it is installed")
        .harmless();
    }
}

fn of_trigger(Trigger { name, launch, .. }: &Trigger, out: &mut Sink) {
    let subject = format!("the {name}");
    packages(&subject, launch, out);
    sources(&subject, registries::unusual(launch, launch.assignments.iter()), out);
}

fn packages(subject: &str, launch: &Launch, out: &mut Sink) {
    for package in launch.packages() {
        let (severity, what, help) = match &package.pin {
            Pin::Exact => (Info, ", which is pinned, though not its dependencies", "keep it up to date".to_owned()),
            _ if package.offline => {
                (Info, " as the project has it installed", "commit the project's lock file".to_owned())
            }
            Pin::Unknown => {
                (Info, ", whose version cannot be checked from here", "pin it wherever it is set".to_owned())
            }
            Pin::GitBranch => (
                Medium,
                " from git without a commit",
                "name a full commit hash, since a branch or tag can move".to_owned(),
            ),
            Pin::Url => {
                (Medium, " from a URL, whose content can change", "use an exact version from a registry".to_owned())
            }
            Pin::Floating | Pin::Range if package.ecosystem == Ecosystem::Image => {
                (Low, " without a digest", pinned_form(package))
            }
            Pin::Floating | Pin::Range => (Low, " without an exact version", pinned_form(package)),
        };
        let finding = out.add(severity, &package.spec, format!("{subject} runs `{package}`{what}"));
        finding.help(help).key(package.id()).harmless = package.is_from_registry();
    }
}

fn sources(subject: &str, registries: Vec<Registry>, out: &mut Sink) {
    for Registry { setting, host, .. } in registries {
        let finding = out.add(Medium, setting, format!("{subject} takes packages from `{host}`")).key(host).harmless();
        if setting.to_lowercase().contains("extra") {
            finding.note("with two indexes, a public package of the same name can take a private one's place (dependency confusion)");
        }
        finding.help("make sure that this registry is yours, and use it as the only index");
    }
}

fn pinned_form(package: &Package) -> String {
    let suffix = match package.ecosystem {
        Ecosystem::Image => "@sha256:DIGEST",
        Ecosystem::PyPi => "==VERSION",
        Ecosystem::Npm | Ecosystem::Go | Ecosystem::NuGet => "@VERSION",
    };
    let by_command = if crate::repo::registry::serves(package) { "run `mcplatch fix --pin`, or " } else { "" };
    format!("{by_command}write `{}{suffix}`", package.name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{on_server, severities};

    #[test]
    fn severity_follows_the_source() {
        for (command, expected) in [
            ("uvx --from git+https://example.com/notes.git notes", &[Medium][..]),
            ("uvx --extra-index-url https://example.com/simple notes==1.0", &[Info, Medium]),
            ("npm_config_registry=https://example.com npx notes@1.0.0", &[Info, Medium]),
            ("PIP_INDEX_URL=https://example.com npx notes@1.0.0", &[Info]),
            ("npx -y notes@latest", &[Low]),
            ("docker run notes:1.2", &[Low]),
            ("npx -y notes@1.2.3", &[Info]),
            ("node server.js", &[Info]),
        ] {
            assert_eq!(on_server("CF04", &json!({"command": "sh", "args": ["-c", command]})), expected, "{command}");
        }
        assert_eq!(on_server("CF04", &json!({"url": "https://example.com"})), []);
    }

    #[test]
    fn a_launcher_in_a_hook_counts() {
        let settings = json!({"hooks": {"Stop": [{"command": "npx formatter ."}]}}).to_string();
        assert_eq!(severities("CF04", &[(".claude/settings.json", &settings)]), [Low]);
    }
}
