// A server on the TypeScript SDK: `node server.mjs v1|v2 stdio|http`. Over HTTP it prints its port.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import * as v1 from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as v2 from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [sdk, transport] = process.argv.slice(2);

function build() {
  const { McpServer, ResourceTemplate } = sdk === "v1" ? v1 : v2;
  const server = new McpServer({ name: "notes", version: "1.2.0" }, { instructions: "Keeps notes. Größe: 📝" });
  const text = (text) => ({ content: [{ type: "text", text }] });
  const numbers = { inputSchema: z.object({ a: z.number(), b: z.number() }), outputSchema: z.object({ sum: z.number() }) };
  const add = { ...numbers, title: "Add", annotations: { readOnlyHint: true }, _meta: { "example.com/team": "core" } };
  server.registerTool("add", add, ({ a, b }) => ({ ...text("done"), structuredContent: { sum: a + b } }));
  const region = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  server.registerTool("locate", { inputSchema: region }, () => text("found"));
  server.registerTool("fail", { description: "Always fails." }, () => ({ ...text("no"), isError: true }));
  server.registerTool("confirm", {}, () => v2.inputRequired({ requestState: "asked" }));
  server.registerPrompt("greet", { description: "Says hello." }, () => ({ messages: [] }));
  server.registerResource("index", "notes://index", { mimeType: "text/plain" }, () => ({ contents: [] }));
  server.registerResource("note", new ResourceTemplate("notes://{id}", { list: undefined }), {}, () => ({ contents: [] }));
  return server;
}

const sessions = new Map();
async function serveV1(request, response, url) {
  const known = sessions.get(request.headers["mcp-session-id"] ?? url.searchParams.get("sessionId"));
  if (url.pathname === "/messages") return known.handlePostMessage(request, response);
  if (url.pathname === "/sse") {
    if (request.method !== "GET") return response.writeHead(405).end();
    const stream = new SSEServerTransport("/messages", response);
    sessions.set(stream.sessionId, stream);
    return build().connect(stream);
  }
  if (known) return known.handleRequest(request, response);
  const fresh = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    enableJsonResponse: url.pathname === "/json",
    onsessioninitialized: (id) => sessions.set(id, fresh),
  });
  await build().connect(fresh);
  return fresh.handleRequest(request, response);
}

if (transport === "stdio") {
  if (sdk === "v1") await build().connect(new StdioServerTransport());
  else serveStdio(build);
} else {
  const serveV2 = toNodeHandler(v2.createMcpHandler(build));
  const http = createServer((request, response) => {
    const url = new URL(request.url, "http://localhost");
    if (url.pathname === "/") return response.writeHead(200, { "content-type": "text/html" }).end("<title>notes</title>");
    const token = process.env.REQUIRED_TOKEN;
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    return sdk === "v1" ? serveV1(request, response, url) : serveV2(request, response);
  });
  http.listen(0, "127.0.0.1", () => console.log(http.address().port));
}
