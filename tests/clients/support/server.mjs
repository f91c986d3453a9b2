// The local server with its demo data, as a process of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const REPOSITORY = resolve(import.meta.dirname, "../../..");
export const BINARY = resolve(REPOSITORY, process.env.CLUB_OFFICE ?? "target/debug/club-office");

/** Returns the ready file's fields, the data folder as `data`, `action` for REST calls, and `stop`. */
export async function startServer({ members = 30 } = {}) {
  if (!existsSync(BINARY)) throw new Error(`${BINARY} is not built; build it, or name it in CLUB_OFFICE`);
  const scratch = await mkdtemp(join(tmpdir(), "club-office-"));
  const [data, readyFile] = [join(scratch, "data"), join(scratch, "ready.json")];
  const flags = ["--demo", "--members", `${members}`, "--port", "0", "--data", data, "--ready-file", readyFile];
  const child = spawn(BINARY, ["serve", ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });

  const stop = async () => {
    child.kill();
    await exited;
    await rm(scratch, { recursive: true, force: true });
  };
  const deadline = Date.now() + 120_000;
  while (!existsSync(readyFile)) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      await stop();
      throw new Error(`the server did not start:\n${log}`);
    }
    await sleep(25);
  }
  const ready = JSON.parse(await readFile(readyFile, "utf8"));

  const action = async (name, args = {}, key = ready.keys.write) => {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify(args) };
    return (await fetch(`${ready.url}/api/v1/actions/${name}`, request)).json();
  };
  return { ...ready, data, action, stop };
}
