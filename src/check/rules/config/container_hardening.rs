//! CF08.

use crate::check::rules::{Check, Rule, Sink};
use crate::detect::command::Container;
use crate::detect::command::paths::Breadth;
use crate::model::Server;
use crate::support::severity::Severity::{High, Info, Medium};
use crate::support::syntax::Pair;
use crate::support::syntax::Text;
use crate::support::words::listed;

pub static RULE: Rule = Rule {
    code: "CF08",
    name: "container-hardening",
    summary: "A server's container is given a way out to the host.",
    why: "With the Docker socket or the host's root, a container is no boundary at all.",
    levels: &[
        (High, "the Docker socket or `/` is mounted"),
        (Medium, "`--privileged`, a host namespace, added capabilities, or a home or credential folder is mounted"),
        (Info, "whether the container's network is off"),
    ],
    fix: "Remove the flag or mount, and mount only the folder that the server needs, read-only where possible.",
    silent: "Mounts of a project folder or of a named volume.",
    cwe: 250,
    owasp: 2,
    checks: &[Check::Server(check)],
};

const SOCKETS: &[&str] = &["docker.sock", "docker.sock.raw", "podman.sock", "containerd.sock", "docker_engine"];

fn check(server: &Server, out: &mut Sink) {
    for program in &server.launch.programs {
        if let Some(container) = &program.container {
            judge(&server.name, &program.word, container, out);
        }
    }
}

fn judge(name: &str, program: &Text, container: &Container, out: &mut Sink) {
    let mut add = |severity, evidence: &Text, what: &str, help: &str| {
        out.add(severity, evidence, format!("the container of server `{name}` {what}"))
            .help(help)
            .key(what)
            .evidence([evidence])
            .harmless();
    };
    let controls_docker = "can control Docker, which is root on the host";
    for source in &container.mounts {
        let narrower = "mount only the folder that the server needs";
        match Breadth::of(source) {
            _ if SOCKETS.iter().any(|socket| source.ends_with(socket)) => {
                add(High, source, controls_docker, "remove the mount, or put a filtering proxy before the socket")
            }
            Some(Breadth::Root) => add(High, source, "mounts the whole file system", narrower),
            Some(breadth @ (Breadth::Home | Breadth::Credentials)) => {
                add(Medium, source, &format!("mounts {}", breadth.phrase()), narrower)
            }
            _ => {}
        }
    }
    let is_network = |flag: &str| listed("--network --net", flag);
    for Pair { name: flag, value } in container.flags.iter().filter(|flag| flag.value.as_str() != "false") {
        let remove = format!("remove `{flag}` unless the server cannot work without it");
        match (flag.as_str(), value.as_str()) {
            ("--use-api-socket", _) => add(High, flag, controls_docker, &remove),
            ("--privileged", _) => add(Medium, flag, "is privileged", &remove),
            ("--cap-add", _) => add(Medium, flag, "has added capabilities", &remove),
            ("--security-opt", option) if option.ends_with("unconfined") => {
                add(Medium, flag, "runs unconfined", &remove)
            }
            (namespace, "host")
                if is_network(namespace) || listed("--pid --ipc --uts --userns --cgroupns", namespace) =>
            {
                add(
                    Medium,
                    flag,
                    &format!("shares the host's `{}` namespace", namespace.trim_start_matches('-')),
                    &remove,
                );
            }
            _ => {}
        }
    }
    match container.flags.iter().rfind(|flag| is_network(&flag.name)) {
        Some(network) if network.value.as_str() == "none" => {
            add(Info, &network.name, "has no network", "nothing to do")
        }
        Some(network) if network.value.as_str() == "host" => {}
        _ => add(Info, program, "can reach the network", "add `--network none` if the server needs none"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::on_server;

    #[test]
    fn flags_and_mounts_before_the_image_count() {
        for (flags, expected) in [
            ("-v /var/run/docker.sock:/var/run/docker.sock", High),
            ("--mount type=bind,src=/,dst=/host", High),
            ("-iv ${HOME}:/data:ro", Medium),
            ("--pid=host", Medium),
            ("-v ./data:/ --network none", Info),
            ("notes --privileged", Info),
        ] {
            assert_eq!(
                on_server("CF08", &json!({"command": format!("docker run {flags} notes")}))[0],
                expected,
                "{flags}"
            );
        }
        assert_eq!(on_server("CF08", &json!({"command": "notes --privileged"})), []);
    }
}
