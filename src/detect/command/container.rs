//! `docker run` and its like.

use super::options::{Options, after};
use super::{Ecosystem, Package, Program};
use crate::support::syntax::Pair;
use crate::support::syntax::Text;
use crate::support::words::listed;

const SWITCHES: &str = "--detach --interactive --tty --publish-all --quiet --rm --init --privileged --read-only \
    --no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust --use-api-socket --replace --rmi \
    --env-host --no-hosts --read-only-tmpfs --http-proxy --tls-verify --debug";
const SHORT_SWITCHES: &str = "ditPqD";

#[derive(Clone, Debug)]
pub struct Container {
    /// Its flags. A switch has an empty value.
    pub flags: Vec<Pair>,
    /// The host side of each bind mount.
    pub mounts: Vec<Text>,
    pub env: Vec<Pair>,
}

/// The short flag that takes a value at the end of a bundle such as `-ie`, and what is attached to it.
fn short_value_flag(flag: &str) -> Option<(char, &str)> {
    let mut letters = flag
        .strip_prefix('-')
        .filter(|rest| !rest.starts_with('-'))?
        .trim_start_matches(|c| SHORT_SWITCHES.contains(c))
        .chars();
    Some((letters.next()?, letters.as_str()))
}

fn takes_value(flag: &str) -> bool {
    if flag.starts_with("--") {
        !listed(SWITCHES, flag)
    } else {
        short_value_flag(flag).is_some_and(|(_, rest)| rest.is_empty())
    }
}

pub fn read(program: &mut Program, arguments: &[Text]) {
    let command = Options::read(arguments, takes_value).rest;
    let Some(words) = after(command, "run").or_else(|| after(command, "container run")) else { return };
    let options = Options::read(words, takes_value);
    let mut container = Container { flags: Vec::new(), mounts: Vec::new(), env: Vec::new() };
    for flag in options.flags {
        let short = short_value_flag(&flag.name);
        let attached = short.map(|(_, rest)| rest).filter(|rest| !rest.is_empty()).map(|rest| flag.name.locate(rest));
        let value = attached.unwrap_or_else(|| flag.value.clone());
        match (flag.name.as_str(), short) {
            ("--volume", _) | (_, Some(('v', _))) => container.mounts.extend(volume_source(&value)),
            ("--env", _) | (_, Some(('e', _))) => {
                container.env.extend(value.cut('=').map(|(name, value)| Pair { name, value }))
            }
            ("--mount", _) => {
                let mut fields = value.split(',').filter_map(|field| field.split_once('='));
                container
                    .mounts
                    .extend(fields.find(|(key, _)| listed("source src", key)).map(|(_, path)| value.locate(path)));
            }
            _ => container.flags.push(flag),
        }
    }
    let offline = container.flags.iter().any(|flag| flag.name.as_str() == "--pull" && flag.value.as_str() == "never");
    if let Some((image, rest)) = options.rest.split_first() {
        program.packages.push(Package { offline, ..Package::parse(Ecosystem::Image, image) });
        program.arguments = rest.to_vec();
    }
    program.container = Some(container);
}

/// What comes before the colon of `source:target`. A drive letter's colon and one inside `${…}` do not count.
fn volume_source(volume: &Text) -> Option<Text> {
    let blanked = crate::detect::secrets::references::blanked(volume);
    let drive = matches!(blanked.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let end = blanked.match_indices(':').nth(usize::from(drive))?.0;
    Some(volume.slice(..end))
}
