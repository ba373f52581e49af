//! The scanner as an MCP server.

mod answer;
mod bounds;
mod definitions;
mod scanner;

use std::sync::Arc;

use anyhow::Context;
pub use bounds::Bounds;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
pub use scanner::Scanner;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::commands::fleet::worker;

/// Further calls wait their turn.
const SCANS_AT_ONCE: usize = 4;

struct Server {
    scanner: Scanner,
    tools: Vec<Tool>,
    turns: Arc<Semaphore>,
}

/// Serves until standard input ends.
pub fn on_stdio(scanner: Scanner) -> anyhow::Result<()> {
    let tools = serde_json::from_value(definitions::tools(&scanner.bounds))?;
    let server = Server { scanner, tools, turns: Arc::new(Semaphore::new(SCANS_AT_ONCE)) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let result = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).context("the server stopped"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            // The error quotes the client's message, which may hold anything.
            Err(_) => anyhow::bail!("the client did not open an MCP conversation"),
        }
    });
    // A read of standard input cannot be interrupted. Workers end when this process does.
    runtime.shutdown_background();
    result
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mcplatch", env!("CARGO_PKG_VERSION")))
            .with_instructions(definitions::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()).with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.tools.iter().all(|tool| tool.name != request.name) {
            return Err(ErrorData::invalid_params("there is no tool of that name", None));
        }
        let call = json!({"name": request.name, "arguments": request.arguments.unwrap_or_default()});
        let (turn, limit) = (Arc::clone(&self.turns).acquire_owned().await, self.scanner.limit);
        let asked = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            worker::ask::<Value>(&call, limit, || !context.ct.is_cancelled())
        });
        let result = match asked.await.map_err(anyhow::Error::from).flatten() {
            Ok(value) => CallToolResult::structured(value),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(answer::of_error(&error))]),
        };
        Ok(result.into())
    }
}
