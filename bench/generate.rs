//! Writes the benchmark's inputs into a folder. The same seed gives the same bytes everywhere.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

use serde_json::{Value, json};

const VERBS: [&str; 8] = ["get", "list", "search", "create", "update", "describe", "send", "delete"];
const NOUNS: [&str; 8] = ["invoice", "ticket", "project", "schedule", "report", "contact", "pipeline", "document"];
const SENTENCES: [&str; 6] = [
    "Returns the § with its owner, status and the time of its last change.",
    "Use the id from an earlier call, and pass the cursor to get the next § page.",
    "Results are sorted by date, newest first, and an archived § is left out unless you ask for it.",
    "If the § does not exist the call fails with a message that names the missing id.",
    "Dates are in ISO 8601 format, and each § is shown in the time zone of its account.",
    "The number of entries to return for one §, between 1 and 100.",
];

struct Seeded(u64);

impl Seeded {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn noun(&mut self) -> &'static str {
        NOUNS[self.below(NOUNS.len())]
    }

    /// The number keeps texts apart, so that no cache can answer for them.
    fn prose(&mut self, sentences: usize) -> String {
        let sentence = |_| {
            SENTENCES[self.below(SENTENCES.len())].replace('§', &format!("{} {}", self.noun(), self.below(100_000)))
        };
        (0..sentences).map(sentence).collect::<Vec<_>>().join(" ")
    }

    /// With `size` 6, about 2 kB when indented, as a tool of a published server is.
    fn tool(&mut self, index: usize, size: usize) -> Value {
        let verb = VERBS[self.below(VERBS.len())];
        let name = format!("{verb}_{}_{index}", self.noun());
        let property =
            |number| (format!("{}_{number}", self.noun()), json!({"type": "string", "description": self.prose(1)}));
        let properties: Value = (0..size).map(property).collect();
        let read_only = !["create", "update", "send", "delete"].contains(&verb);
        json!({"name": name, "description": self.prose(size), "inputSchema": {"type": "object", "properties": properties}, "annotations": {"readOnlyHint": read_only}})
    }

    fn capture(&mut self, tools: usize, size: usize) -> Value {
        json!({"tools": (0..tools).map(|index| self.tool(index, size)).collect::<Value>()})
    }

    fn config(&mut self, servers: usize) -> Value {
        let entry = |index| {
            let args = ["-y".to_owned(), format!("@example/{}-{index}", self.noun())];
            (
                format!("server-{index}"),
                json!({"command": "npx", "args": args, "env": {"API_KEY": format!("k{}Zq{}", self.below(1 << 30), self.below(1 << 30))}}),
            )
        };
        json!({"mcpServers": (0..servers).map(entry).collect::<Value>()})
    }

    fn config_with_one_key(&mut self, servers: usize) -> Value {
        let mut config = self.config(servers);
        let env = config["mcpServers"]["server-0"]["env"].clone();
        (0..servers).for_each(|index| config["mcpServers"][format!("server-{index}")]["env"] = env.clone());
        config
    }

    /// A path and content of an ordinary repository, in which one file in five is JSON, TOML or YAML.
    fn file(&mut self, index: usize) -> (String, String) {
        let (text, stem) = (self.prose(30), format!("{}/{}/{index}", index % 50, index % 1000 / 50));
        match index % 15 {
            0 => (format!("{stem}.json"), json!({"text": text}).to_string()),
            1 => (format!("{stem}.yaml"), format!("text: {text}")),
            2 => (format!("{stem}.toml"), format!("text = '{text}'")),
            _ => (format!("{stem}.c"), format!("// {text}")),
        }
    }

    /// A stream for `git fast-import`: 25,000 files, then 5,000 commits that each change three.
    fn history(&mut self) -> String {
        let mut stream = String::new();
        for commit in 0..=5000 {
            let changed: Vec<usize> =
                if commit == 0 { (0..25_000).collect() } else { (0..3).map(|_| self.below(25_000)).collect() };
            let mut files: Vec<_> = changed.into_iter().map(|index| self.file(index)).collect();
            files.extend((commit % 100 == 0).then(|| (".mcp.json".to_owned(), format!("{:#}", self.config(3)))));
            let _ = write!(
                stream,
                "commit refs/heads/main\ncommitter bench <bench@example.com> {} +0000\ndata 0\n",
                1_700_000_000 + commit
            );
            for (path, content) in files {
                let _ = write!(stream, "M 100644 inline {path}\ndata {}\n{content}\n", content.len());
            }
        }
        stream
    }
}

/// A config that starts five published servers.
fn packages() -> Value {
    let launches = [
        ("npx", "@modelcontextprotocol/server-filesystem@2026.8.31"),
        ("npx", "@upstash/context7-mcp@4.1.1"),
        ("npx", "firecrawl-mcp@3.26.0"),
        ("uvx", "mcp-server-git==2026.10.19"),
        ("uvx", "arxiv-mcp-server==0.8.2"),
    ];
    let entry = |(command, package)| (package, json!({"command": command, "args": [package]}));
    json!({"mcpServers": launches.into_iter().map(entry).collect::<Value>()})
}

fn main() -> io::Result<()> {
    let folder = env::args_os().nth(1).ok_or_else(|| io::Error::other("usage: generate FOLDER"))?;
    let write = |name: String, content: String| fs::write(Path::new(&folder).join(name), content);
    let mut seeded = Seeded(1);
    write("small.json".into(), format!("{:#}", seeded.config(3)))?;
    write("real-sized.json".into(), format!("{:#}", seeded.capture(10_000, 6)))?;
    for size in [1000, 10_000, 100_000] {
        let capture = seeded.capture(size, 1);
        write(format!("tools-{size}.json"), format!("{capture:#}"))?;
        write(format!("minified-{size}.json"), capture.to_string())?;
        write(format!("servers-{size}.json"), format!("{:#}", seeded.config(size)))?;
        write(format!("one-key-{size}.json"), format!("{:#}", Seeded(2).config_with_one_key(size)))?;
    }
    write("history.stream".into(), seeded.history())?;
    write("packages.json".into(), packages().to_string())?;
    for index in 0..10_000 {
        fs::create_dir_all(Path::new(&folder).join(format!("fleet/{index}")))?;
        write(format!("fleet/{index}/.mcp.json"), format!("{:#}", seeded.config(3)))?;
    }
    for size in [1000, 10_000] {
        write(format!("fleet-{size}.txt"), (0..size).map(|index| format!("fleet/{index}\n")).collect())?;
    }
    Ok(())
}
