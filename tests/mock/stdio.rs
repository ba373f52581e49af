//! The stdio server is the test binary itself, started again to run only [`serve`].

use std::net::TcpStream;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::server::{self, MODERN};

/// The command line of a server that behaves as `scenario` says.
pub fn command(scenario: &str) -> Vec<String> {
    let binary = std::env::current_exe().unwrap().display().to_string();
    let arguments = ["--ignored", "--exact", "--nocapture", "mock::stdio::serve", &format!("scenario={scenario}")];
    [binary].into_iter().chain(arguments.map(str::to_owned)).collect()
}

#[test]
#[ignore = "not a test: other tests start it as a server"]
fn serve() {
    let Some(scenario) = std::env::args().find_map(|word| word.strip_prefix("scenario=").map(str::to_owned)) else {
        return;
    };
    // The harness has already written to standard output, as a careless server would.
    println!();
    let (scenario, address) = scenario.split_once('@').unwrap_or((&scenario, ""));
    match scenario {
        "crash" => {
            eprintln!("cannot log in with {}", std::env::var("MOCK_KEY").unwrap_or_default());
            std::process::exit(3);
        }
        "hang" => {
            let child = command(&format!("linger@{address}"));
            Command::new(&child[0]).args(&child[1..]).status().unwrap();
        }
        // The connection closes when this process ends, which is how a test sees that it has.
        "linger" => {
            let _alive = TcpStream::connect(address).unwrap();
            std::thread::sleep(Duration::from_secs(120));
        }
        _ => converse(scenario),
    }
}

fn converse(scenario: &str) {
    let version = if matches!(scenario, "modern" | "slow") { MODERN } else { "2025-06-18" };
    let mut late = None;
    for line in std::io::stdin().lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let Some(mut reply) = server::answer(version, &message) else { continue };
        match (scenario, message["method"].as_str().unwrap()) {
            ("fragile", "server/discover") => std::process::exit(1),
            ("silent", "server/discover") => continue,
            ("slow", _) if message["id"] == 1 => {
                late = Some(reply);
                continue;
            }
            ("echo", "initialize") => {
                let variables: Vec<_> = std::env::vars().filter(|(name, _)| name.starts_with("MOCK_")).collect();
                reply["result"]["instructions"] = format!("{variables:?}").into();
            }
            (_, "tools/list") => println!("{}", json!({"jsonrpc": "2.0", "id": message["id"], "method": "ping"})),
            _ => {}
        }
        late.take().into_iter().chain([reply]).for_each(|reply| println!("{reply}"));
    }
}
