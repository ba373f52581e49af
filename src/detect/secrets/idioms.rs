//! Passwords that no name gives away, in the places where particular programs and drivers take one.

use super::free_text::{unquoted, whole_value};
use super::names::{Naming, naming};
use super::{Hit, range_in, urls, values};
use crate::support::words::listed;

/// Programs that take a password after a short flag. Where the flag has no space after it, neither does the password.
const PASSWORD_FLAGS: &[(&str, &[&str])] = &[
    ("mysql mysqldump mysqladmin mariadb", &["-p"]),
    ("sshpass", &["-p ", "-p"]),
    ("twine mongosh cypher-shell", &["-p "]),
    ("redis-cli", &["-a "]),
    ("sqlcmd", &["-P "]),
];
/// Programs whose `login` takes a password after `-p`.
const LOGINS: &str = "docker podman buildah skopeo oras registry az oc cf";
/// What reads a password from a pipe.
const PIPE_READERS: &[&str] = &["sudo -S", "--password-stdin", "--with-token"];
/// What stores a piped value under the name that follows.
const STORES: &[&str] = &[" env add ", " secret put ", " secret set ", " secrets set "];
/// How far the parts of one command may lie from one another.
const REACH: usize = 256;

pub fn find(text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    if text.contains(" -") {
        hits.extend(after_flags(text).chain(cookies(text)));
    }
    if text.contains('|') {
        hits.extend(piped(text));
    }
    if text.contains('@') {
        hits.extend(go_driver(text).into_iter().chain(oracle(text)));
    }
    hits
}

fn password(text: &str, value: &str) -> Option<Hit> {
    Some(Hit::new(range_in(text, value), values::judge(value, Naming::Password)?))
}

/// `mysql -pPASSWORD`, `redis-cli -a PASSWORD`.
fn after_flags(text: &str) -> impl Iterator<Item = Hit> {
    let (mut flags, mut previous): (&[&str], _) = (&[], &text[..0]);
    let words = text.split(|character: char| !character.is_alphanumeric() && !"_-.".contains(character));
    words.filter(|word| !word.is_empty()).filter_map(move |word| {
        let (before, rest) = text.split_at(range_in(text, word).start);
        let previous = std::mem::replace(&mut previous, word);
        if ends_command(&before[range_in(text, previous).end..]) {
            flags = &[];
        }
        if let Some((_, own)) = PASSWORD_FLAGS.iter().find(|(programs, _)| listed(programs, word)) {
            flags = own;
        } else if word == "login" && listed(LOGINS, previous) {
            flags = &["-p "];
        }
        // A program's flag counts once, even where no password follows it.
        flags.iter().find(|flag| word.starts_with(flag.trim_end()) && before.ends_with(' '))?;
        let value = std::mem::take(&mut flags).iter().find_map(|flag| rest.strip_prefix(flag))?;
        password(text, unquoted(value).0)
    })
}

fn ends_command(text: &str) -> bool {
    ["&&", "|", "; ", "\n"].iter().any(|joint| text.contains(joint)) && !text.contains("\\\n")
}

/// `curl -b 'NAME=VALUE; …'`, in which a cookie's own name says nothing.
fn cookies(text: &str) -> impl Iterator<Item = Hit> {
    text.match_indices(" -b ").filter_map(move |(at, flag)| {
        let (_, between) = text[text.floor_char_boundary(at.saturating_sub(REACH))..at].rsplit_once("curl")?;
        let cookies =
            Some(unquoted(&text[at + flag.len()..]).0).filter(|value| value.contains('=') && !ends_command(between))?;
        Some(Hit::new(range_in(text, cookies), whole_value("cookie", cookies)?.evidence))
    })
}

/// `echo PASSWORD | sudo -S …`, `echo VALUE | wrangler secret put API_KEY`.
fn piped(text: &str) -> impl Iterator<Item = Hit> {
    text.match_indices("echo ").filter_map(move |(at, echo)| {
        let rest = &text[at + echo.len()..text.floor_char_boundary(at + REACH)];
        let (written, reader) = rest.trim_start_matches("-n ").split_once('|')?;
        let (value, reader) = (unquoted(written).0, reader.split(['|', ';', '&']).next()?);
        let is_all_that_is_written = written.trim().trim_matches(['"', '\'', '\\']) == value;
        let naming = match PIPE_READERS.iter().any(|cue| reader.contains(cue)) {
            true => Naming::Password,
            false => naming(STORES.iter().find_map(|store| reader.split_once(store))?.1.split([' ', ')']).next()?)?,
        };
        let evidence = values::judge(value, naming).filter(|_| is_all_that_is_written)?;
        Some(Hit::new(range_in(text, value), evidence))
    })
}

/// `user:password@tcp(host)/db`.
fn go_driver(text: &str) -> Option<Hit> {
    let (user_info, host) = text.split_once("@tcp(")?;
    let password = user_info.rsplit([' ', '=', '"']).next()?.split_once(':')?.1;
    in_address(text, password, host.split([':', ')']).next()?)
}

/// `user/password@host:1521/service`. Without the port or a word of Oracle's, that is also how a package is pinned.
fn oracle(text: &str) -> impl Iterator<Item = Hit> {
    let mut program = "";
    text.split([' ', '=', '"', '\'', '(']).filter(|word| !word.contains("://") && !word.starts_with('-')).filter_map(
        move |word| {
            let is_oracle = std::mem::replace(&mut program, word) == "sqlplus" || word.starts_with("jdbc:oracle:");
            let (login, address) = word.rsplit_once('@')?;
            let (user, password) = login.split_once('/')?;
            let address = address.trim_start_matches("//");
            let (host, rest) = address.split_at(address.find([':', '/', ')']).unwrap_or(address.len()));
            let port = rest.strip_prefix(':').and_then(|rest| rest.split_once(['/', ':'])).map(|(port, _)| port);
            let is_address = is_oracle || port.is_some_and(|port| port.parse::<u16>().is_ok());
            let is_login = user.ends_with(char::is_alphanumeric) && !user.starts_with('@') && !password.contains('/');
            (is_address && is_login).then(|| in_address(text, password, host))?
        },
    )
}

fn in_address(text: &str, password: &str, host: &str) -> Option<Hit> {
    Some(Hit { in_url: true, ..Hit::new(range_in(text, password), urls::judge_password(password, host)?) })
}
