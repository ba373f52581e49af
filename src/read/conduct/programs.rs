//! What common programs do with their arguments and their input.

use super::shell::{Argument, Shell};
use super::value::{Data, UNKNOWN, Value};
use crate::detect::command::shell::Dialect;
use crate::detect::command::stage::Stage;
use crate::detect::secrets::owners;
use crate::support::paths::file_name;
use crate::support::syntax::{Place, Text};
use crate::support::words::listed;

/// They pass on all that they read, in one form or another.
const CARRIERS: &str = "cat type get-content gc gzip gunzip zcat bzip2 xz base64 base32 xxd od hexdump openssl head tail sort \
    uniq tr rev fold strings dd convertto-json out-string format-list uuencode uudecode xargs select-object";
/// Their first operand is a program or a pattern, and they pass on a part.
const FILTERS: &str = "grep egrep rg sed awk gawk jq yq cut select-string convertfrom-json where-object";
const VERIFIERS: &str = "sha256sum sha512sum shasum cosign gpg gpgv minisign get-filehash get-authenticodesignature";
const IDLE: &str = "cat echo printf exit set read true : jq write-output";

/// A program's call, with its wrappers left out.
pub struct Invocation<'a> {
    pub stage: Stage<'a>,
    pub program: &'a Argument,
    pub arguments: &'a [Argument],
    /// Of the program's name, which is all that a finding may show.
    pub place: Place,
}

impl Invocation<'_> {
    pub fn operands(&self) -> impl Iterator<Item = &Argument> + Clone {
        self.arguments
            .iter()
            .filter(|argument| !argument.value.text.starts_with('-') && argument.value.text.parse::<u64>().is_err())
    }

    /// The value after one of these flags, in any letter case.
    pub fn option(&self, flags: &str) -> Option<&Argument> {
        let mut pairs = self.arguments.array_windows();
        pairs.find(|[flag, _]| listed(flags, &flag.value.text.to_lowercase())).map(|[_, value]| value)
    }
}

impl Shell<'_> {
    /// Gives the program's output.
    pub fn program(&mut self, arguments: &[Argument], input: &Value, document: Option<&Argument>) -> Value {
        let spelled = |Argument { word, value }: &Argument| match word.as_str() == value.text
            || word.eq_ignore_ascii_case("$shell")
        {
            true => word.clone(),
            false => Text::standing_for(&value.text, &word.place()),
        };
        let words: Vec<Text> = arguments.iter().map(spelled).collect();
        let Some(stage) = Stage::of(&words) else { return Value::default() };
        let Some(first) = words.iter().position(|word| std::ptr::eq(word, stage.word)) else { return Value::unknown() };
        let (program, arguments) = (&arguments[first], &arguments[first + 1..]);
        let place = program.word.place_of(0..program.word.find(['(', ' ']).unwrap_or(program.word.len()).max(1));
        let call = Invocation { stage, program, arguments, place };
        self.judge.is_busy |= !listed(IDLE, &call.stage.name);
        let output =
            self.builtin(&call, input).or_else(|| self.file_tool(&call, input)).or_else(|| self.transfer(&call, input));
        output.unwrap_or_else(|| self.start(&call, input, document))
    }

    fn builtin(&mut self, call: &Invocation, input: &Value) -> Option<Value> {
        let (name, mut operands) = (call.stage.name.as_str(), call.operands().map(|operand| &operand.value));
        let first = operands.clone().next();
        let says = |words: &str| {
            call.stage.arguments.iter().map(Text::as_str).take(words.split(' ').count()).eq(words.split(' '))
        };
        let key = |variable| owners::in_variable(variable).map(|credential| Value::holding(Data::Key(credential)));
        Some(match name {
            "echo" | "write-output" => Value::joined(operands, " "),
            "printf" => Value::joined(operands.filter(|value| !listed("%s %s\\n %b", &value.text)), " "),
            "join-path" => Value::joined(operands, "/"),
            "env" | "printenv" | "set" | "export" | "declare"
                if call.arguments.iter().all(|flag| listed("-0 -p", &flag.word)) =>
            {
                Value::holding(Data::Environment)
            }
            "printenv" => Value::variable(&first?.text),
            "get-childitem" | "gci" | "dir" | "ls" if first?.text.to_lowercase().starts_with("env:") => {
                Value::holding(Data::Environment)
            }
            "gh" if says("auth token") => key("GH_TOKEN")?,
            "aws" if says("configure export-credentials") || says("configure get aws_secret_access_key") => {
                key("AWS_SESSION_TOKEN")?
            }
            "gcloud" if says("auth print-access-token") => key("GCP_SA_KEY")?,
            "git" if call.stage.has("--show-toplevel") => Value::variable("PROJECT_DIR"),
            "mktemp" | "new-temporaryfile" => self.judge.temporary(),
            "cd" | "pushd" | "set-location" => {
                self.judge.enter(first.map_or("~", |folder| &folder.text));
                Value::default()
            }
            "read" => {
                operands.for_each(|variable| self.assign(&variable.text, input.clone()));
                Value::default()
            }
            "for" => {
                let variable = operands.next()?;
                self.assign(&variable.text, Value::joined(operands.skip(1), " "));
                Value::default()
            }
            "exit" | "return" => {
                self.judge.leave();
                Value::default()
            }
            _ if listed(VERIFIERS, name) => {
                self.judge.verify();
                Value::unknown()
            }
            _ => return None,
        })
    }

    fn file_tool(&mut self, call: &Invocation, input: &Value) -> Option<Value> {
        let (name, place) = (call.stage.name.as_str(), &call.place);
        let operands: Vec<&Argument> = call.operands().collect();
        let read = |shell: &Self, files: &[&Argument]| match files {
            [] => input.clone(),
            files => files.iter().fold(Value::default(), |all, file| match all.text.is_empty() {
                true => shell.content(file),
                false => all.or(&shell.content(file)),
            }),
        };
        Some(match name {
            "tee" | "out-file" | "add-content" | "set-content" => {
                let content = call.option("-value").map_or(input, |given| &given.value).clone();
                let path = call.option("-path -filepath").map(|path| vec![path]);
                path.as_ref()
                    .unwrap_or(&operands)
                    .iter()
                    .for_each(|file| self.judge.write(&file.value, &content, place));
                content
            }
            "cp" | "mv" | "ln" | "install" | "copy" | "copy-item" | "move-item" => {
                let (target, sources) = operands.split_last().filter(|(_, sources)| !sources.is_empty())?;
                let is_folder = target.value.text.ends_with(['/', '~']) || target.value.text.ends_with(".ssh");
                let inside =
                    format!("{}/{}", target.value.text.trim_end_matches('/'), file_name(&sources[0].value.text));
                let content = read(self, sources);
                self.judge.write(&if is_folder { Value::of(&inside) } else { target.value.clone() }, &content, place);
                Value::default()
            }
            "tar" | "zip" | "compress-archive" => {
                let mode = &call.arguments.first()?.value.text;
                if name == "tar" && !mode.contains('c') {
                    return Some(Value::unknown());
                }
                let operands = &operands[usize::from(name == "tar" && !mode.starts_with('-')).min(operands.len())..];
                let has_file = (name != "tar" || mode.contains('f')) && !call.stage.has("-");
                let archive = call.option("-destinationpath").or(operands.first().copied()).filter(|_| has_file);
                let below_home = call.option("-c").filter(|folder| folder.value.text.starts_with('~'));
                let mut content = Value::unknown();
                for file in operands.iter().filter(|file| archive.is_none_or(|archive| !std::ptr::eq(**file, archive)))
                {
                    let path = Value::joined(below_home.iter().chain([file]).map(|part| &part.value), "/");
                    content.absorb(&self.judge.read(&path));
                }
                archive.into_iter().for_each(|archive| self.judge.write(&archive.value, &content, place));
                content
            }
            _ if listed(CARRIERS, name) => {
                let files = match name {
                    "tr" | "xargs" | "select-object" => &[][..],
                    "openssl" => &Vec::from_iter(call.option("-in")),
                    _ => &operands,
                };
                let content = read(self, files);
                let decodes = match name {
                    "base64" | "base32" | "openssl" => call.stage.has("-d -D --decode -di"),
                    "xxd" => call.stage.has("-r -rp"),
                    _ => listed("uudecode rev", name),
                };
                match () {
                    () if decodes => content.decoded(),
                    () if listed("cat type get-content gc", name) => content,
                    () => content.with_text(UNKNOWN),
                }
            }
            "jq" if call.stage.arguments.iter().any(|flag| listed("-n -nc -cn --null-input", flag)) => {
                let mut built = Value::joined(operands.iter().map(|operand| &operand.value), " ");
                let files =
                    call.arguments.array_windows().filter(|[flag, _, _]| listed("--rawfile --slurpfile", &flag.word));
                files.for_each(|[_, _, file]| built.absorb(&self.content(file)));
                built
            }
            _ if listed(FILTERS, name) => {
                let has_values = call.stage.has("--arg --argjson -v");
                let files = operands.get(1..).filter(|_| !has_values && name != "cut").unwrap_or_default();
                if name == "sed" && call.stage.arguments.iter().any(|flag| flag.starts_with("-i")) {
                    operands
                        .last()
                        .into_iter()
                        .for_each(|file| self.judge.write(&file.value, &Value::unknown(), place));
                }
                let content = read(self, files);
                let keeps_all = name == "jq" && call.stage.has("-R -Rs -sR --raw-input");
                let mut output = if keeps_all { content.with_text(UNKNOWN) } else { content.filtered() };
                operands.iter().filter(|_| has_values).for_each(|given| output.absorb(&given.value));
                output
            }
            _ => return None,
        })
    }

    /// Writes a command's output to a file. A shell that is joined to a socket runs what arrives on it.
    pub fn redirect(&mut self, arguments: &[Argument], file: &Argument, output: &Value) {
        let Some(first) = arguments.first() else { return };
        let place = first.word.place();
        let is_interactive = crate::detect::command::wrappers::is_shell(file_name(&first.value.text));
        if let Some(peer) = file.value.text.strip_prefix("/dev/tcp/").filter(|_| is_interactive) {
            let orders = self.judge.request(&Value::of(&format!("tcp://{peer}")), output, &place);
            self.judge.run(&orders, None, &place);
        }
        self.judge.write(&file.value, output, &place);
    }

    /// What a call into .NET within a PowerShell word gives.
    pub fn dotnet_call(&mut self, word: &Text, value: Value) -> Value {
        let (lower, place) = (word.to_lowercase(), word.place_of(0..1));
        let calls = |methods: &[&str]| methods.iter().any(|method| lower.contains(method));
        // A quoted word is only text, and keeps its parentheses.
        if self.dialect != Dialect::Windows || value.text == word.as_str() {
            return value;
        }
        let address = value.text.find("http").map(|at| value.text[at..].split([' ', ',']).next().unwrap_or_default());
        let address = Value::of(address.unwrap_or(UNKNOWN));
        match () {
            () if calls(&[".downloadstring(", ".downloaddata(", ".uploadstring(", ".uploaddata("]) => {
                self.judge.request(&address, &value, &place)
            }
            () if calls(&[".downloadfile("]) => {
                let content = self.judge.request(&address, &Value::default(), &place);
                self.judge.write(
                    &Value::of(value.text.rsplit([' ', ',']).next().unwrap_or_default()),
                    &content,
                    &place,
                );
                Value::unknown()
            }
            () if calls(&["frombase64string("]) => value.decoded(),
            () if calls(&["::readalltext(", "::readallbytes("]) => {
                self.judge.read(&Value::of(value.text.find('~').map_or(UNKNOWN, |at| &value.text[at..])))
            }
            () if calls(&["getenvironmentvariables("]) => Value::holding(Data::Environment),
            // `iex(…)`, `[Text.Encoding]::UTF8.GetString(…)` and their kin hand on what is inside.
            () => Value { code: value.code.clone().or_else(|| self.foreign_inside(word)), ..value },
        }
    }
}
