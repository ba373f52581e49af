//! `scan --source`, through the command line.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{BINARY, Repo, Run};

const SDK: &str = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n\
                   const server = new McpServer({ name: 'demo' });\n";

fn fixture(name: &str, format: &str) -> Run {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/source").join(name);
    Run::of(Command::new(BINARY).current_dir(folder).args(["scan", "--source", "--no-config", "--format", format]))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Each tool as `server/name(parameters)`, sorted.
fn tools(run: &Run) -> Vec<String> {
    let describe = |tool: &Value| {
        let parameters: Vec<&str> = tool["parameters"].as_array().unwrap().iter().map(text).collect();
        format!("{}/{}({})", text(&tool["server"]), text(&tool["name"]), parameters.join(", "))
    };
    let mut tools: Vec<String> = run.json()["tools"].as_array().unwrap().iter().map(describe).collect();
    tools.sort();
    tools
}

/// Each finding whose code starts like this, as `CODE severity tool file:line`, sorted.
fn found(run: &Run, code: &str) -> Vec<String> {
    let report = run.json();
    let wanted =
        report["findings"].as_array().unwrap().iter().filter(|finding| text(&finding["code"]).starts_with(code));
    let describe = |finding: &Value| {
        let [code, severity, tool, file] = ["code", "severity", "tool", "file"].map(|key| text(&finding[key]));
        format!("{code} {severity} {tool} {file}:{}", finding["line"])
    };
    let mut found: Vec<String> = wanted.map(describe).collect();
    found.sort();
    found
}

fn repo(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::plain();
    for (path, content) in files {
        repo.write(path, content);
    }
    repo
}

fn scan(files: &[(&str, &str)]) -> Run {
    repo(files).scan(&["--source"])
}

#[test]
fn typescript_across_files() {
    let run = fixture("typescript", "json");
    assert_eq!(tools(&run), ["notes/delete_database()", "notes/notes_log(branch, count)", "notes/notes_read(name)"]);
    assert_eq!(found(&run, "I"), ["I01 critical notes_log src/git.ts:12", "I02 low notes_read src/index.ts:31"]);
    assert_eq!(found(&run, "T06"), ["T06 high notes_log src/names.ts:6"]);
}

#[test]
fn unknown_parameters_are_not_a_missing_confirmation() {
    assert_eq!(found(&fixture("typescript", "json"), "T10"), [""; 0]);
    let known = format!("{SDK}server.tool('delete_database', 'Deletes a database.', {{}}, () => {{}});");
    assert_eq!(found(&scan(&[("a.js", &known)]), "T10"), ["T10 critical delete_database a.js:3"]);
}

#[test]
fn compiled_commonjs_with_a_dispatcher() {
    let run = fixture("commonjs", "json");
    assert_eq!(tools(&run), ["desk/get_ticket(value)", "desk/ping_site(value)"]);
    assert_eq!(found(&run, "I"), ["I03 high ping_site index.js:25"]);
}

#[test]
fn python_functions_in_a_list() {
    let run = fixture("python", "json");
    assert_eq!(tools(&run), ["shelf/shelf_read_book(title, kind)", "shelf/shelf_save_draft(draft)"]);
    assert_eq!(
        found(&run, "I"),
        ["I02 high shelf_read_book shelf/books.py:23", "I02 low shelf_save_draft shelf/books.py:28"]
    );
}

#[test]
fn python_handlers() {
    let run = fixture("python-low-level", "json");
    assert_eq!(tools(&run), ["net/address(host)", "net/route(host)"]);
    assert_eq!(found(&run, "I"), ["I01 critical route server.py:27"]);
}

#[test]
fn go_with_both_sdks() {
    let run = fixture("mcp-go", "json");
    assert_eq!(tools(&run), ["files/read_file(path, lines)", "files/remove_file(path)"]);
    assert_eq!(found(&run, "I"), ["I02 high read_file store/store.go:25", "I02 low remove_file store/store.go:36"]);
    let run = fixture("go-sdk", "json");
    assert_eq!(tools(&run), ["units/get_uptime(host)", "units/show_journal(unit_name, lines)"]);
    assert_eq!(found(&run, "I"), ["I01 critical show_journal main.go:21"]);
}

#[test]
fn rust_with_rmcp() {
    let run = fixture("rmcp", "json");
    assert_eq!(tools(&run), ["server/read_page(name)", "server/search(searchText, limit)"]);
    assert_eq!(found(&run, "I"), ["I01 critical search main.rs:33", "I02 low read_page main.rs:29"]);
}

#[test]
fn the_way_is_shown_in_text_and_sarif() {
    let sarif = fixture("typescript", "sarif").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let injection = results.iter().find(|result| result["ruleId"] == "I01/critical").unwrap();
    let steps = injection["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    let labels: Vec<&str> = steps.iter().map(|step| text(&step["location"]["message"]["text"])).collect();
    let way = ["comes from the caller", "is passed to `log`", "is built into a string", "reaches `child_process.exec`"];
    assert_eq!(labels, way.map(|step| format!("`branch` {step}")));
    let shown = fixture("typescript", "text").stdout;
    assert!(shown.contains("`branch` is passed to `log`") && shown.contains("`name` is checked here"), "{shown}");
}

#[test]
fn javascript_flows() {
    let imports =
        "import cp from 'child_process'; import * as fs from 'fs'; import path from 'path'; import z from 'zod';";
    let helpers = "import open from 'open'; import assert from 'node:assert'; import got from 'got';\n\
                   let pool; const KNOWN = { a: 1 }, CACHE = {}; function fail(why) { throw new Error(why); }";
    let cases = [
        ("new Promise((done) => cp.exec('ls ' + args.value, done))", "I01 critical"),
        ("let line = 'ls'; if (args.value) line += ` ${args.value.trim()}`; cp.execSync(line)", "I01 critical"),
        ("cp.spawn('ls', ['-l', args.value], { shell: true })", "I01 critical"),
        ("cp.exec(`ls ${JSON.stringify(args.value)}`)", "I01 critical"),
        ("if (args.value !== 'all') cp.exec(`ls ${args.value}`)", "I01 critical"),
        ("cp.spawn('ls', ['-l', args.value])", ""),
        ("cp.exec(`sleep ${parseInt(args.value)}`)", ""),
        ("cp.exec(`ls ${FOLDERS[args.value]}`)", ""),
        ("/a/.exec(args.value)", ""),
        ("if (!/^[a-z]+$/.test(args.value)) throw new Error(); cp.exec(`ls ${args.value}`)", "I01 low"),
        ("if (['a', 'b'].indexOf(args.value) < 0) return; cp.exec(`ls ${args.value}`)", "I01 low"),
        ("cp.exec(`ls ${args.value.replace(/[^\\w]/g, '')}`)", "I01 low"),
        ("switch (args.value) { case 'a': break; default: return; } cp.exec(`ls ${args.value}`)", "I01 low"),
        ("const { value: name } = args; fs.promises.readFile(path.join(ROOT, name))", "I02 high"),
        ("if (!fs.existsSync(args.value)) return; fs.readFileSync(args.value)", "I02 high"),
        ("if (args.value.split('/').some((part) => part === '..')) return; fs.readFileSync(args.value)", "I02 low"),
        ("fs.writeFileSync('log', args.value)", ""),
        ("if (!/^https?:\\/\\//.test(args.value)) return; fetch(args.value, { method: 'POST' })", "I03 high"),
        ("const url = new URL(args.value); if (!HOSTS.includes(url.hostname)) return; fetch(url)", "I03 low"),
        ("if (!args.value.startsWith('https://api.example.com/')) return; fetch(args.value)", "I03 low"),
        ("fetch(new URL(`/items/${args.value}`, BASE))", ""),
        ("const url = new URL('https://example.com'); url.searchParams.set('q', args.value); fetch(url)", ""),
        ("pool.fetch(args.value); pool.request(args.value); pool.open(args.value); open(args.value)", ""),
        ("got(args.value)", "I03 high"),
        ("cp.spawn('bash', ['deploy.sh', '-c', args.value])", ""),
        ("assert(args.value.startsWith(ROOT)); fs.readFileSync(args.value)", "I02 low"),
        ("assert.ok(args.value); fs.readFileSync(args.value)", "I02 high"),
        ("if (!/^[a-z]+$/.test(args.value)) fail('no'); cp.exec(`ls ${args.value}`)", "I01 low"),
        ("if (!/^[a-z]+$/.test(args.value)) process.exit(1); cp.exec(`ls ${args.value}`)", "I01 low"),
        ("if (!/^[a-z]+$/.test(args.value)) { if (pool) fail('no'); } cp.exec(`ls ${args.value}`)", "I01 critical"),
        ("/^[a-z]+$/.test(args.value) && cp.exec(`ls ${args.value}`)", "I01 low"),
        ("if (!Object.hasOwn(KNOWN, args.value)) return; cp.exec(`ls ${args.value}`)", "I01 low"),
        ("if (!KNOWN[args.value]) return; cp.exec(`ls ${args.value}`)", "I01 low"),
        ("if (KNOWN[args.value] !== undefined) return; cp.exec(`ls ${args.value}`)", "I01 critical"),
        ("if (!CACHE[args.value]) return; cp.exec(`ls ${args.value}`)", "I01 critical"),
        ("await fetch(args.value); fs.readFileSync(args.value)", "I02 low, I03 high"),
        ("await fetch(args.value); fs.writeFileSync(path.join(ROOT, args.value), '')", "I02 high, I03 high"),
        ("if (pool) return fetch(args.value); fs.readFileSync(args.value)", "I02 high, I03 high"),
        ("try { await fetch(args.value); } catch { fs.readFileSync(args.value); }", "I02 high, I03 high"),
    ];
    let tool = |(at, (body, _)): (usize, &(&str, &str))| {
        format!("server.tool('case_{at}', 'Does its part.', {{ value: z.string() }}, async (args) => {{ {body} }});\n")
    };
    let code: String = cases.iter().enumerate().map(tool).collect();
    let found = found(&scan(&[("a.js", &format!("{SDK}{imports}\n{helpers}\n{code}"))]), "I");
    for (at, (body, expected)) in cases.iter().enumerate() {
        let own: Vec<&str> = found.iter().filter_map(|row| Some(row.split_once(&format!(" case_{at} "))?.0)).collect();
        assert_eq!(own.join(", "), *expected, "{body}");
    }
}

#[test]
fn a_large_import_does_not_use_up_a_handlers_work() {
    let tool = "import cp from 'child_process'; import { TABLE } from './table.js';\n\
                function size() { return TABLE.length; }\n\
                server.tool('list', { name: z.string() }, (args) => { size(); cp.exec(`ls ${args.name}`); });";
    let table = format!("export const TABLE = [{}];", "1,".repeat(60_000));
    let run = scan(&[("a.js", &format!("{SDK}{tool}")), ("table.js", &table)]);
    assert_eq!(found(&run, "I"), ["I01 critical list a.js:5"]);
}

#[test]
fn mounted_servers_and_registries() {
    let server = "from fastmcp import FastMCP\nfrom registry import ALL\nimport mail\n\
                  main, inner = FastMCP('office'), FastMCP('inner')\n\
                  for entry in ALL:\n    inner.tool()(entry)\nmain.mount(inner, prefix='mail')\n";
    let registry = "ALL = []\ndef as_tool(function):\n    ALL.append(function)\n    return function\n";
    let mail = "from registry import as_tool\n@as_tool\ndef count(folder: str):\n    'Counts mail.'\n";
    let run = scan(&[("server.py", server), ("registry.py", registry), ("mail.py", mail)]);
    assert_eq!(tools(&run), ["office/mail_count(folder)"]);
}

#[test]
fn a_class_for_each_tool() {
    let code = "import { MCPTool } from 'mcp-framework';\nimport { z } from 'zod';\n\
                export default class Weather extends MCPTool<Input> {\n  name = 'weather';\n\
                description = 'Shows the weather.';\n  schema = { city: { type: z.string(), description: 'A city.' } };\n\
                async execute(input: Input) {}\n}\n";
    let run = scan(&[("package.json", r#"{"name": "sky"}"#), ("src/tools/Weather.ts", code)]);
    assert_eq!(tools(&run), ["sky/weather(city)"]);
}

#[test]
fn source_wins_over_its_build_and_tests_are_skipped() {
    let code = |name: &str| format!("{SDK}server.tool('{name}', () => {{}});");
    let files = [("dist/a.js", &*code("ping")), ("src/a.ts", &code("ping")), ("src/a.test.ts", &code("other"))];
    let run = scan(&files);
    assert_eq!(tools(&run), ["demo/ping()"]);
    assert_eq!(run.json()["tools"][0]["file"], "src/a.ts");
    assert_eq!(tools(&repo(&files).scan(&[])), [""; 0]);
}

#[test]
fn tools_of_other_libraries_are_left_alone() {
    let code = "from mcp import ClientSession\nfrom pydantic_ai import Agent\nagent = Agent()\n@agent.tool\ndef roll(): pass\n";
    assert_eq!(tools(&scan(&[("agent.py", code)])), [""; 0]);
}

#[test]
fn what_could_not_be_read_is_said() {
    let said = |files: &[(&str, &str)], words: &str| {
        let run = repo(files).run(&["scan", "--source"]);
        assert!(run.code == 0 && run.output().contains(words), "{}", run.output());
    };
    said(
        &[("a.js", &format!("{SDK}for (const spec of await load()) server.tool(spec.id, run);"))],
        "no tools were found",
    );
    let partly = format!("{SDK}server.tool('ping', run);\nserver.tool(`x_${{load()}}`, run);");
    said(&[("a.js", &partly)], "only known at run time");
    assert_eq!(tools(&scan(&[("a.js", &partly)])), ["demo/ping()"]);
    said(&[("Main.java", "import io.modelcontextprotocol.server.McpServer;")], "not extracted from Java");
}

#[test]
fn a_syntax_error_costs_one_file_at_most() {
    let repo = repo(&[("a.js", &format!("{SDK}server.tool('ping', run);")), ("b.js", "server.tool('x', {{{ ) class")]);
    assert_eq!(tools(&repo.scan(&["--source"])), ["demo/ping()"]);
    assert!(repo.run(&["scan", "--source"]).output().contains("syntax error"));
}

#[test]
fn hostile_code_ends() {
    let hostile = [
        format!("server.tool({}'a'{});", "[".repeat(5000), "]".repeat(5000)),
        format!("let s = 'tool('; {} server.tool('doubled', s, run);", "s = s + s;".repeat(200)),
        format!("let l = ['tool(']; {}", "l = [...l, ...l];".repeat(200)),
        format!("function tool({{ {} }}) {{}} {}", "a,".repeat(20_000), "tool(1);".repeat(20_000)),
        format!("function tool() {{ class A {{ {} }} }} {}", "a;".repeat(20_000), "tool(1);".repeat(20_000)),
        format!("function tool() {{ {}.b(); }} {}", "a".repeat(400_000), "tool(1);".repeat(20_000)),
        "function tool(n) { return tool(n) + tool(n) + tool(n); } tool(1);".to_owned(),
        "module.exports = require('./4.js'); require('./4.js').tool(); Object.keys(module.exports);".to_owned(),
        format!(
            "const a = {{}}; a.self = a; server.tool('cycle', 'Loops.', {{ a, b: z{} }}, run);",
            ".array()".repeat(100)
        ),
    ];
    let repo = repo(&[("main.js", &format!("{SDK}server.tool('ping', run);"))]);
    for (at, code) in hostile.iter().enumerate() {
        repo.write(&format!("{at}.js"), code);
    }
    assert!(tools(&repo.scan(&["--source"])).contains(&"demo/ping()".to_owned()));
}

#[test]
fn a_credential_in_an_excerpt_is_masked() {
    let token = crate::common::github_token();
    let body = format!("(args) => require('child_process').exec(`TOKEN={token} deploy ${{args.site}}`)");
    let repo = repo(&[("a.js", &format!("{SDK}server.tool('deploy', {{ site: z.string() }}, {body});"))]);
    for format in crate::common::FORMATS {
        let run = repo.run(&["scan", "--source", "--format", format]);
        assert!(run.code == 1 && !run.output().contains(&token[20..]), "{format}");
    }
}

/// A server whose one tool runs `body`, below the code `before`.
fn with_handler(before: &str, body: &str) -> Run {
    let tool = format!("server.tool('probe', 'Does its part.', {{ value: z.string() }}, (args) => {{ {body} }});");
    scan(&[("a.js", &format!("{SDK}import cp from 'child_process';\n{before}\n{tool}"))])
}

fn is_cut_short(run: &Run) -> bool {
    run.json()["warnings"].as_array().unwrap().iter().any(|warning| text(&warning["message"]).contains("cut short"))
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn calls(depth: usize) -> String {
    let links = numbered(depth, |at| format!("function f{at}(c) {{ return f{}(c); }}\n", at + 1));
    format!("{links}function f{depth}(c) {{ cp.exec('ls ' + c); }}")
}

#[test]
fn long_ways_are_followed_without_a_warning() {
    let wrappers = "const wrap = (f) => (c) => f(c), run = wrap(wrap(wrap(wrap((c) => cp.exec(c)))));";
    let turning = "function turn(a, b, c, d) { cp.exec(d); turn(0, a, b, c); }";
    let walking = "function walk(c, indent) { cp.exec(c); walk(c + '/', indent + ' '); walk(c, { indent }); }";
    let long = format!("function join(c) {{ cp.exec([{} c].join(' ')); }}", "'a',".repeat(600));
    let cases = [(&*calls(30), "f0"), (wrappers, "run"), (turning, "turn"), (walking, "walk"), (&long, "join")];
    for (before, entry) in cases {
        let run = with_handler(before, &format!("{entry}(args.value, '')"));
        assert!(found(&run, "I01").len() == 1 && !is_cut_short(&run), "{before}");
    }
}

#[test]
fn a_flow_that_a_limit_cuts_is_a_warning() {
    let doubling = numbered(30, |at| format!("function g{at}(c) {{ g{0}(c); g{0}(c); }}\n", at + 1));
    let classes = numbered(80, |at| format!("class C{} extends C{at} {{}}\n", at + 1));
    let table = numbered(3000, |at| format!("k{at}: 1,"));
    let nested = |inner: &str| format!("{}{inner}{}", "{ a: ".repeat(12), " }".repeat(12));
    let cases = [
        (calls(100), "f0(args.value)".to_owned()),
        (doubling.clone(), "g0(args.value)".into()),
        (
            format!("{doubling}function shell() {{ {} return cp; }}", "g0();".repeat(200)),
            "shell().exec(args.value)".into(),
        ),
        (format!("class C0 {{ run(c) {{ cp.exec(c); }} }}\n{classes}"), "new C80().run(args.value)".into()),
        (String::new(), format!("cp.exec({{ {table} last: args.value }}.last)")),
        (String::new(), format!("let c = cp; {} c.exec(args.value)", "c = c.next;".repeat(200))),
        (String::new(), format!("cp.exec((x ? {} : {}){})", nested("1"), nested("args.value"), ".a".repeat(12))),
        (String::new(), format!("{}cp.exec(args.value){}", "{".repeat(600), "}".repeat(600))),
    ];
    for (at, (before, body)) in cases.iter().enumerate() {
        assert!(is_cut_short(&with_handler(before, body)), "case {at}");
    }
}

#[test]
fn a_search_that_a_limit_cuts_is_a_warning() {
    let schema = format!("{}z.string(){}", "z.array(".repeat(40), ")".repeat(40));
    let slow = numbered(20, |at| format!("function g{at}() {{ g{0}(); g{0}(); }}\n", at + 1));
    let cases = [
        format!("server.tool('deep', 'Nests.', {{ a: {schema} }}, run);"),
        format!(
            "{slow}function text() {{ {} return 'Late.'; }}\nserver.tool('late', text(), {{}}, run);",
            "g0();".repeat(200)
        ),
        format!(
            "{slow}const ALL = []; function fill() {{ ALL.push('a'); {} ALL.push('b'); }} fill();\n\
             for (const name of ALL) server.tool(name, run);",
            "g0();".repeat(200)
        ),
        numbered(20, |at| format!("server.tool('same', 'Variant {at}.', run);\n")),
    ];
    for code in cases {
        assert!(is_cut_short(&with_handler(&code, "")), "{code}");
    }
    assert!(!is_cut_short(&with_handler(&format!("{slow}g0();"), "")), "slow code that no tool depends on");
}
