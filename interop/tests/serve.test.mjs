// The official TypeScript clients list and call the tools of `serve`, and check each result against its output schema.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { LEGACY, MODERN } from "./support.mjs";

const config = JSON.stringify({ mcpServers: { notes: { command: "npx", args: ["-y", "notes-mcp@latest"] } } });
const manifest = [{ name: "delete_note", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }];
const root = mkdtempSync("root-");
mkdirSync(`${root}/app`);
writeFileSync(`${root}/app/.mcp.json`, config);

for (const [name, sdk, version] of [
  ["TypeScript 1", { Client, StdioClientTransport }, LEGACY],
  ["TypeScript 2", { ...v2, ...v2Stdio }, LEGACY],
  ["TypeScript 2", { ...v2, ...v2Stdio }, MODERN],
]) {
  test(`serve, ${name}, ${version}`, async (t) => {
    const versionNegotiation = { mode: version === MODERN ? { pin: MODERN } : "legacy" };
    const client = new sdk.Client({ name: "reference", version: "1" }, { versionNegotiation });
    await client.connect(new sdk.StdioClientTransport({ command: process.env.MCPLATCH, args: ["serve", root] }));
    t.after(() => client.close());
    const call = (tool, values) => client.callTool({ name: tool, arguments: values });
    const rules = async (...rest) => (await call(...rest)).structuredContent.findings.map((finding) => finding.rule);

    const names = (await client.listTools()).tools.map((tool) => tool.name);
    assert.deepEqual(names, ["scan_repository", "scan_tool_manifest", "scan_config", "explain_rule"]);
    assert.equal((await call("scan_repository", { path: ".." })).isError, true);
    assert.deepEqual(await rules("scan_repository", { path: "app" }), ["unpinned-package"]);
    assert.deepEqual(await rules("scan_config", { content: config }), ["unpinned-package"]);
    assert.ok((await rules("scan_tool_manifest", { manifest })).includes("annotations"));
    assert.match((await call("explain_rule", { rule: "T02" })).structuredContent.markdown, /^## T02/);
  });
}
