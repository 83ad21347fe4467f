// Each export goes through a reader that is not ours, and must add up to the summary.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { analyzeEvents } from "@paulirish/trace_engine/analyze-trace.mjs";
import { launch } from "./browser.js";
import * as runs from "./runs.js";

const FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl";
const { sum } = runs;

const bank = runs.record(runs.testProgram("bank"));
// Many short events. Under load it may have no waits at all, so only its totals are compared.
const coarse = runs.record(runs.example("striped/coarse"));
const odd = runs.record(runs.testProgram("odd_names"));
const SELECTIONS = [
  [bank],
  [coarse],
  [odd],
  [bank, odd, bank],
  [bank, "--thread", "reader|writer"],
  [bank, "--lock", "index"],
  [bank, "--from", "50ms", "--to", "400ms"],
].map((args) => ({ args, totals: runs.totals(runs.summary(...args)) }));

const browser = await launch();
after(() => browser.close());

const exported = (format, ...args) => runs.written(format, "export", "--format", format, ...args);
const read = (path) => readFileSync(path, "utf8");
const nanoseconds = (microseconds) => Math.round(microseconds * 1000);

function eachView(check) {
  for (const { args, totals } of SELECTIONS) {
    for (const [view, total] of Object.entries(totals)) {
      check([...args, "--view", view], total, `${view} of ${args.join(" ")}`);
    }
  }
}

test("flamegraph.pl gets the summary's totals from folded stacks", () => {
  eachView((args, { ns }, what) => {
    const path = exported("folded", ...args);
    if (!ns) return assert.equal(read(path), "", what);
    const svg = runs.run("perl", [FLAMEGRAPH, "--countname", "ns", path]);
    assert.equal(svg.match(/all \(([\d,]+) ns/)[1].replaceAll(",", ""), String(ns), what);
  });
});

test("a folded pin has its lock and its call as frames", () => {
  const { total_ns } = runs.summary(bank).pins[0];
  const line = `;writer;post_entry;ledger_lock [lock];slow_audit;usleep ${total_ns}\n`;
  assert.ok(read(exported("folded", bank, "--view", "pins")).endsWith(line));
  assert.match(
    read(exported("folded", odd, "--view", "pins")),
    /'&amp: \[lock\];<b id=function>:{{data}} 7;f\.<i>\.<\/script>&lt:':{{data}}\?\ufffd;usleep \d+\n$/,
  );
});

test("speedscope reads folded stacks", async () => {
  const page = await browser.newPage();
  await page.goto(pathToFileURL("node_modules/speedscope/dist/release/index.html").href);
  await page.setInputFiles("input[type=file]", exported("folded", bank));
  await page.waitForFunction(() => document.title.includes("folded"));
  await page.keyboard.press("3");
  const row = await page.locator("tr", { hasText: "ledger_lock [lock]" }).innerText();
  const ledger = runs.summary(bank).locks.find(({ name }) => name === "ledger_lock");
  assert.ok(row.includes(ledger.wait.total_ns.toLocaleString("en")), row);
});

// Go builds the tool on first use, unless it came ready.
const pprofTool = runs.run("go", ["tool", "-n", "pprof"]).trim();
const pprof = (...args) => runs.run(pprofTool, args);

test("pprof gets the summary's counts and totals", () => {
  eachView((args, { ns, count }, what) => {
    const raw = pprof("-raw", exported("pprof", ...args));
    assert.match(raw, /contentions\/count delay\/nanoseconds/);
    const samples = [...raw.matchAll(/^ *(\d+) +(\d+): /gm)];
    assert.equal(
      sum(samples, (sample) => +sample[2]),
      ns,
      what,
    );
    if (count !== undefined)
      assert.equal(
        sum(samples, (sample) => +sample[1]),
        count,
        what,
      );
  });
});

test("pprof has lines, and labels for lock, call and thread", () => {
  const [pin] = runs.summary(bank).pins;
  const path = exported("pprof", bank, "--view", "pins");
  const traces = pprof("-traces", "-lines", path);
  for (const label of [/lock: +ledger_lock/, /call: +usleep/, /thread: +writer/]) {
    assert.match(traces, label);
  }
  const { line } = pin.stack.find((frame) => frame.function === "slow_audit");
  assert.match(traces, new RegExp(`usleep\\s+slow_audit \\S*bank\\.c:${line}\\s+ledger_lock`));
  const focused = pprof("-top", "-tagfocus=thread=searcher", exported("pprof", bank));
  assert.match(focused, /index_lock/);
  assert.doesNotMatch(focused, /ledger_lock/);
});

test("pprof keeps names as they are", () => {
  const pins = pprof("-raw", exported("pprof", odd, "--view", "pins"));
  assert.ok(pins.includes(runs.ODD_FUNCTION), pins);
  assert.ok(pins.includes('<b id=file>"<!--;\n\x1b\ufffd.c:3'), pins);
  assert.ok(pins.includes("lock:[<b id=lock>'&amp;]"), pins);
  const waits = pprof("-raw", exported("pprof", odd));
  assert.ok(waits.includes('thread:[</script>"\n\x1b\ufffd;]'), waits);
});

test("idle blocks are exported only when asked for", () => {
  const all = sum(runs.summary(bank).blocks, (block) => block.total_ns);
  const lines = read(exported("folded", bank, "--view", "blocks", "--idle"))
    .trim()
    .split("\n");
  assert.equal(
    sum(lines, (line) => +line.split(" ").at(-1)),
    all,
  );
  assert.doesNotMatch(read(exported("folded", bank, "--view", "blocks")), /await_work/);
  assert.doesNotMatch(read(exported("trace", bank)), /"poll"/);
  assert.match(read(exported("trace", bank, "--idle")), /"cat":"idle","name":"poll"/);
});

/** The slices and arrows of a trace, as the engine of Chrome's DevTools makes them out. */
async function readTrace(...args) {
  const { traceEvents } = JSON.parse(read(exported("trace", ...args)));
  const { data } = (await analyzeEvents(traceEvents)).parsedTrace;
  const tracks = [...data.Renderer.processes.values()].flatMap(({ threads }) => [
    ...threads.values(),
  ]);
  const slices = tracks.flatMap(({ name, entries }) =>
    entries.map((entry) => Object.assign(entry, { track: name })),
  );
  return { tracks, slices, arrows: data.Flows.flows, events: traceEvents };
}

test("a trace's waits and pins add up to the summary's, and its slices never cross", async () => {
  for (const { args, totals } of SELECTIONS) {
    const { tracks, slices } = await readTrace(...args);
    for (const [category, { ns, count }] of [
      ["wait", totals.waits],
      ["pin", totals.pins],
    ]) {
      const chosen = slices.filter(({ cat }) => cat === category);
      assert.equal(chosen.length, count, `${category} of ${args}`);
      assert.equal(
        sum(chosen, ({ dur }) => nanoseconds(dur)),
        ns,
        `${category} of ${args}`,
      );
    }
    for (const { entries, name } of tracks) {
      const openUntil = [];
      for (const { ts, dur } of entries) {
        const end = nanoseconds(ts) + nanoseconds(dur);
        while (openUntil.at(-1) <= nanoseconds(ts)) openUntil.pop();
        assert.ok(!(openUntil.at(-1) < end), `${name} at ${ts}`);
        openUntil.push(end);
      }
    }
  }
});

test("a trace has a track for each contended lock, and arrows to whoever woke", async () => {
  const { slices, events } = await readTrace(bank);
  const lockTracks = new Set(slices.filter(({ cat }) => cat === "hold").map(({ track }) => track));
  assert.deepEqual([...lockTracks].sort(), ["index_lock", "ledger_lock"]);

  const under = ({ pid, tid, ts }) =>
    slices.find((s) => s.pid === pid && s.tid === tid && s.ts <= ts && ts < s.ts + s.dur);
  const arrows = events
    .filter(({ ph }) => ph === "s")
    .map((start) => {
      const end = events.find(({ ph, id }) => ph === "f" && id === start.id);
      assert.ok(start.ts <= end.ts);
      return `${under(start).track}: ${under(start).name} -> ${under(end).track}`;
    });
  assert.ok(arrows.includes("ledger_lock: post_entry -> reader"), String(arrows));
  assert.equal(arrows.filter((each) => each === "index_lock: rebuild_index -> searcher").length, 2);
  assert.ok(arrows.includes("bank: wake -> clerk"), String(arrows));
});

test("a trace keeps names as they are", async () => {
  const { slices } = await readTrace(odd);
  const wait = slices.find(({ cat }) => cat === "wait");
  assert.deepEqual([wait.track, wait.name], ['</script>"\n\x1b\ufffd;', "<b id=lock>'&amp;"]);
  assert.ok(slices.find(({ cat }) => cat === "pin").args.at.startsWith(runs.ODD_FUNCTION));
});

test("a wrong call says what is wrong, and an empty view says so", () => {
  for (const [args, status, message] of [
    [["-o", "-"], 2, /needs --format/],
    [["--format", "svg", "-o", "-"], 2, /folded, pprof or trace, not 'svg'/],
    [["--format", "pprof", "--view", "pin", "-o", "-"], 2, /--view takes .*not 'pin'/],
    [["--format", "trace"], 2, /needs a file to write/],
    [["--format", "trace", "-o", "/dev/full"], 2, /No space left/],
    [["--format", "folded", "--view", "pins", "--lock", "index", "-o", "-"], 0, /view is empty/],
  ]) {
    const outcome = runs.tryReport("export", bank, ...args);
    assert.equal(outcome.status, status);
    assert.match(outcome.stderr, message);
  }
});
