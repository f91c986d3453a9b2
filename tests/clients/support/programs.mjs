// The command-line programs among the packages.

import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Runs one with an empty home, where it finds no settings and leaves none. `npm test` puts it on PATH. */
export async function run(program, args) {
  const home = await mkdtemp(join(tmpdir(), "club-office-home-"));
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, NO_COLOR: "1" }, timeout: 120_000 };
  const outcome = await new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => resolve({ failed: error !== null, stdout, stderr }));
  });
  await rm(home, { recursive: true, force: true });
  return outcome;
}
