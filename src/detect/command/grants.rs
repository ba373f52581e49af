//! The paths that an entry hands to its server, in arguments and variables.

use super::Launch;
use super::paths::Breadth;
use crate::detect::secrets::names_credential;
use crate::support::syntax::Pair;
use crate::support::syntax::Text;
use crate::support::words::{self, listed};

/// Words in a key that keeps its paths from the server.
const REFUSES: &str = "exclude excludes excluded exclusions deny denied denylist block blocked blocklist blacklist \
    ignore ignored disallow disallowed forbid forbidden protect protected";
/// Words in a key whose value is a URL's path, a name or a character, or a place that the server only runs in.
const NOT_A_PATH: &str =
    "prefix endpoint route url uri vhost virtual namespace topic separator delimiter base basepath cwd";
const ONE_FOLDER: &str = "dir directory folder";
const FOLDERS: &str =
    "dir dirs directory directories folder folders root roots paths repo repository workspace project vault";
const ALLOW_LISTS: &str = "allowed allow roots directories dirs folders";

pub struct Grant {
    pub path: Text,
    pub breadth: Breadth,
    /// It stands alone, or under a key that speaks of folders. Any other value may merely start with a slash.
    pub announced: bool,
    /// It is an argument, or in an allow list. Any other variable may only say where something is.
    pub explicit: bool,
}

/// Nothing for a container, whose arguments name its own folders and not the host's.
pub fn of<'a>(launch: &Launch, variables: impl Iterator<Item = &'a Pair>) -> Vec<Grant> {
    let Some(program) = launch.main().filter(|program| program.container.is_none()) else { return Vec::new() };
    let mut grants = in_arguments(&program.arguments);
    for Pair { name, value } in variables {
        let key = Key::of(name);
        if key.can_grant() {
            // A list of folders may be joined as `PATH` is.
            let joined = key.mentions(ALLOW_LISTS) && value.starts_with(['/', '~']) && !value.contains(['$', ',', ';']);
            for list in value.split(|character| joined && character == ':') {
                grants.extend(paths_in(&value.locate(list), key.mentions(FOLDERS), key.mentions(ALLOW_LISTS)));
            }
        }
    }
    grants
}

fn in_arguments(arguments: &[Text]) -> Vec<Grant> {
    let listens = arguments.iter().any(|word| {
        word.starts_with("--port") || listed("http sse streamable-http", word.trim_start_matches("--transport="))
    });
    let is_route =
        |key: &Key| key.mentions("path") && (listens || key.mentions("http sse")) && !key.mentions(ONE_FOLDER);
    let (mut grants, mut waiting, mut refusing) = (Vec::new(), None, false);
    for word in arguments {
        let is_flag = word.starts_with('-');
        let (key, value) = match word.cut('=') {
            Some((name, value)) => (Some(Key::of(&name)), Some(value)),
            None if is_flag => (Some(Key::of(word)), None),
            None => (waiting.take(), Some(word.clone())),
        };
        refusing = key.as_ref().map_or(refusing, |key| key.mentions(REFUSES));
        let Some(value) = value else {
            waiting = key;
            continue;
        };
        waiting = None;
        match key {
            // Nobody follows `--deny ~/.ssh` with `~/.aws` in order to hand that over.
            None => grants.extend(
                paths_in(&value, true, true).filter(|grant| !refusing || grant.breadth != Breadth::Credentials),
            ),
            Some(key) if key.can_grant() && !is_route(&key) => {
                grants.extend(paths_in(&value, key.mentions(FOLDERS), true));
            }
            Some(_) => {}
        }
    }
    grants
}

fn paths_in(list: &Text, announced: bool, explicit: bool) -> impl Iterator<Item = Grant> {
    let grant = move |path| Some(Grant { breadth: Breadth::of(path)?, path: list.locate(path), announced, explicit });
    list.split([',', ';']).map(str::trim).filter_map(grant)
}

/// The name of a flag or a variable.
struct Key {
    words: Vec<String>,
    holds_credential: bool,
}

impl Key {
    fn of(name: &str) -> Self {
        Self { words: words::split(name), holds_credential: names_credential(name) }
    }

    fn mentions(&self, list: &str) -> bool {
        self.words.iter().any(|word| listed(list, word))
    }

    fn can_grant(&self) -> bool {
        let is_path = self.mentions(ONE_FOLDER) || !self.mentions(NOT_A_PATH);
        is_path && !self.holds_credential && !self.mentions(REFUSES) && !self.mentions("home")
    }
}
