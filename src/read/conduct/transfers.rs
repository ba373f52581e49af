//! Programs that fetch and send.

use super::programs::Invocation;
use super::shell::{Argument, Shell};
use super::value::{UNKNOWN, Value};
use crate::support::paths::file_name;
use crate::support::words::listed;

const WEB_CLIENTS: &str =
    "curl wget fetch aria2c http https iwr irm invoke-webrequest invoke-restmethod start-bitstransfer";
const DATA_FLAGS: &str = "-d --data --data-binary --data-urlencode --data-ascii --json -F --form";
const LITERAL_FLAGS: &str = "--data-raw --form-string --post-data --body-data -body -form";
const FILE_FLAGS: &str = "-T --upload-file --post-file --body-file -infile";
const HEADER_FLAGS: &str = "-H --header -u --user -A --user-agent -b --cookie -headers";
const OUTPUT_FLAGS: &str = "--output --output-document -outfile -destination";
const OTHER_FLAGS: &str = "-X --request -m --max-time --connect-timeout --retry --retry-delay -w --write-out --proto -x --proxy \
    --cacert -c -D -e -K -P -method -contenttype -timeoutsec";

impl Shell<'_> {
    /// Gives what the program fetches. `None` for one that uses no network.
    pub fn transfer(&mut self, call: &Invocation, input: &Value) -> Option<Value> {
        let (name, place) = (call.stage.name.as_str(), &call.place);
        let peer = |host: &Value| {
            host.clone().with_text(&format!("tcp://{}", host.text.rsplit('@').next().unwrap_or_default()))
        };
        Some(match name {
            _ if listed(WEB_CLIENTS, name) => self.web_request(call, input),
            "nc" | "ncat" | "netcat" | "telnet" if !call.stage.has("-z -zv -vz -l") => {
                let host = call.operands().find(|host| !host.value.text.starts_with('/'))?;
                let answer = self.judge.request(&peer(&host.value), input, place);
                if call.stage.has("-e -c") {
                    self.judge.run(&answer, None, place);
                }
                answer
            }
            "dig" | "nslookup" => self.judge.request(
                &peer(&call.operands().find(|name| name.value.text.contains('.'))?.value),
                &Value::default(),
                place,
            ),
            "scp" | "rsync" | "sftp" => {
                let is_login = |file: &Argument| call.option("-i -e").is_some_and(|key| std::ptr::eq(key, file));
                let files: Vec<&Argument> = call.operands().filter(|file| !is_login(file)).collect();
                let (target, sources) = files.split_last()?;
                let host = Value::of(target.value.text.split_once(':')?.0);
                let content = sources.iter().fold(Value::default(), |all, file| all.or(&self.content(file)));
                self.judge.send(&peer(&host).text, &content, place);
                Value::unknown()
            }
            "gh" if call.stage.has("gist") && call.stage.has("create") => {
                let content = call.operands().skip(2).fold(input.clone(), |all, file| all.or(&self.content(file)));
                self.judge.send("https://gist.github.com", &content, place);
                Value::unknown()
            }
            _ => return None,
        })
    }

    fn web_request(&mut self, call: &Invocation, input: &Value) -> Value {
        let name = call.stage.name.as_str();
        let (mut addresses, mut payload, mut target) = (Vec::new(), Value::default(), None);
        let mut keeps_name = name == "wget";
        // PowerShell and HTTPie take the body from the pipe.
        if !listed("curl wget fetch aria2c", name) {
            payload.holds.extend(input.holds.iter().filter(|data| **data != super::value::Data::Input));
        }
        let mut rest = call.arguments.iter().map(|argument| &argument.value);
        while let Some(word) = rest.next() {
            if !word.text.starts_with('-') {
                addresses.push(word.clone());
                continue;
            }
            let (flag, attached) = flag_in(name, &word.text);
            keeps_name |= name == "curl"
                && (flag == "--remote-name"
                    || !flag.starts_with("--") && attached.is_none() && word.text.contains('O'));
            let is_output = listed(OUTPUT_FLAGS, &flag) || flag == if name == "wget" { "-O" } else { "-o" };
            let takes_value = [DATA_FLAGS, LITERAL_FLAGS, FILE_FLAGS, HEADER_FLAGS, OTHER_FLAGS, "--url -uri -source"];
            if !is_output && !takes_value.iter().any(|flags| listed(flags, &flag))
                || name == "wget" && listed("-c -d -F -b -x -m", &flag)
            {
                continue;
            }
            let Some(value) = attached.map(|text| word.clone().with_text(text)).or_else(|| rest.next().cloned()) else {
                break;
            };
            let file = |path: &str| match path.split(';').next().unwrap_or(path) {
                "-" | "/dev/stdin" => input.clone(),
                path => self.judge.read(&Value::of(path)),
            };
            let named = value
                .text
                .strip_prefix('@')
                .or_else(|| ["=@", "=<"].iter().find_map(|mark| Some(value.text.split_once(mark)?.1)));
            match flag.as_str() {
                _ if is_output => target = Some(value),
                "--url" | "-uri" | "-source" => addresses.push(value),
                flag if listed(HEADER_FLAGS, flag) => payload.absorb(&value.as_header()),
                flag if listed(FILE_FLAGS, flag) && name != "wget" || flag.ends_with("-file") => {
                    payload.absorb(&file(&value.text).or(&value))
                }
                flag if listed(DATA_FLAGS, flag) => payload.absorb(&named.map(file).unwrap_or_default().or(&value)),
                flag if listed(LITERAL_FLAGS, flag) => payload.absorb(&value),
                _ => {}
            }
        }
        addresses.iter().for_each(|address| payload.absorb(address));
        let has_scheme = addresses.iter().any(|address| address.text.contains("://"));
        let spelled = addresses.iter().filter_map(|address| match address.text.as_str() {
            text if text.contains("://") => Some(text.replace(' ', "+")),
            text if !has_scheme && address.is_known() && text.contains(['.', ':']) => Some(format!("http://{text}")),
            _ => None,
        });
        let address = Some(spelled.collect::<Vec<_>>().join(" ")).filter(|address| !address.is_empty());
        let address = Value::of(address.as_deref().unwrap_or(UNKNOWN));
        let answer = self.judge.request(&address, &payload, &call.place);
        let remote_name = || Value::of(file_name(address.text.split(['?', ' ']).next().unwrap_or_default()));
        match target.or_else(|| keeps_name.then(remote_name)).filter(|file| !listed("- /dev/stdout", &file.text)) {
            Some(file) => self.judge.write(&file, &answer, &call.place),
            None => return answer,
        }
        Value::unknown()
    }
}

/// The flag that a word gives, and a value that is attached to it. Of `-fsSLo`, only the last letter can take one.
fn flag_in<'a>(program: &str, word: &'a str) -> (String, Option<&'a str>) {
    if word.starts_with("--") {
        return word.split_once('=').map_or((word.to_owned(), None), |(flag, value)| (flag.to_owned(), Some(value)));
    }
    if !listed("curl wget fetch aria2c", program)
        || listed("-uri -outfile -usebasicparsing -body -method", &word.to_lowercase())
    {
        return (word.to_lowercase(), None);
    }
    let with_value = if program == "wget" { "OP" } else { "odFTHuAbXmwxcDeK" };
    match word.find(|letter| with_value.contains(letter)) {
        Some(at) => (format!("-{}", &word[at..=at]), Some(&word[at + 1..]).filter(|value| !value.is_empty())),
        None => (word.to_owned(), None),
    }
}
