// Records programs and runs the reporter, in a folder that goes when the process ends.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const BUILD = resolve(process.env.BUILD ?? "build");
export const REPORTER = join(BUILD, "lockprof-report");
const scratch = mkdtempSync(join(tmpdir(), "lockprof-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
let pathsMade = 0;

/** As programs/odd_names.c has it, with its invalid byte replaced. */
export const ODD_FUNCTION = "f.<i>.</script>&lt;';{{data}}\x1b\ufffd";

export const testProgram = (name) => join(BUILD, "tests/programs/page", name);
export const example = (name) => join(BUILD, "examples", name);
export const scratchPath = (name) => join(scratch, `${++pathsMade}-${name}`);
export const sum = (list, valueOf) => list.reduce((total, item) => total + valueOf(item), 0);

/** Gives its standard output; throws unless it succeeds. */
export function run(program, args, options = {}) {
  const limits = { timeout: 120_000, maxBuffer: 1 << 30 };
  return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", ...limits, ...options });
}

/** Gives the folder of the run. */
export function record(program, args = [], settings = {}) {
  const folder = scratchPath("run");
  run(program, args, {
    env: { LD_PRELOAD: join(BUILD, "liblockprof.so"), LOCKPROF_DIR: folder, ...settings },
  });
  return folder;
}

/** Records a program that never ends, until its summary passes `isReady`. Gives the folder. */
export async function recordHang(program, isReady) {
  const folder = scratchPath("run");
  const env = { LD_PRELOAD: join(BUILD, "liblockprof.so"), LOCKPROF_DIR: folder };
  const child = spawn(program, { env, stdio: "ignore" });
  const ended = once(child, "exit");
  try {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline;) {
      await pause(500);
      const { status, stdout } = tryReport(folder, "--json");
      if (status === 0 && isReady(JSON.parse(stdout))) return folder;
    }
    throw new Error(`${program} did not hang`);
  } finally {
    child.kill("SIGKILL");
    await ended;
  }
}

export const report = (...args) => run(REPORTER, args);
export const tryReport = (...args) => spawnSync(REPORTER, args, { encoding: "utf8" });
export const summary = (...args) => JSON.parse(report(...args, "--json"));

/** Runs a command that takes `-o`, and gives the file's path. */
export function written(name, ...args) {
  const path = scratchPath(name);
  report(...args, "-o", path);
  return path;
}

/** What each view must add up to, from the summary's JSON. */
export function totals({ locks, pins, blocks }) {
  const of = (timings) => ({
    ns: sum(timings, (timing) => timing.total_ns),
    count: sum(timings, (timing) => timing.count),
  });
  return {
    pins: of(pins),
    waits: of(locks.map((lock) => lock.wait)),
    blame: { ns: sum(locks, (lock) => sum(lock.holders, (holder) => holder.blamed_ns)) },
    holds: of(locks.map((lock) => lock.hold)),
    blocks: of(blocks.filter((block) => !block.idle)),
  };
}
