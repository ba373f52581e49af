//! A loopback HTTP server that records its requests.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::server;

#[derive(Clone)]
pub struct Request {
    pub verb: String,
    pub path: String,
    pub body: Value,
    headers: HashMap<String, String>,
}

impl Request {
    /// Empty where it is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn method(&self) -> &str {
        self.body["method"].as_str().unwrap_or(&self.verb)
    }
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `respond` gives the whole response as text.
    pub fn start(respond: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        Self::with_socket(move |request, mut socket| drop(socket.write_all(respond(request).as_bytes())))
    }

    pub fn speaking(version: &'static str) -> Self {
        Self::start(move |request| ordinary(version, request))
    }

    /// For a handler that keeps the connection open.
    pub fn with_socket(handle: impl Fn(&Request, TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}/mcp", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let Some(request) = read_request(&socket) else { continue };
                requests.lock().unwrap().push(request.clone());
                handle(&request, socket);
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn methods(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.method().to_owned()).collect()
    }
}

fn read_request(socket: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(socket);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut start = head.first()?.split(' ').map(str::to_owned);
    let pairs = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = pairs.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Request {
        verb: start.next()?,
        path: start.next()?,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

/// The body ends where the connection does.
pub fn response(status: u16, headers: &[&str], body: &str) -> String {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    format!("HTTP/1.1 {status} Mock\r\nConnection: close\r\n{headers}\r\n{body}")
}

pub fn json(status: u16, body: &Value) -> String {
    response(status, &["Content-Type: application/json"], &body.to_string())
}

pub fn stream(events: &str) -> String {
    response(200, &["Content-Type: text/event-stream; charset=utf-8"], events)
}

/// What a well-behaved server of this version answers.
pub fn ordinary(version: &str, request: &Request) -> String {
    server::answer(version, &request.body).map_or_else(|| response(202, &[], ""), |reply| json(200, &reply))
}
