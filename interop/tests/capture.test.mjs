// What `capture` saves must equal what each SDK's own client lists.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { LEGACY, MODERN, listen, mcplatch, run } from "./support.mjs";

const v1 = { Client, SSEClientTransport, StdioClientTransport, StreamableHTTPClientTransport };
const PYTHON = ["venv/bin/python", "peer.py"];

async function listedByTypeScript(sdk, version, [first, ...args]) {
  const versionNegotiation = { mode: version === MODERN ? { pin: MODERN } : "legacy" };
  const client = new sdk.Client({ name: "reference", version: "1" }, { versionNegotiation });
  const Remote = first.endsWith("/sse") ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;
  await client.connect(args.length ? new sdk.StdioClientTransport({ command: first, args }) : new Remote(new URL(first)));
  const seen = { instructions: client.getInstructions() };
  for (const call of ["listTools", "listPrompts", "listResources", "listResourceTemplates"]) {
    Object.assign(seen, await client[call]());
  }
  await client.close();
  return JSON.parse(JSON.stringify(seen));
}

const peers = {
  "TypeScript 1": {
    server: ["node", "server.mjs", "v1"],
    versions: [LEGACY],
    transports: [["stdio"], ["http", "/mcp"], ["http", "/json"], ["http", "/sse"]],
    list: (...rest) => listedByTypeScript(v1, ...rest),
  },
  "TypeScript 2": {
    server: ["node", "server.mjs", "v2"],
    versions: [MODERN, LEGACY],
    transports: [["stdio"], ["http", "/mcp"]],
    list: (...rest) => listedByTypeScript({ ...v2, ...v2Stdio }, ...rest),
  },
  Python: {
    server: [...PYTHON, "serve"],
    versions: [MODERN, LEGACY],
    transports: [["stdio"], ["http", "/mcp"], ["sse", "/sse"]],
    list: (version, target) => JSON.parse(run([...PYTHON, "list", version === MODERN ? "auto" : "legacy", ...target]).stdout),
  },
};

for (const [name, peer] of Object.entries(peers)) {
  for (const [transport, path] of peer.transports) {
    const versions = path === "/sse" ? [LEGACY] : peer.versions;
    for (const version of versions) {
      test(`${name}, ${path ?? transport}, ${version}`, async (t) => {
        const command = [...peer.server, transport];
        const target = path ? [(await listen(t, command)) + path] : command;
        // The newest version has to be found without help.
        const pin = version === versions[0] ? [] : ["--protocol-version", version];
        const result = mcplatch(["capture", ...pin, path ? "--url" : "--", ...target]);
        assert.equal(result.status, 0, result.stderr);
        const [captured, listed] = [JSON.parse(result.stdout), await peer.list(version, target)];
        assert.deepEqual([captured.protocolVersion, captured.server.name], [version, "notes"]);
        assert.equal(captured.instructions, listed.instructions);
        for (const key of ["tools", "prompts", "resources", "resourceTemplates"]) {
          assert.notEqual(captured[key].length, 0);
          assert.deepEqual(captured[key], listed[key].toSorted((a, b) => a.name.localeCompare(b.name)));
        }
      });
    }
  }
}
