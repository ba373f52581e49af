//! The calls that are dangerous, that pass a value on, that make it safe and that test it.

use crate::model::flow::Hazard::{self, Host, Path, Shell};
use crate::read::source::eval::heap::Root;
use crate::support::words::{listed, split};

pub const ALL: &[Hazard] = &[Shell, Path, Host];

pub struct Sink {
    pub hazard: Hazard,
    /// The dotted names that the function is found below. `-` is the global scope, and `import` a whole module.
    modules: &'static str,
    functions: &'static str,
    /// The arguments that are dangerous.
    pub positions: &'static [usize],
}

const fn sink(hazard: Hazard, modules: &'static str, functions: &'static str, positions: &'static [usize]) -> Sink {
    Sink { hazard, modules, functions, positions }
}

const NODE_FS: &str = "fs fs.promises fs-extra fs-extra.promises graceful-fs";
const RUST_FS: &str = "std.fs tokio.fs std.fs.File tokio.fs.File";
const PYTHON_HTTP: &str = "requests requests.Session requests.session httpx httpx.Client httpx.AsyncClient \
    aiohttp aiohttp.ClientSession urllib3.PoolManager";
const VERBS: &str = "get post put patch delete head options";

const SINKS: &[Sink] = &[
    sink(Shell, "child_process shelljs", "exec execSync", &[0]),
    sink(Shell, "os", "system popen", &[0]),
    sink(Shell, "subprocess", "getoutput getstatusoutput", &[0]),
    sink(Shell, "asyncio asyncio.subprocess", "create_subprocess_shell", &[0]),
    sink(
        Path,
        NODE_FS,
        "readFile readFileSync writeFile writeFileSync appendFile appendFileSync createReadStream createWriteStream \
         open openSync readdir readdirSync unlink unlinkSync rm rmSync rmdir rmdirSync mkdir mkdirSync chmod \
         chmodSync truncate remove removeSync outputFile readJson writeJson emptyDir ensureDir",
        &[0],
    ),
    sink(Path, NODE_FS, "rename renameSync copyFile copyFileSync cp cpSync copy move symlink symlinkSync", &[0, 1]),
    sink(Path, "Bun Deno", "file write readTextFile writeTextFile readFile writeFile remove", &[0]),
    sink(Path, "- io codecs aiofiles anyio", "open open_file", &[0]),
    sink(Path, "os shutil", "open remove unlink rmdir mkdir makedirs listdir scandir walk chmod rmtree", &[0]),
    sink(Path, "os shutil", "rename replace symlink copy copy2 copyfile copytree move Rename", &[0, 1]),
    sink(Path, "os io.ioutil", "ReadFile WriteFile Open OpenFile Create Remove RemoveAll Mkdir MkdirAll ReadDir", &[0]),
    sink(
        Path,
        RUST_FS,
        "read read_to_string write open create read_dir remove_file remove_dir_all create_dir_all",
        &[0],
    ),
    sink(Path, RUST_FS, "copy rename", &[0, 1]),
    sink(Host, "- import globalThis global undici", "fetch axios got ky node-fetch cross-fetch request", &[0]),
    sink(Host, "axios axios.create got ky superagent http https", "get post put patch delete head request", &[0]),
    sink(Host, PYTHON_HTTP, VERBS, &[0]),
    sink(Host, PYTHON_HTTP, "request stream", &[1]),
    sink(Host, "urllib.request", "urlopen urlretrieve Request", &[0]),
    sink(Host, "net.http net.http.Client net.http.DefaultClient", "Get Post Head PostForm", &[0]),
    sink(Host, "net.http", "NewRequest", &[1]),
    sink(Host, "net.http", "NewRequestWithContext", &[2]),
    sink(Host, "reqwest reqwest.blocking reqwest.Client.new ureq", VERBS, &[0]),
];

/// The names under which a sink's dangerous argument may be given instead.
pub const SINK_KEYS: &[&str] = &["url", "file", "path", "cmd", "command", "args"];
/// Options that tie an HTTP client to one host.
pub const BASE_KEYS: &[&str] = &["base_url", "baseURL", "prefixUrl"];
/// Methods of Python's `Path` that touch the file.
pub const PATH_METHODS: &str =
    "read_text read_bytes write_text write_bytes open unlink rmdir mkdir iterdir rglob touch";

/// Modules whose functions start a program from an argument vector, unless they are asked for a shell.
const LAUNCHERS: &[&str] = &[
    "child_process.",
    "subprocess.",
    "asyncio.create_subprocess_exec",
    "execa",
    "os.exec.Command",
    "std.process.Command",
    "tokio.process.Command",
];
pub const SHELLS: &str = "sh bash zsh dash ksh cmd cmd.exe powershell powershell.exe pwsh";
pub const SHELL_FLAGS: &str = "-c -lc -ic -ec /c /C -Command -command";

pub fn starts_program(path: &str) -> bool {
    LAUNCHERS.iter().any(|launcher| path.starts_with(launcher))
}

pub fn find_sink(path: &str, root: Root) -> Option<&'static Sink> {
    let (module, function) = match (path.rsplit_once('.'), root) {
        (Some(dotted), _) => dotted,
        (None, Root::Global) => ("-", path),
        (None, Root::Import) => ("import", path),
        // `pool.fetch(…)` is not the global `fetch`.
        (None, Root::Method | Root::Lost) => return None,
    };
    SINKS.iter().find(|sink| listed(sink.functions, function) && listed(sink.modules, module))
}

/// Functions from outside the package whose result holds their first argument.
pub const CARRIERS: &str = "parse parseAsync safeParse safeParseAsync model_validate parse_obj loads stringify dumps \
    URL Url AnyUrl HttpUrl Request urlparse urlsplit Parse ParseRequestURI abspath realpath realpathSync normpath \
    expanduser expandvars dirname relative relpath Rel fspath fileURLToPath unquote \
    decodeURI decodeURIComponent encodeURI Clean Abs Dir EvalSymlinks ToLower ToUpper Trim TrimPrefix TrimSuffix \
    Split Fields Marshal canonicalize from from_value gethostbyname getaddrinfo lookup LookupIP";
/// The same, by the end of their dotted name.
pub const CARRIER_PATHS: &[&str] = &["Path.new", "shlex.split"];
/// Functions that read one argument from a request: the first string that they get is its name.
pub const GETTERS: &str = "get pop GetString RequireString GetStringSlice RequireStringSlice ParseString";
/// Functions that decode their first argument, or their receiver, into their last.
pub const DECODERS: &str = "Unmarshal BindArguments Decode";
/// Members that hold all the arguments.
pub const ENVELOPES: &str = "params arguments args input data Params Arguments 0";
/// Members and methods whose result cannot hold an attack.
pub const HARMLESS: &str = "length size len count is_empty success error suffix extension ext protocol scheme Scheme \
    port exists is_file is_dir is_absolute stat hexdigest digest toFixed is_some is_none as_i64 as_u64 as_bool \
    GetInt RequireInt GetFloat RequireFloat GetBool RequireBool";
/// Members of a URL that come after its host.
pub const URL_TAILS: &str = "pathname search searchParams hash query fragment RawQuery";

/// Methods and functions that test one value against another.
pub const TESTS: &str = "startsWith startswith starts_with HasPrefix endsWith endswith ends_with HasSuffix includes \
    contains Contains ContainsAny has hasOwn indexOf find test match fullmatch search exec is_match MatchString fnmatch \
    minimatch is_relative_to IsLocal isalnum isdigit isalpha isidentifier";
/// Calls that throw unless their value is sound.
pub const ASSERTIONS: &str = "relative_to strip_prefix UUID ip_address";
/// Functions that throw unless their first argument holds.
pub const REQUIREMENTS: &str =
    "assert assert.ok assert.strict assert.strict.ok invariant tiny-invariant assert! ensure!";
/// Functions that do not return.
pub const EXITS: &str = "process.exit sys.exit os.Exit panic log.Fatal log.Fatalf std.process.exit";
/// Calls that replace a pattern in a string.
pub const REPLACERS: &str = "replace replaceAll sub ReplaceAll ReplaceAllString";

/// The hazards that a function's result is free of, judged by its name.
pub fn removed_by(name: &str) -> &'static [Hazard] {
    const CLEANERS: &str = "sanitize sanitise sanitized escape quote shellescape shellquote slugify secure";
    if listed("basename Base file_name name stem", name) {
        return &[Path];
    }
    let cleans = name == "encodeURIComponent" || split(name).iter().any(|word| listed(CLEANERS, word));
    if cleans || is_validator(name) { ALL } else { &[] }
}

/// Whether a function's name says that it tests its argument.
pub fn is_validator(name: &str) -> bool {
    let words = split(name);
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    has("safe allowed allowlist whitelist ssrf") && !has("parse load json stringify")
        || has("validate valid verify assert") && !has("exists schema json")
}

/// The hazards that looking for this text or pattern in a value guards against.
pub fn guarded_by(literal: &str, is_pattern: bool) -> &'static [Hazard] {
    let lower = literal.to_ascii_lowercase();
    let host = lower.split_once("//").map_or(lower.as_str(), |(_, host)| host);
    let names_host = host.contains("localhost")
        || host.contains("127")
        || host.contains("169")
        || host
            .trim_start_matches('.')
            .split_once('.')
            .is_some_and(|(name, _)| name.starts_with(char::is_alphanumeric));
    let names_folder = literal.len() > 1 && literal.starts_with('/') && !is_pattern;
    let seeks_separator =
        literal == "/" || is_pattern && [r"\/]", r"/\\]", r"/\//"].iter().any(|class| literal.contains(class));
    let lists_characters = is_pattern && (literal.contains("[^") || literal.contains('^') && literal.contains('$'));
    match () {
        () if lists_characters => ALL,
        () if literal.contains("..") || literal.contains(r"\.\.") || names_folder || seeks_separator => &[Path],
        () if names_host => &[Host],
        () if literal.contains([';', '&', '`', '\'', '"']) || !is_pattern && literal.contains(['|', '$']) => &[Shell],
        () => &[],
    }
}
