// One installed app, with an empty home and no environment but what turns its telemetry and update checks off.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Returns a function that starts the app's `script` with arguments. `files` are put in its home. */
export async function install(t, script, { env = {}, files = {} }) {
  const [home, started] = [await mkdtemp(join(tmpdir(), "club-office-app-")), []];
  t.after(async () => {
    await Promise.all(started.map((run) => run.stop()));
    await rm(home, { recursive: true, force: true });
  });
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), text);
  }
  // The test opens the browser itself.
  const base = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, BROWSER: "true", NO_COLOR: "1" };
  const program = join(import.meta.dirname, "node_modules", script);
  const start = (command, args) => {
    started.push(watch(spawn(command, args, { cwd: home, env: { ...base, ...env }, detached: true })));
    return started.at(-1);
  };
  const quoted = (args) => [process.execPath, program, ...args].map((word) => `'${word}'`).join(" ");
  return Object.assign((...args) => start(process.execPath, [program, ...args]), {
    inTerminal: (...args) => start("script", ["--quiet", "--return", "--command", quoted(args), "/dev/null"]),
  });
}

function watch(child) {
  let [output, running] = ["", true];
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const closed = once(child, "close").then(() => {
    running = false;
  });
  return {
    input: child.stdin,
    /** Waits until the output matches, and returns the match. */
    async prints(pattern) {
      const deadline = Date.now() + 120_000;
      while (running && !pattern.test(output) && Date.now() < deadline) await sleep(50);
      if (!pattern.test(output)) throw new Error(`${child.spawnargs.join(" ")} did not print ${pattern}:\n${output}`);
      return output.match(pattern);
    },
    async succeeds() {
      await closed;
      if (child.exitCode !== 0) throw new Error(`${child.spawnargs.join(" ")} failed:\n${output}`);
      return output;
    },
    /** Each app is a launcher and a program, in one process group. */
    async stop() {
      if (running) process.kill(-child.pid, "SIGKILL");
      await closed;
    },
  };
}
