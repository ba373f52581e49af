import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";

export function run([program, ...words], variables = {}) {
  return spawnSync(program, words, { encoding: "utf8", env: { ...process.env, ...variables } });
}

export const mcplatch = (words, variables) => run([process.env.MCPLATCH, ...words], variables);

// Starts a server that prints its port, for as long as the test runs. Gives its origin.
export async function listen(test, [program, ...words], variables = {}) {
  const child = spawn(program, words, { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, ...variables } });
  test.after(() => child.kill("SIGKILL"));
  const [port] = await once(child.stdout, "data");
  return `http://127.0.0.1:${Number(port)}`;
}
