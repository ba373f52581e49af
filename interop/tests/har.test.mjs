// A page in Chromium talks to a server on the TypeScript SDK. Its HAR is scanned, exported and replayed.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { LEGACY, MODERN, listen, mcplatch } from "./support.mjs";

// Runs in the page.
async function converse({ token, version, modern, calls }) {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  headers.authorization = `Bearer ${token}`;
  const _meta = { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} };
  let lastId = 0;
  async function send(method, params = {}) {
    const id = method.startsWith("notifications/") ? undefined : ++lastId;
    const body = JSON.stringify({ jsonrpc: "2.0", id, method, params: modern ? { ...params, _meta } : params });
    const routing = { "mcp-method": method, "mcp-name": params.name, "mcp-param-region": params.arguments?.region };
    const extra = Object.fromEntries(Object.entries(routing).filter(([, value]) => modern && value));
    const response = await fetch("/mcp", { method: "POST", headers: { ...headers, ...extra }, body });
    if (response.headers.has("mcp-session-id")) headers["mcp-session-id"] = response.headers.get("mcp-session-id");
    await response.text();
  }
  if (!modern) await send("initialize", { protocolVersion: version, capabilities: {}, clientInfo: { name: "page", version: "1" } });
  headers["mcp-protocol-version"] = version;
  await send(modern ? "server/discover" : "notifications/initialized");
  await send("tools/list");
  for (const [name, values] of calls) await send("tools/call", { name, arguments: values });
}

for (const [sdk, version] of [["v1", LEGACY], ["v2", MODERN]]) {
  test(`Chromium's HAR of ${version} is scanned, exported and replayed`, async (t) => {
    const [token, modern] = [randomBytes(16).toString("hex"), version === MODERN];
    const [har, file] = [`${sdk}.har`, `${sdk}.cases.json`];
    const origin = await listen(t, ["node", "server.mjs", sdk, "http"], { REQUIRED_TOKEN: token });
    const calls = [["add", { a: 1, b: 2 }], ["add", { a: "one", b: 2 }], ["fail", {}], ["absent", {}], ["locate", { region: "Nord" }]];
    if (modern) calls.push(["confirm", {}]);

    // The browser's own background requests are to reach nothing.
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
    t.after(() => browser.close());
    const context = await browser.newContext({ recordHar: { path: har } });
    const page = await context.newPage();
    await page.goto(origin);
    await page.evaluate(converse, { token, version, modern, calls });
    await page.waitForLoadState("networkidle");
    await context.close();

    const scan = mcplatch(["scan", har, "--format", "json", "--min-severity", "info"]).stdout;
    const found = JSON.parse(scan).findings.filter(({ code }) => /^(CF|H|T06|X02)/.test(code));
    assert.deepEqual(
      found.map(({ code, tool }) => `${code} ${tool}`).sort(),
      ["CF01 null", "H01 add", "H03 absent", "H03 add", "H03 fail", "H04 absent", "X02 absent"],
    );
    assert.equal(mcplatch(["replay", "export", har, "-o", file]).status, 0);
    const exported = readFileSync(file, "utf8");
    assert.ok(!(scan + exported).includes(token) && !exported.includes(origin));

    // Sets the first cases' expectations, and checks the exit code and each case's verdict.
    function replay(expectations, status, verdicts, variables = {}) {
      const edited = JSON.parse(exported);
      expectations.split(" ").forEach((expect, index) => (edited.cases[index].expect = expect));
      writeFileSync(file, JSON.stringify(edited));
      const environment = { MCP_TEST_URL: `${origin}/mcp`, MCP_AUTH_TOKEN: token, ...variables };
      const result = mcplatch(["replay", "run", file, "--execute", "--confirm-test-environment"], environment);
      const words = result.stdout.match(/^\w+/gm).slice(0, expectations.split(" ").length).join(" ");
      assert.deepEqual([result.status, words], [status, verdicts], result.stdout);
    }
    replay("success error error error success", 0, "pass pass pass pass pass");
    replay("error success observe", 1, "FAIL FAIL skip");
    replay("observe observe error", 1, "skip skip FAIL", { MCP_AUTH_TOKEN: "expired" });
    if (modern) replay("success observe observe observe observe success", 2, "pass skip skip skip skip REVIEW");
  });
}
