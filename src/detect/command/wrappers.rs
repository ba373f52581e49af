//! Programs that only start another one.

use base64::Engine;

use super::options::{Options, after};
use super::shell::Dialect;
use crate::detect::secrets::urls;
use crate::support::syntax::Pair;
use crate::support::syntax::{Text, TextBuilder};
use crate::support::words::listed;

pub enum Inner<'a> {
    Words(&'a [Text]),
    Line(Text, Dialect),
    /// PowerShell's `-EncodedCommand`.
    Encoded {
        flag: Text,
        line: Text,
    },
}

/// Wrapper, its subcommand, its flags that take a value, and how many words come before the command.
const PLAIN: &[(&str, &str, &str, usize)] = &[
    ("env", "", "-u -C --unset --chdir", 0),
    ("cross-env", "", "", 0),
    ("sudo", "", "-u -g -h -p -C -D -R -T -U --user --group", 0),
    ("doas", "", "-u -C", 0),
    ("exec", "", "-a", 0),
    ("command", "", "", 0),
    ("busybox", "", "", 0),
    ("nohup", "", "", 0),
    ("setsid", "", "", 0),
    ("time", "", "", 0),
    ("nice", "", "-n", 0),
    ("stdbuf", "", "-i -o -e", 0),
    ("timeout", "", "-s -k --signal --kill-after", 1),
    ("direnv", "exec", "", 1),
    ("wsl", "", "-d --distribution -u --user --cd --shell-type", 0),
];
/// Wrappers whose command follows `--`.
const AFTER_DASHES: &str =
    "op dotenv dotenv-cli dotenvx doppler infisical aws-vault mise pass-cli ksm bws chamber envchain";

pub fn is_shell(name: &str) -> bool {
    listed("sh bash zsh dash ksh ash fish $shell ${shell}", name)
}

pub fn shell_flag_takes_value(flag: &str) -> bool {
    listed("-o -O --rcfile", flag) || flag.ends_with("uo")
}

/// The leading `NAME=value` words, and the words after them.
pub fn assignments(words: &[Text]) -> (Vec<Pair>, &[Text]) {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let pairs = words.iter().map_while(|word| word.cut('=').filter(|(name, _)| is_name(name)));
    let pairs: Vec<Pair> = pairs.map(|(name, value)| Pair { name, value }).collect();
    let rest = &words[pairs.len()..];
    (pairs, rest)
}

/// What `name` starts, if it is a wrapper here.
pub fn inner<'a>(name: &str, arguments: &'a [Text]) -> Option<Inner<'a>> {
    let past = |is_flag: &dyn Fn(&str) -> bool| {
        let at = arguments.iter().position(|word| is_flag(&word.trim().to_lowercase()))?;
        Some(&arguments[at + 1..]).filter(|rest| !rest.is_empty())
    };
    match name {
        _ if is_shell(name) => {
            let options = Options::read(arguments, shell_flag_takes_value);
            options.flags.iter().find(|flag| !flag.name.starts_with("--") && flag.name.contains('c'))?;
            Some(Inner::Line(options.rest.first()?.clone(), Dialect::Posix))
        }
        // `command -v curl` only looks the program up.
        "command" if arguments.first().is_some_and(|flag| listed("-v -V", flag)) => None,
        "eval" if arguments.len() == 1 && !arguments[0].starts_with(['$', '`']) => {
            Some(Inner::Line(arguments[0].clone(), Dialect::Posix))
        }
        "cmd" => past(&|flag| flag == "/c" || flag == "/k").map(windows_line),
        "powershell" | "pwsh" => {
            let encoded = |flag: &str| flag == "-ec" || flag.len() >= 2 && "-encodedcommand".starts_with(flag);
            if let Some([blob, ..]) = past(&encoded) {
                let bytes = base64::engine::general_purpose::STANDARD.decode(blob.trim()).unwrap_or_default();
                let flag = arguments.iter().find(|word| encoded(&word.trim().to_lowercase()))?.clone();
                let line = encoding_rs::UTF_16LE.decode(&bytes).0.replace('\r', "\n");
                return Some(Inner::Encoded { line: Text::standing_for(&line, &flag.place()), flag });
            }
            let bare = || Some(std::slice::from_ref(arguments.last()?)).filter(|last| last[0].contains(['|', '(']));
            let line = past(&|flag| flag.len() >= 2 && "-command".starts_with(flag)).or_else(bare)?;
            Some(windows_line(line)).filter(|_| line[0].as_str() != "-")
        }
        "env" if arguments.iter().any(|word| word.as_str() == "-S") => {
            Some(Inner::Line(past(&|flag| flag == "-s")?[0].clone(), Dialect::Posix))
        }
        "supergateway" => Some(Inner::Line(past(&|flag| flag == "--stdio")?[0].clone(), Dialect::Posix)),
        _ if listed(AFTER_DASHES, name) => past(&|flag| flag == "--").map(Inner::Words),
        _ => {
            let (_, subcommand, value_flags, skipped) = PLAIN.iter().find(|(wrapper, ..)| *wrapper == name)?;
            let arguments = if subcommand.is_empty() { arguments } else { after(arguments, subcommand)? };
            let rest = Options::read(arguments, |flag| listed(value_flags, flag)).rest;
            rest.get(*skipped..).filter(|rest| !rest.is_empty()).map(Inner::Words)
        }
    }
}

/// Windows shells join their arguments into one line again.
fn windows_line(words: &[Text]) -> Inner<'_> {
    let is_operator = |word: &Text| listed("& && | || ;", word.trim()) || word.starts_with('(');
    match words {
        [line] => Inner::Line(line.clone(), Dialect::Windows),
        [first, rest @ ..]
            if first.trim().contains(' ') && !first.contains(['/', '\\']) || rest.iter().any(is_operator) =>
        {
            let mut line = TextBuilder::at(first.place());
            for word in words {
                line.push(word);
                line.push_standing_for(" ", word.span_of(word.len()..word.len()));
            }
            Inner::Line(line.finish(), Dialect::Windows)
        }
        _ => Inner::Words(words),
    }
}

/// The URL that a bridge from stdio connects to.
pub fn bridged(name: &str, arguments: &[Text]) -> Option<Text> {
    let is_bridge = listed("supergateway mcp-proxy mcp-proxy-for-aws", name) || name.starts_with("mcp-remote");
    let mut values = arguments.iter().filter(|_| is_bridge).map(|word| match word.cut('=') {
        Some((flag, value)) if flag.starts_with("--") => value,
        _ => word.trimmed(),
    });
    values.find(|word| urls::parse(word).is_some())
}
