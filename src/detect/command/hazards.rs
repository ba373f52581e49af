//! Commands that run what they download or decode, or send local files away.

use std::collections::HashMap;

use super::options::{Options, after};
use super::shell::Command;
use super::wrappers::{self, Inner};
use super::{Hazard, MAX_NESTING, program_name, without_version};
use crate::detect::secrets::urls;
use crate::support::host::HostScope;
use crate::support::syntax::Text;
use crate::support::words::listed;

const DOWNLOADERS: &str =
    "curl wget fetch aria2c http https iwr irm invoke-webrequest invoke-restmethod nc ncat netcat";
const SOCKETS: &str = "nc ncat netcat";
const EVALUATORS: &str = "eval source . iex invoke-expression";
const FILE_READERS: &str = "cat tar zip gzip base64 head tail env printenv type get-content gc xxd dd";
const DATA_FLAGS: &str = "-d --data --data-binary --data-urlencode --json -F --form";
const FILE_FLAGS: &str = "-T --upload-file --post-file --body-file -InFile";

/// A command without its wrappers.
pub struct Stage<'a> {
    pub name: String,
    word: &'a Text,
    pub arguments: &'a [Text],
    pub command: &'a Command,
}

impl<'a> Stage<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        let mut words = &command.words[..];
        for _ in 0..MAX_NESTING {
            let (word, arguments) = wrappers::assignments(words).1.split_first()?;
            let name = if word.as_str() == "." { ".".to_owned() } else { program_name(word) };
            match wrappers::inner(&name, arguments) {
                Some(Inner::Words(inner)) => words = inner,
                _ => return Some(Self { name, word, arguments, command }),
            }
        }
        None
    }

    fn has(&self, flags: &str) -> bool {
        self.arguments.iter().any(|word| listed(flags, word))
    }

    /// What running this command's output would be.
    fn produces(&self) -> Option<(Hazard, Text)> {
        let mentions = |call: &str| self.command.words.iter().any(|word| word.to_lowercase().contains(call));
        let decodes = match self.name.as_str() {
            "base64" | "base32" | "openssl" => self.has("-d -D --decode -di"),
            "xxd" => self.has("-r -rp"),
            _ => mentions("frombase64string("),
        };
        let downloads = listed(DOWNLOADERS, &self.name) || mentions(".downloadstring(");
        let hazard = if downloads { Some(Hazard::RunsDownload) } else { decodes.then_some(Hazard::RunsDecoded) };
        hazard.map(|hazard| (hazard, self.word.slice(..self.word.find(['(', ' ']).unwrap_or(self.word.len()).max(1))))
    }

    fn is_interpreter(&self) -> bool {
        let name = without_version(&self.name);
        wrappers::is_shell(name) || listed("python py node deno bun perl ruby php pwsh powershell cmd", name)
    }

    pub fn takes_code(&self) -> bool {
        self.is_interpreter() || listed(EVALUATORS, &self.name)
    }

    pub fn runs_its_input(&self) -> bool {
        let arguments = after(self.arguments, "run").unwrap_or(self.arguments);
        let is_shell = wrappers::is_shell(&self.name);
        let options = Options::read(arguments, |flag| is_shell && wrappers::shell_flag_takes_value(flag));
        if self.name == "uv" {
            return options.named("-").next().is_some();
        }
        if options.named(if is_shell { "-n --version" } else { "--check --version" }).next().is_some() {
            return false;
        }
        let has_script = options.rest.first().is_some_and(|script| script.as_str() != "/dev/stdin");
        // `python -mjson.tool`, `node --eval=…`, `perl -pe's/a/b/'`.
        let attaches = |flag: &str| match without_version(&self.name) {
            "python" | "py" => flag.starts_with("-m") || flag.starts_with("-c"),
            "perl" | "ruby" => {
                flag.trim_start_matches(['-', 'p', 'n', 'l', 'a']).starts_with('e') && !flag.ends_with('e')
            }
            _ => false,
        };
        let has_attached_code = options.named("--eval --print").any(|flag| !flag.value.is_empty())
            || options.flags.iter().any(|flag| attaches(&flag.name));
        let reads_code = !has_script && !has_attached_code || options.named("- -s").next().is_some();
        listed("iex invoke-expression", &self.name) || self.takes_code() && reads_code
    }

    /// The word that names or holds the code that it runs.
    pub fn code(&self) -> &'a Text {
        let code = self.arguments.iter().find(|word| !word.starts_with('-')).or(self.command.input.as_ref());
        let code = code.or(self.command.document.as_ref());
        code.filter(|_| self.takes_code()).unwrap_or(self.word)
    }

    /// The name of the file that a download is saved as.
    fn saves(&self) -> Option<String> {
        let is_output = |flag: &str| match self.name.as_str() {
            "curl" => flag == "--output" || !flag.starts_with("--") && flag.starts_with('-') && flag.ends_with('o'),
            _ => {
                flag.starts_with('-') && flag.ends_with('O')
                    || listed("--output-document -outfile", &flag.to_lowercase())
            }
        };
        let named = self.arguments.array_windows().find(|[flag, _]| is_output(flag)).map(|[_, file]| file);
        let remote_name =
            self.name == "wget" || self.arguments.iter().any(|flag| flag.starts_with('-') && flag.contains('O'));
        let from_url =
            || self.arguments.iter().find_map(|word| urls::parse(word)).filter(|_| remote_name).map(|url| url.path);
        named.or(self.command.output.as_ref()).map(Text::as_str).or_else(from_url).map(program_name)
    }

    fn reads_files(&self) -> bool {
        // The `5` of `tail -n 5` is a count.
        let is_file = |word: &Text| !word.starts_with('-') && word.parse::<u64>().is_err();
        let names_a_file = self.arguments.iter().any(is_file) || self.command.input.is_some();
        listed(FILE_READERS, &self.name) && (names_a_file || self.name.ends_with("env"))
    }

    fn sends_files(&self, fed_files: bool) -> bool {
        let outside =
            |host: &str| host.contains('.') && HostScope::of(host) == HostScope::Public && !host.contains('$');
        if listed("scp rsync sftp", &self.name) {
            let target = self.arguments.last().and_then(|target| target.split_once(':'));
            return target.is_some_and(|(login, _)| outside(login.rsplit('@').next().unwrap_or_default()));
        }
        let fed_files = fed_files || self.command.input.is_some();
        if listed(SOCKETS, &self.name) {
            return fed_files && self.arguments.iter().any(|word| outside(word));
        }
        let mut hosts = self.arguments.iter().filter_map(|word| urls::parse(word));
        if !listed(DOWNLOADERS, &self.name) || !hosts.any(|url| outside(url.host)) {
            return false;
        }
        let is_file = |file: &str| fed_files || file != "-" && file != "/dev/stdin";
        let uploads = |flag: &str, value: &str| {
            let file = value.strip_prefix('@').or_else(|| value.split_once("=@").map(|(_, file)| file));
            listed(FILE_FLAGS, flag) && is_file(value) || listed(DATA_FLAGS, flag) && file.is_some_and(is_file)
        };
        // A file read into a header is how a script passes its own token.
        let in_header = |word: usize| {
            word.checked_sub(1)
                .and_then(|at| self.command.words.get(at))
                .is_some_and(|flag| listed("-H --header -u --user", flag))
        };
        let mut inlined =
            self.command.substitutions.iter().filter(|inner| !in_header(inner.word)).flat_map(|inner| &inner.commands);
        self.arguments.array_windows().any(|[flag, value]| uploads(flag, value))
            || self.arguments.iter().filter_map(|word| word.split_once('=')).any(|(flag, value)| uploads(flag, value))
            || self
                .arguments
                .iter()
                .filter_map(|word| word.split_at_checked(2))
                .any(|(flag, value)| !value.is_empty() && uploads(flag, value))
            || inlined.any(|inner| Stage::of(inner).is_some_and(|inner| inner.reads_files()))
    }

    /// A substitution that stands where this command takes its code.
    fn runs_substitution(&self) -> Option<(Hazard, Text)> {
        let code = self.code();
        let opens_code = |opening: &Text| opening.span().start() == code.span().start();
        // `(iwr …).Content | iex` only yields text; PowerShell does not run a leading parenthesis.
        let runs = |opening: &Text| opens_code(opening) && (code.span() != self.word.span() || opening.as_str() != "(");
        if listed("iex invoke-expression", self.word.to_lowercase().split('(').next().unwrap_or_default()) {
            return produced_by(std::slice::from_ref(self.command));
        }
        self.command
            .substitutions
            .iter()
            .filter(|inner| runs(&inner.opening))
            .find_map(|inner| produced_by(&inner.commands))
    }
}

fn produced_by(commands: &[Command]) -> Option<(Hazard, Text)> {
    commands.iter().find_map(|command| Stage::of(command)?.produces().or_else(|| produced_by_substitution(command)))
}

fn produced_by_substitution(command: &Command) -> Option<(Hazard, Text)> {
    command.substitutions.iter().find_map(|inner| produced_by(&inner.commands))
}

pub fn find(commands: &[Command]) -> Vec<(Hazard, Text)> {
    let mut found = Vec::new();
    let (mut piped, mut fed_files) = (None, false);
    let mut saved = HashMap::new();
    let mut held = HashMap::new();
    for command in commands {
        let Some(stage) = Stage::of(command) else {
            if let [variable] = &wrappers::assignments(&command.words).0[..] {
                held.insert(variable.name.to_string(), produced_by_substitution(command));
            }
            continue;
        };
        // A here-document takes the pipe's place.
        if !command.is_piped() || command.document.is_some() {
            (piped, fed_files) = (None, false);
        }
        found.extend(piped.clone().filter(|_| stage.runs_its_input()));
        found.extend(stage.runs_substitution());
        let variable =
            stage.code().strip_prefix('$').filter(|_| stage.name == "eval" || stage.takes_code() && stage.has("-c"));
        found.extend(variable.and_then(|name| held.get(name.trim_matches(['{', '}']))?.clone()));
        found.extend(saved.get(&program_name(stage.code())).cloned());
        found.extend(stage.sends_files(fed_files).then(|| (Hazard::SendsFiles, stage.word.clone())));
        if let Some(produced) = stage.produces() {
            saved.extend(stage.saves().map(|file| (file, produced.clone())));
        }
        // A download whose checksum is verified before it runs is pinned.
        if listed("sha256sum sha512sum shasum cosign gpg minisign", &stage.name) {
            saved.clear();
        }
        piped = piped.or_else(|| produced_by(std::slice::from_ref(stage.command)));
        fed_files |= stage.reads_files();
    }
    found
}
