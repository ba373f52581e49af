//! Requests and their replies, in either era of the protocol.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::error::RpcError;
use super::{Error, Headers, Limits, Transport, lists, mirror};
use crate::support::protocol::{HEADER_MISMATCH, METHOD_HEADER, METHOD_NOT_FOUND, MODERN, VERSION_HEADER, VERSION_KEY};

pub struct Client {
    transport: Box<dyn Transport>,
    pub(super) limits: Limits,
    /// When the conversation is cut off, however quick each reply was.
    closing: Instant,
    last_id: u64,
    /// `None` until a handshake has settled it.
    pub(super) version: Option<String>,
    /// The result of `initialize` or `server/discover`.
    pub(super) opening: Value,
    asked_for_input: bool,
    /// The server has announced that one of its lists changed.
    pub(super) lists_changed: bool,
}

/// Some servers list their MCP Apps tools only to a client that declares the extension.
pub fn capabilities() -> Value {
    json!({"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}})
}

pub fn identity() -> Value {
    json!({"name": "mcplatch", "version": env!("CARGO_PKG_VERSION")})
}

impl Client {
    pub(super) fn over(transport: impl Transport + 'static, limits: Limits) -> Self {
        Self {
            transport: Box::new(transport),
            limits,
            closing: limits.closing(),
            last_id: 0,
            version: None,
            opening: Value::Null,
            asked_for_input: false,
            lists_changed: false,
        }
    }

    /// The only way that a tool is ever called.
    pub fn call_tool(&mut self, name: &str, arguments: &Value) -> Result<Value, Error> {
        let params = json!({"name": name, "arguments": arguments});
        self.asked_for_input = false;
        if !self.is_modern() {
            return self.request("tools/call", params);
        }
        let mut headers = vec![("mcp-name".to_owned(), mirror::encoded(name))];
        let refusal = match self.exchange("tools/call", params.clone(), &headers, self.limits.time) {
            Err(error) if error.rpc_code() == Some(HEADER_MISMATCH) => error,
            reply => return reply,
        };
        // The tool did not run. Its schema says which arguments have to travel as headers too.
        let tools = lists::all(self, &lists::TOOLS).unwrap_or_default();
        let tool = tools.iter().find(|tool| tool["name"] == name);
        let mirrored = tool.map(|tool| mirror::headers(&tool["inputSchema"], arguments)).unwrap_or_default();
        if mirrored.is_empty() {
            return Err(refusal);
        }
        headers.extend(mirrored);
        self.exchange("tools/call", params, &headers, self.limits.time)
    }

    /// Whether the server, during the last tool call, sent a request that only a user or a model could answer.
    pub fn was_asked_for_input(&self) -> bool {
        self.asked_for_input
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.exchange(method, params, &[], self.limits.time)
    }

    pub(super) fn notify(&mut self, method: &str) -> Result<(), Error> {
        let message = json!({"jsonrpc": "2.0", "method": method});
        self.transport.send(&message, &self.version_header(), Instant::now() + self.limits.time)
    }

    pub(super) fn exchange(
        &mut self,
        method: &str,
        mut params: Value,
        headers: &Headers,
        patience: Duration,
    ) -> Result<Value, Error> {
        let deadline = self.closing.min(Instant::now() + patience);
        let mut headers = [&self.version_header(), headers].concat();
        if self.is_modern() {
            headers.push((METHOD_HEADER.to_owned(), method.to_owned()));
            params["_meta"] = json!({
                VERSION_KEY: MODERN,
                "io.modelcontextprotocol/clientCapabilities": capabilities(),
                "io.modelcontextprotocol/clientInfo": identity(),
            });
        }
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.transport.send(&request, &headers, deadline)?;
        loop {
            let mut message = self.transport.receive(deadline)?;
            // The official clients skip what does not call itself JSON-RPC.
            if message["jsonrpc"] != "2.0" {
                continue;
            }
            let id = message["id"].as_f64().or_else(|| message["id"].as_str()?.trim().parse().ok());
            if let Some(method) = message.get("method") {
                self.lists_changed |= method.as_str().is_some_and(|method| method.ends_with("/list_changed"));
                self.answer(&message, deadline)?;
            } else if id == Some(self.last_id as f64) {
                return match (RpcError::of(&message), message["result"].take()) {
                    (Some(error), _) => Err(Error::Rejected(error)),
                    (None, result @ Value::Object(_)) => Ok(result),
                    (None, _) => Err(Error::Protocol("the server's answer is neither a result nor an error".into())),
                };
            }
        }
    }

    fn answer(&mut self, request: &Value, deadline: Instant) -> Result<(), Error> {
        let Some(id) = request.get("id").filter(|id| !id.is_null()) else { return Ok(()) };
        let reply = if request["method"] == "ping" {
            json!({"jsonrpc": "2.0", "id": id, "result": {}})
        } else {
            self.asked_for_input = true;
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": METHOD_NOT_FOUND, "message": "Method not found"}})
        };
        self.transport.send(&reply, &self.version_header(), deadline)
    }

    fn is_modern(&self) -> bool {
        self.version.as_deref() == Some(MODERN)
    }

    fn version_header(&self) -> Vec<(String, String)> {
        Vec::from_iter(self.version.clone().map(|version| (VERSION_HEADER.to_owned(), version)))
    }
}
