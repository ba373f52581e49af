//! Who gets the job's token when the base is fetched.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use base64::prelude::{BASE64_STANDARD, Engine};

/// A server that asks for a password. Gives its address, and each header line that it is sent.
fn private_server() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, lines)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            head.for_each(|line| drop(sender.send(line)));
            let reply = "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"x\"\r\nConnection: close\r\n\r\n";
            stream.write_all(reply.as_bytes()).unwrap();
        }
    });
    (address, lines)
}

#[test]
fn only_the_jobs_own_server_gets_it_and_no_log_or_config_does() {
    let expected = format!("Authorization: Basic {}", BASE64_STANDARD.encode("x-access-token:job-token"));
    for is_own in [true, false] {
        let (origin, (address, lines)) = (super::origin(), private_server());
        origin.commit();
        let mut job = super::pull_request(&origin);
        job.workspace.git(&["remote", "set-url", "origin", &format!("{address}/owner/app")]);
        job.env.insert("no_proxy", "*".to_owned());
        job.env.insert("GITHUB_SERVER_URL", if is_own { address } else { private_server().0 });
        let run = job.run(&[]).expect(2, "cannot fetch the base");
        assert_eq!(lines.try_iter().any(|line| line == expected), is_own);
        assert!(!(run.log + &job.workspace.read(".git/config")).contains("job-token"));
    }
}
