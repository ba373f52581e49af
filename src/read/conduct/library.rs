//! What the standard libraries and common packages of Python and JavaScript do with their arguments.

use super::code::{Reader, Thing};
use super::shell::{Argument, Shell};
use super::value::{Code, Data, UNKNOWN, Value};
use crate::detect::command::shell::Dialect;
use crate::support::syntax::{Place, Text};
use crate::support::words::listed;

/// No file of the repository is looked for under these names.
pub const STANDARD_MODULES: &str = "__future__ argparse asyncio base64 collections dataclasses datetime enum functools \
    hashlib io itertools json logging math os pathlib random re shlex shutil socket subprocess sys tempfile time typing urllib uuid";
const WEB_MODULES: &str = "fetch node-fetch cross-fetch axios got ky undici superagent requests httpx aiohttp urllib urllib2 \
    urllib3 http https urlopen";
const WEB_CALLS: &str =
    "fetch node-fetch cross-fetch axios got ky get post put patch request stream urlopen urlretrieve Request";
const PROCESS_MODULES: &str = "subprocess child_process execa cross-spawn shelljs pexpect";
const PROCESS_CALLS: &str = "os.system os.popen os.execv os.execvp asyncio.create_subprocess_shell \
    asyncio.create_subprocess_exec Bun.spawn Bun.spawnSync Bun.$ bun.$ zx.$ $ .$";
const EVALUATORS: &str = "eval exec Function vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script";
const DECODERS: &str = "b64decode urlsafe_b64decode standard_b64decode b32decode b85decode a85decode decodebytes atob \
    unhexlify fromhex a2b_base64";
/// They give all of what they are given, in another form.
const CARRIERS: &str = "str bytes dict list tuple sorted repr String dumps stringify loads load parse from concat entries \
    fromEntries assign values items copy toObject b64encode urlsafe_b64encode btoa hexlify hex encode decode toString \
    urlencode quote quote_plus encodeURIComponent URLSearchParams URL Blob compress decompress gzipSync gunzipSync inflateSync \
    compile read readlines text json arrayBuffer strip rstrip lstrip trim filter map then catch on once promisify dedent \
    expanduser expandvars abspath realpath absolute normalize fspath iter_content";
const JOINERS: &str = "os.path.join path.join path.resolve pathlib.Path Path";
const READERS: &str = "readFileSync readFile createReadStream readTextFile readTextFileSync";
const WRITERS: &str =
    "writeFileSync writeFile appendFileSync appendFile createWriteStream writeTextFile writeTextFileSync";
const COPIERS: &str =
    "copyFileSync copyFile cpSync renameSync symlinkSync copy copy2 copyfile move rename replace symlink";

/// A call's arguments.
struct Given<'t, 'a>(&'t Thing<'a>);

impl<'t, 'a> Given<'t, 'a> {
    fn positional(&self) -> impl Iterator<Item = &'t Thing<'a>> + Clone + use<'t, 'a> {
        self.0.parts.iter().filter(|(name, _)| name.is_empty()).map(|(_, argument)| argument)
    }

    fn at(&self, index: usize) -> Value {
        self.positional().nth(index).map_or_else(Value::unknown, |argument| argument.value.clone())
    }

    /// A named argument, or a member of an object of options.
    fn option(&self, names: &str) -> Option<&'t Thing<'a>> {
        self.0.part(names).or_else(|| self.positional().find_map(|options| options.part(names)))
    }
}

impl<'a> Reader<'a, '_> {
    /// The result of a function that the file does not define.
    pub fn library_call(&mut self, receiver: &Thing<'a>, symbol: &str, given: &Thing<'a>, place: &Place) -> Thing<'a> {
        let (given, name) = (Given(given), symbol.rsplit('.').next().unwrap_or(symbol));
        let module = symbol.split(['.', '(']).next().unwrap_or(symbol);
        let first = given.at(0);
        let value = match name {
            _ if listed(EVALUATORS, symbol) => {
                self.judge.run(&first, Some(self.language), place);
                Value::unknown()
            }
            "promisify" | "__import__" | "import_module" => {
                let symbol = given
                    .positional()
                    .next()
                    .map_or("", |named| if name == "promisify" { &named.symbol } else { &named.value.text });
                return Thing::named(symbol, Value::unknown());
            }
            _ if listed(PROCESS_CALLS, symbol) || listed(PROCESS_MODULES, module) && !symbol.contains('(') => {
                self.process(name, &given, place)
            }
            _ if let Some(thing) = self.network(receiver, module, name, &given, place) => return thing,
            _ if let Some(thing) = self.file(receiver, symbol, name, &given, place) => return thing,
            _ if listed("print console.log sys.stdout.write process.stdout.write json.dump", symbol) => {
                if given.0.part("file").is_none() {
                    self.judge.print(&first, place);
                }
                Value::unknown()
            }
            "exit" | "quit" => {
                self.judge.leave();
                Value::unknown()
            }
            "sha256" | "sha512" | "createHash" => {
                self.judge.verify();
                Value::unknown()
            }
            _ if listed(DECODERS, name) || listed("codecs.decode marshal.loads", symbol) => first.decoded(),
            "from" if listed("base64 base64url hex", &given.at(1).text) => first.decoded(),
            "homedir" | "home" => Value::of("~"),
            "mkdtemp" | "mkdtempSync" | "mktemp" | "mkstemp" | "tmpdir" | "gettempdir" => self.judge.temporary(),
            "getenv" | "get"
                if symbol == "os.getenv"
                    || receiver.value.holds.contains(&Data::Environment)
                    || symbol == "Deno.env.get" =>
            {
                let variable = if first.is_known() { Value::variable(&first.text) } else { Value::unknown() };
                given.positional().nth(1).map_or(variable.clone(), |default| variable.or(&default.value))
            }
            "get" if first.is_known() => self.member(receiver, &first.text).value,
            _ if listed(JOINERS, symbol) => Value::joined(given.positional().map(|part| &part.value), "/"),
            "joinpath" => Value::joined([&receiver.value, &first], "/"),
            "join" | "format" => given.positional().fold(receiver.value.clone(), |all, part| {
                match name == "join" && all.text.len() < 3 && !all.is_marked() {
                    true => part.value.clone(),
                    false => all.or(&Value { text: String::new(), ..part.value.clone() }),
                }
            }),
            "resolve" if given.0.parts.is_empty() => receiver.value.clone(),
            "split" if module == "shlex" => first,
            _ if listed(CARRIERS, name) => {
                let is_method =
                    receiver.value.is_marked() || receiver.value.is_known() && !receiver.value.text.is_empty();
                let carried = if is_method { receiver } else { given.positional().next().unwrap_or(given.0) };
                let mut carried = Thing { symbol: format!("{symbol}()"), function: None, ..carried.clone() };
                if name == "assign" {
                    carried.value.absorb(&given.0.value);
                }
                return carried;
            }
            _ => receiver.value.picked(),
        };
        Thing::named(&format!("{symbol}()"), value)
    }

    /// A process that is started from a command line or from a list of words.
    fn process(&mut self, name: &str, given: &Given<'_, 'a>, place: &Place) -> Value {
        let mut positional = given.positional().chain(given.0.part("args cmd"));
        let Some(first) = positional.next() else { return Value::unknown() };
        let is_list = |list: &&Thing| !list.parts.is_empty() && list.parts.iter().all(|(key, _)| key.is_empty());
        let items = |list: &Thing| list.parts.iter().map(|(_, item)| item.value.clone()).collect::<Vec<_>>();
        let words = match positional.next().filter(is_list) {
            _ if is_list(&first) => items(first),
            Some(arguments) => [vec![first.value.clone()], items(arguments)].concat(),
            None if name == "fork" => vec![Value::of("node"), first.value.clone()],
            None => vec![Value::of("sh"), Value::of("-c"), first.value.clone()],
        };
        let input = given.option("input").map_or_else(Value::unknown, |input| input.value.clone());
        let mut shell = Shell::new(self.judge, Dialect::Posix);
        // What the code has put into the line stands there as this variable.
        shell.variables.insert(UNKNOWN[1..].to_owned(), Value { holds: first.value.holds.clone(), ..Value::unknown() });
        let argument = |value: Value| Argument { word: Text::standing_for(&value.text, place), value };
        shell.capturing(|shell| shell.program(&words.into_iter().map(argument).collect::<Vec<_>>(), &input, None))
    }

    fn network(
        &mut self,
        receiver: &Thing<'a>,
        module: &str,
        name: &str,
        given: &Given<'_, 'a>,
        place: &Place,
    ) -> Option<Thing<'a>> {
        let answer = |value| Some(Thing::named("<connection>", value));
        let opens =
            listed("connect create_connection createConnection HTTPSConnection HTTPConnection WebSocket SMTP", name);
        if opens && listed("socket net tls http WebSocket ws smtplib", module) {
            let host = given
                .0
                .value
                .text
                .split_whitespace()
                .find(|word| word.contains('.') || *word == "localhost")
                .unwrap_or(UNKNOWN);
            self.peer = if host.contains("://") { host.to_owned() } else { format!("tcp://{host}") };
            return answer(Value::unknown());
        }
        if listed("<connection> socket", module)
            && listed("write end send sendall sendmail request recv getresponse", name)
        {
            let address = if let Some(Code::Downloaded(address)) = &receiver.value.code { address } else { &self.peer };
            return answer(self.judge.request(&Value::of(address), &payload(given.0), place));
        }
        if !listed(WEB_MODULES, module) || !listed(WEB_CALLS, name) {
            return None;
        }
        let host = given.option("hostname host").map(|host| Value::joined([&Value::of("https://"), &host.value], ""));
        let mut addresses = given.option("url").into_iter().chain(given.positional()).map(|address| &address.value);
        let address =
            host.or_else(|| addresses.find(|address| !listed("GET POST PUT PATCH get post", &address.text)).cloned())?;
        let fetched = self.judge.request(&address, &payload(given.0), place);
        match name {
            "Request" => return Some(Thing::of(Value::of(&address.text))),
            "urlretrieve" => self.judge.write(&given.at(1), &fetched, place),
            _ => {}
        }
        answer(fetched)
    }

    fn file(
        &mut self,
        receiver: &Thing<'a>,
        symbol: &str,
        name: &str,
        given: &Given<'_, 'a>,
        place: &Place,
    ) -> Option<Thing<'a>> {
        let (first, is_open) = (given.at(0), receiver.symbol == "<file>");
        let opened = |path: Value| Some(Thing::named("<file>", path));
        Some(Thing::of(match name {
            "open" => {
                let is_method = symbol != "open" && !listed("io.open codecs.open fs.open", symbol);
                let (path, mode) = if is_method { (receiver.value.clone(), first) } else { (first, given.at(1)) };
                let mode = given.0.part("mode").map_or(mode, |mode| mode.value.clone());
                if !mode.text.starts_with(['w', 'a', 'x']) || mode.text.len() > 3 {
                    return Some(Thing::of(self.judge.read(&path)));
                }
                self.judge.write(&path, &Value::unknown(), place);
                return opened(path);
            }
            "NamedTemporaryFile" => return opened(self.judge.temporary()),
            "read_text" | "read_bytes" => self.judge.read(&receiver.value),
            _ if listed(READERS, name) || symbol == "Bun.file" => {
                if listed("0 /dev/stdin", &first.text) {
                    self.input.clone()
                } else {
                    self.judge.read(&first)
                }
            }
            "write_text" | "write_bytes" | "write" | "writelines" if is_open || name.contains('_') => {
                self.judge.write(&receiver.value, &first, place);
                Value::unknown()
            }
            _ if listed(WRITERS, name) || symbol == "Bun.write" => {
                self.judge.write(&first, &given.at(1), place);
                return opened(first);
            }
            "pipe" | "copyfileobj" => {
                let (from, to) = if name == "pipe" { (receiver.value.clone(), first) } else { (first, given.at(1)) };
                self.judge.write(&to, &from, place);
                Value::unknown()
            }
            _ if listed(COPIERS, name) && listed("fs shutil os", &receiver.symbol) => {
                let content = self.judge.read(&first);
                self.judge.write(&given.at(1), &content, place);
                Value::unknown()
            }
            "run_path" | "require" => {
                self.judge.run_file(&first, Some(self.language), place);
                Value::unknown()
            }
            _ => return None,
        }))
    }
}

/// What a request's arguments send. Headers count for less.
fn payload(given: &Thing) -> Value {
    let mut sent = Value::default();
    for (name, part) in given.parts.iter() {
        let is_options = name.is_empty() && part.part("headers auth cert key agent").is_some();
        let is_login = |name: &str| listed("headers auth", name);
        let is_local = |name: &str| listed("cert key ca agent verify context", name);
        let parts = if is_options { part.parts.to_vec() } else { vec![(name.clone(), part.clone())] };
        for (name, part) in parts.iter().filter(|(name, _)| !is_local(name)) {
            sent.absorb(&if is_login(name) { part.value.as_header() } else { part.value.clone() });
        }
    }
    sent
}
