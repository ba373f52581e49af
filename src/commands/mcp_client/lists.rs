//! Every page of a server's lists.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Client, Error};
use crate::support::protocol::METHOD_NOT_FOUND;

const MAX_PAGES: usize = 1000;
const INVALID_PARAMS: i64 = -32602;

pub struct List {
    pub method: &'static str,
    /// Of the items in a result, and in a capture.
    pub key: &'static str,
    pub capability: &'static str,
}

pub const TOOLS: List = List { method: "tools/list", key: "tools", capability: "tools" };
pub const LISTS: [List; 4] = [
    TOOLS,
    List { method: "prompts/list", key: "prompts", capability: "prompts" },
    List { method: "resources/list", key: "resources", capability: "resources" },
    List { method: "resources/templates/list", key: "resourceTemplates", capability: "resources" },
];

/// The whole list or an error, never a part.
pub fn all(client: &mut Client, list: &List) -> Result<Vec<Value>, Error> {
    let declared = !client.opening["capabilities"][list.capability].is_null();
    let is_tools = list.key == TOOLS.key;
    let (mut items, mut cursors, mut bytes) = (Vec::new(), HashSet::new(), 0);
    // Some clients ask for tools that a server never declared, so those could reach a model too.
    if !declared && !is_tools {
        return Ok(items);
    }
    let mut params = json!({});
    for page in 0..MAX_PAGES {
        let mut result = match client.request(list.method, params.clone()) {
            Err(error) if page == 0 && !(is_tools && declared) && lacks_method(&error) => return Ok(items),
            // By refusing it as a cursor, the server says that its empty one meant "no more".
            Err(Error::Rejected(error)) if error.code == INVALID_PARAMS && params["cursor"] == "" => return Ok(items),
            result => result?,
        };
        bytes += result.to_string().len();
        if bytes > client.limits.bytes {
            return Err(Error::TooLarge(client.limits.bytes));
        }
        let complete = result["resultType"].is_null() || result["resultType"] == "complete";
        match result.get_mut(list.key).filter(|_| complete) {
            Some(Value::Array(page)) => items.append(page),
            // Go writes an empty list as null.
            Some(Value::Null) => {}
            _ => return Err(Error::Protocol(format!("the server's answer holds no `{}` list", list.key))),
        }
        let cursor = result["nextCursor"].take();
        if cursor.is_null() {
            return Ok(items);
        }
        if !cursors.insert(cursor.clone()) {
            // An empty cursor is a valid one, but some servers mean "no more" by it, and start over when it is sent.
            let looped = Error::Protocol("the server gave the same cursor twice, so its list never ends".to_owned());
            return if params["cursor"] == "" { Ok(items) } else { Err(looped) };
        }
        params["cursor"] = cursor;
    }
    Err(Error::Protocol(format!("the list has more than the limit of {MAX_PAGES} pages")))
}

/// An outage is no verdict on a method, whatever its body says.
fn lacks_method(error: &Error) -> bool {
    error.rpc_code() == Some(METHOD_NOT_FOUND) && !matches!(error, Error::Status(429 | 500.., _))
}
