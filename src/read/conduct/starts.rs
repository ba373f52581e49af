//! Programs that start other code: shells, interpreters, launchers and package managers.

use super::programs::Invocation;
use super::shell::{Argument, Shell};
use super::value::Value;
use crate::detect::command::shell::Dialect;
use crate::detect::command::wrappers::{self, Inner};
use crate::detect::command::{self, MAX_NESTING, inline_code, without_version};
use crate::model::{CallKind, DeedKind, ScriptLanguage};
use crate::support::paths::ending;
use crate::support::syntax::Text;
use crate::support::words::listed;

const INSTALLS: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];

pub fn language_of_program(name: &str) -> Option<ScriptLanguage> {
    Some(match without_version(name) {
        name if wrappers::is_shell(name) => ScriptLanguage::Shell,
        "pwsh" | "powershell" | "cmd" | "iex" | "invoke-expression" => ScriptLanguage::PowerShell,
        "python" | "py" | "pypy" | "uv" => ScriptLanguage::Python,
        "node" | "nodejs" | "tsx" | "ts-node" | "deno" | "bun" => ScriptLanguage::JavaScript,
        "perl" | "ruby" | "php" => ScriptLanguage::Other,
        _ => return None,
    })
}

pub fn language_of_name(path: &str) -> Option<ScriptLanguage> {
    Some(match ending(path).to_ascii_lowercase().as_str() {
        "sh" | "bash" | "zsh" | "command" => ScriptLanguage::Shell,
        "ps1" | "psm1" | "bat" | "cmd" => ScriptLanguage::PowerShell,
        "py" => ScriptLanguage::Python,
        "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => ScriptLanguage::JavaScript,
        "rb" | "pl" | "php" => ScriptLanguage::Other,
        _ => return None,
    })
}

impl Shell<'_> {
    /// Any program that is not known for something else. Gives its output.
    pub fn start(&mut self, call: &Invocation, input: &Value, document: Option<&Argument>) -> Value {
        let Invocation { stage, program, arguments, place } = call;
        if self.judge.depth > 2 * MAX_NESTING {
            self.judge.conduct.unread = Some(place.clone());
            return Value::unknown();
        }
        let is_windows = self.dialect == Dialect::Windows;
        let evaluates = ["iex(", "invoke-expression(", "[scriptblock]::create("]
            .iter()
            .any(|start| program.word.to_lowercase().starts_with(start));
        match stage.name.as_str() {
            _ if evaluates => self.run(program, Some(ScriptLanguage::PowerShell), input, call),
            "eval" | "iex" | "invoke-expression" if let Some(first) = call.operands().next() => {
                let value = Value::joined(call.operands().map(|operand| &operand.value), " ");
                let language = if is_windows { ScriptLanguage::PowerShell } else { ScriptLanguage::Shell };
                self.run(&Argument { word: first.word.clone(), value }, Some(language), input, call)
            }
            _ if let Some(inner) = wrappers::inner(&stage.name, stage.arguments) => self.inner(inner, call, input),
            _ if stage.runs_its_input() => {
                let code =
                    document.cloned().unwrap_or_else(|| Argument { word: stage.word.slice(..0), value: input.clone() });
                self.run(&code, language_of_program(&stage.name), &Value::unknown(), call)
            }
            "npm" | "pnpm" | "yarn" | "bun" if !stage.has("dlx") && self.package_script(call) => Value::unknown(),
            _ if let Some(flag) = inline_code::flag(&stage.name, stage.arguments) => {
                self.run(&arguments[flag + 1], language_of_program(&stage.name), input, call)
            }
            _ if let Some(inner) = self.launched(call) => {
                self.judge.depth += 1;
                let output = self.program(&inner, input, document);
                self.judge.depth -= 1;
                output
            }
            _ if stage.takes_code() => self.interpret(call, input),
            "start-process" | "start" | "call" | "open"
                if let Some(file) = call.operands().next().filter(|file| self.judge.was_saved(&file.value.text)) =>
            {
                self.run_file(file, None, input, call)
            }
            // In PowerShell, a value by itself is only output.
            _ if is_windows
                && !self.judge.was_saved(&stage.name)
                && language_of_name(stage.word).is_none()
                && !stage.word.to_lowercase().ends_with(".exe") =>
            {
                Value::joined([*program].into_iter().chain(arguments.iter()).map(|part| &part.value), " ").or(input)
            }
            _ if program.value.is_foreign()
                || program.word.starts_with('$') && program.value.is_known() && stage.word.contains(' ') =>
            {
                let value = Value::joined([*program].into_iter().chain(arguments.iter()).map(|part| &part.value), " ");
                self.run(&Argument { word: program.word.slice(..0), value }, Some(ScriptLanguage::Shell), input, call)
            }
            _ if stage.word.contains(['/', '\\'])
                || language_of_name(stage.word).is_some()
                || self.judge.was_saved(stage.word) =>
            {
                self.run_file(program, None, input, call)
            }
            _ => Value::unknown(),
        }
    }

    fn inner(&mut self, inner: Inner, call: &Invocation, input: &Value) -> Value {
        match inner {
            Inner::Words(_) => Value::unknown(),
            Inner::Encoded { flag, line } => {
                self.judge.deed(DeedKind::RunsDecoded, &flag.place(), "", &line);
                Value::unknown()
            }
            Inner::Line(line, dialect) => {
                let language =
                    if dialect == Dialect::Posix { ScriptLanguage::Shell } else { ScriptLanguage::PowerShell };
                let given = call.arguments.iter().find(|argument| argument.value.text == line.as_str()).cloned();
                let code = given.unwrap_or_else(|| Argument { value: Value::of(&line), word: line });
                self.run(&code, Some(language), input, call)
            }
        }
    }

    /// Runs an argument as code. It is read where it is written, unless a variable supplies it.
    fn run(&mut self, code: &Argument, language: Option<ScriptLanguage>, input: &Value, call: &Invocation) -> Value {
        let Some(text) = self
            .judge
            .run(&code.value, language, &call.place)
            .or_else(|| code.word.contains(' ').then(String::new).filter(|_| code.value.code.is_none()))
        else {
            return Value::unknown();
        };
        let is_written = !code.word.is_empty() && (text.is_empty() || !code.word.starts_with('$'));
        // Code in a variable, or in a file that was just written, may start itself.
        if !is_written && !self.judge.first_reading(&text) {
            return Value::unknown();
        }
        let text = if is_written { code.word.clone() } else { Text::standing_for(&text, &call.place) };
        match language {
            Some(ScriptLanguage::PowerShell) => self.line(&text, Dialect::Windows, input),
            Some(ScriptLanguage::Shell) | None => self.line(&text, Dialect::Posix, input),
            Some(language) => {
                super::code(self.judge, &text, language, "", input);
                input.filtered()
            }
        }
    }

    fn run_file(
        &mut self,
        file: &Argument,
        language: Option<ScriptLanguage>,
        input: &Value,
        call: &Invocation,
    ) -> Value {
        let value = match file.word.starts_with("<(") {
            true => Some(file.value.clone()),
            false => self.judge.run_file(&file.value, language, &file.word.place()).map(|text| Value::of(&text)),
        };
        value.map_or_else(Value::unknown, |value| {
            self.run(&Argument { word: file.word.slice(..0), value }, language, input, call)
        })
    }

    /// An interpreter with a script or a module.
    fn interpret(&mut self, call: &Invocation, input: &Value) -> Value {
        let (options, language) = (call.stage.options(), language_of_program(&call.stage.name));
        for preloaded in options.named("-r --require --import --preload").filter(|flag| flag.value.starts_with('.')) {
            self.judge.start(&preloaded.value, CallKind::Import(ScriptLanguage::JavaScript), &preloaded.value.place());
        }
        let Some(script) =
            call.arguments.get(call.arguments.len() - options.rest.len()).filter(|_| !call.stage.only_checks())
        else {
            return Value::unknown();
        };
        let has_code =
            options.flags.iter().any(|flag| !flag.name.starts_with("--") && flag.name.contains(['e', 'c', 'l']));
        match language {
            Some(ScriptLanguage::Python) if options.named("-m").next().is_some() => {
                let module = script.value.text.replace('.', "/");
                self.judge.start(&module, CallKind::Import(ScriptLanguage::Python), &script.word.place());
                self.judge.start(
                    &format!("{module}/__main__"),
                    CallKind::Import(ScriptLanguage::Python),
                    &script.word.place(),
                );
            }
            Some(ScriptLanguage::Other) if has_code => {}
            // A module at a URL is a package, and a matter of pinning.
            _ if script.value.text.contains("://") => {}
            // `bun install` and `deno fmt` name no file.
            _ if listed("bun deno", &call.stage.name) && !script.value.text.contains(['.', '/']) => {}
            _ => return self.run_file(script, language, input, call),
        }
        input.filtered()
    }

    /// Notes the `package.json` scripts that a package manager runs. False where it does something else.
    fn package_script(&mut self, call: &Invocation) -> bool {
        let folder = call.option("--prefix -c --dir --cwd");
        let mut words = call
            .operands()
            .filter(|word| folder.is_none_or(|folder| !std::ptr::eq(*word, folder)))
            .map(|word| word.value.text.as_str());
        let name = match (call.stage.name.as_str(), words.next()) {
            (_, Some("run" | "run-script")) => words.next(),
            (_, Some("install" | "i" | "ci")) | ("yarn", None) => {
                Some("").filter(|_| !call.stage.has("--ignore-scripts -g --global"))
            }
            ("npm", name) => name.filter(|name| listed("test start stop restart", name)),
            (_, name) => name.filter(|name| !listed("exec dlx x add", name)),
        };
        let Some(name) = name.filter(|name| !name.contains(['/', '$', ' ']) && language_of_name(name).is_none()) else {
            return false;
        };
        let names = match name {
            "" => INSTALLS.map(str::to_owned).to_vec(),
            name => vec![format!("pre{name}"), name.to_owned(), format!("post{name}")],
        };
        let manifest =
            folder.map_or_else(|| "package.json".to_owned(), |folder| format!("{}/package.json", folder.value.text));
        self.judge.start(&manifest, CallKind::PackageScripts(names), &call.place);
        true
    }

    /// The command that `npx`, `uv run`, `docker run` and their kin start.
    fn launched(&mut self, call: &Invocation) -> Option<Vec<Argument>> {
        let Invocation { stage, arguments, place, .. } = call;
        let word = |text: &str| Argument { word: Text::standing_for(text, place), value: Value::of(text) };
        if listed("poetry pipenv pdm hatch pixi rye bundle pnpm yarn", &stage.name)
            && listed("run exec", stage.arguments.first()?)
        {
            return Some(arguments[1..].to_vec());
        }
        let program = command::launched(&stage.name, stage.word, stage.arguments);
        if let Some(line) = &program.call {
            return Some(vec![word("sh"), word("-c"), Argument { word: line.clone(), value: Value::of(line) }]);
        }
        let rest = arguments
            .get(arguments.len().checked_sub(program.arguments.len())?..)
            .filter(|rest| rest.len() < arguments.len())?;
        let first = rest.first()?.value.text.as_str();
        if let Some(folder) = call.option("--directory").filter(|_| stage.name == "uv") {
            self.judge.enter(&folder.value.text);
        }
        let runner = match program.packages.first().map(|package| package.name.as_str()) {
            _ if program.container.is_some() => wrappers::is_shell(&command::program_name(first)).then_some(None)?,
            _ if stage.name == "uv" && stage.has("run") && !stage.has("tool") => {
                (first.ends_with(".py") || stage.has("--script -m")).then_some("python")
            }
            Some("tsx" | "ts-node" | "bun" | "node" | "zx" | "vite-node") => Some("node"),
            Some(package) if wrappers::inner(package, &program.arguments).is_some() => Some(package),
            _ => return None,
        };
        Some(runner.map(word).into_iter().chain(rest.iter().cloned()).collect())
    }
}
