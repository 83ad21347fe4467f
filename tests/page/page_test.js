import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, test } from "node:test";
import { formatDuration } from "../../reporter/output/web/format.js";
import { box, boxes, choose, fill, launch, names, openPage, pixel } from "./browser.js";
import * as runs from "./runs.js";

const bank = runs.record(runs.testProgram("bank"));
const summary = runs.summary(bank);
const totals = runs.totals(summary);
const lockRow = (name) => summary.locks.find((lock) => lock.name === name);
const html = (...args) => runs.written("page.html", "html", ...args);
const bankPage = html(bank);
const browser = await launch();
after(() => browser.close());

const open = (t, hash, options) => openPage(browser, t, bankPage, { hash, ...options });
const text = (page, selector) => page.locator(selector).first().innerText();
const chosenView = (page) => page.getAttribute('#views [aria-pressed="true"]', "data-view");
const column = (page, table, number) =>
  page.locator(`${table} tbody td:nth-child(${number})`).allTextContents();

test("a finding comes first, with its sentence, figures, fix and source line", async (t) => {
  const page = await open(t);
  const card = page.locator(".finding").first();
  const [finding] = summary.findings;
  assert.equal(await text(card, "strong"), "usleep() under ledger_lock");
  assert.equal(await text(card, ".sentence"), finding.message);
  assert.equal(await text(card, ".fix"), `Fix: ${finding.fix}`);
  assert.equal(await text(card, ".figures b"), formatDuration(summary.pins[0].blamed_ns));
  const marked = (await card.locator("mark").allInnerTexts()).join();
  assert.match(marked, /usleep\(AUDIT_US\); \/\* the pin/);
  assert.match(marked, /pthread_mutex_lock\(&ledger_lock\)/);
  assert.ok((await card.boundingBox()).y < 200);
  await card.locator(".place summary").first().click();
  assert.match(await text(card, ".stack"), /post_entry \(bank\.c:\d+\)\s+writer/);
});

test("a click shows a finding in the flame graph, and its chip undoes that", async (t) => {
  const page = await open(t, "#view=holds");
  await page.locator(".finding .show").first().click();
  assert.equal(await chosenView(page), "pins");
  const path = ["post_entry", "ledger_lock", "slow_audit", "usleep()"];
  assert.deepEqual((await names(page)).slice(-4), path);
  assert.equal(await text(page, "#filters"), "Only finding usleep() under ledger_lock");
  await page.click("#filters .chip");
  assert.equal(await page.locator("#filters .chip").count(), 0);
});

test("each view adds up to the summary's total", async (t) => {
  const page = await open(t);
  for (const [view, { ns }] of Object.entries(totals)) {
    await page.click(`#views [data-view=${view}]`);
    assert.equal(await text(page, `#views [data-view=${view}] .total`), formatDuration(ns));
    assert.ok((await box(page, "all")).figures.startsWith(formatDuration(ns)), view);
  }
});

test("a tooltip gives file and line, and marks what runs under the lock", async (t) => {
  const page = await open(t, "#view=pins");
  const { line } = summary.pins[0].stack.find((frame) => frame.function === "slow_audit");
  await page.hover("#graph", { position: (await box(page, "slow_audit")).position });
  assert.match(await text(page, "#tooltip"), new RegExp(`under the lock\\s.*bank\\.c:${line}`));
  assert.ok(!(await box(page, "post_entry")).remarks.includes("runs under the lock"));
  assert.notDeepEqual(await fill(page, "slow_audit"), await fill(page, "post_entry"));
});

test("a click zooms; Back and the button undo it", async (t) => {
  const page = await open(t, "#view=waits");
  await choose(page, "search_index");
  assert.ok((await box(page, "search_index")).share > 0.99);
  assert.ok(!(await names(page)).includes("read_balance"));
  await page.goBack();
  await page.locator("#reset:disabled").waitFor();
  await choose(page, "search_index");
  await page.click("#reset");
  assert.ok((await names(page)).includes("read_balance"));
});

test("a search gives the matched share, as text or as a pattern", async (t) => {
  const page = await open(t, "#view=waits");
  const plain = await fill(page, "search_index");
  const { total_ns } = lockRow("index_lock").wait;
  const share = Number(((100 * total_ns) / totals.waits.ns).toFixed(1));
  await page.fill("#search", "INDEX");
  assert.equal(await text(page, "#matched"), `${share}% matched (${formatDuration(total_ns)})`);
  assert.notDeepEqual(await fill(page, "search_index"), plain);
  await page.fill("#search", "^(index|ledger)_lock$");
  assert.match(await text(page, "#matched"), /^100% /);
  await page.fill("#search", "operator(");
  assert.match(await text(page, "#matched"), /^0% /);
});

test("inverting puts the locks on top", async (t) => {
  const page = await open(t, "#view=waits");
  await page.check("#invert");
  const top = (await names(page)).slice(1, 3);
  assert.deepEqual(top.sort(), ["index_lock", "ledger_lock"]);
});

test("stacks group by thread, process or lock", async (t) => {
  const page = await open(t, "#view=waits");
  const groups = async (group) => {
    await page.selectOption("#group", group);
    const row = (await boxes(page)).filter(({ position }) => position.y === 33);
    return row.map(({ name }) => name).sort();
  };
  const threads = (await groups("thread")).map((name) => name.split(" ")[0]);
  assert.deepEqual(threads, ["reader", "reader", "searcher", "searcher"]);
  const processes = summary.processes.map(({ command, pid }) => `${command} (${pid})`);
  assert.deepEqual(await groups("process"), processes.sort());
  assert.deepEqual(await groups("lock"), ["index_lock", "ledger_lock"]);
});

test("a waiter shows the holders that delayed it, and a holder its waiters", async (t) => {
  const page = await open(t, "#view=waits");
  const other = "#culprits canvas";
  await choose(page, "read_balance");
  assert.equal(await text(page, "#culprits h3"), "Holders that delayed read_balance");
  const holders = await names(page, other);
  assert.ok(holders.includes("usleep()") && !holders.includes("rebuild_index"), String(holders));
  await choose(page, "slow_audit", other);
  assert.ok((await box(page, "slow_audit", other)).share > 0.99);

  await choose(page, "all");
  await choose(page, "search_index");
  assert.ok((await names(page, other)).includes("rebuild_index"));
  assert.ok(!(await names(page, other)).includes("slow_audit"));

  await page.click("#views [data-view=blame]");
  await choose(page, "rebuild_index");
  const waiters = await names(page, other);
  assert.ok(waiters.includes("search_index") && !waiters.includes("read_balance"));
});

test("idle blocks show only when asked for", async (t) => {
  const page = await open(t, "#view=blocks");
  assert.ok(!(await names(page)).includes("await_work"));
  await page.check("#idle");
  assert.ok((await names(page)).includes("await_work"));
});

test("the lock table sorts, unfolds, has histograms and leads to the graph", async (t) => {
  const page = await open(t);
  const rows = page.locator("#locks tbody tr:visible");
  assert.equal(await rows.count(), 10);
  await page.click("section:has(#locks) .more");
  assert.equal(await rows.count(), summary.locks.length);
  assert.equal(await rows.first().locator(".histogram").count(), 2);

  const waited = () =>
    page
      .locator("#locks tbody td:nth-child(4)")
      .evaluateAll((cells) => cells.map((cell) => Number(cell.dataset.value)));
  const expected = summary.locks.map((lock) => lock.wait.total_ns).sort((a, b) => b - a);
  await page.click("#locks th:nth-child(4) button");
  assert.deepEqual(await waited(), expected);
  await page.click("#locks th:nth-child(4) button");
  assert.deepEqual(await waited(), [...expected].reverse());
  await page.click("#locks th:nth-child(1) button");
  assert.match((await column(page, "#locks", 1)).at(-1), /^ledger_lock/);

  await page.click("#locks a:text('index_lock')");
  assert.equal(await chosenView(page), "waits");
  assert.equal((await names(page)).at(-1), "index_lock");
  assert.ok(!(await names(page)).includes("ledger_lock"));
  await page.click("#blocks a:text('sem_wait()')");
  assert.equal(await text(page, "#filters"), "Only this sem_wait()");
  assert.equal((await names(page)).at(-1), "sem_wait()");
});

/** The middle of the pin, as a point of the overview. */
async function pinMoment(page) {
  const path = runs.written("trace.json", "export", bank, "--format", "trace");
  const pin = JSON.parse(readFileSync(path)).traceEvents.find(({ cat }) => cat === "pin");
  const { width } = await page.locator("#overview").boundingBox();
  const share = ((pin.ts + pin.dur / 2) * 1000) / summary.duration_ns;
  return { x: 170 + share * (width - 170), y: 100 };
}

test("the timeline counts stuck threads, and a thread filters the graph", async (t) => {
  const page = await open(t, "#view=waits");
  const position = await pinMoment(page);
  assert.equal((await pixel(page, "#overview", position))[3], 255);
  await page.hover("#overview", { position });
  assert.match(await text(page, "#tooltip"), /1 pinned\s+2 waiting/);

  let y = 31;
  for (; y < 400; y += 18) {
    await page.hover("#lanes", { position: { x: position.x, y } });
    if (/^reader/.test(await text(page, "#tooltip"))) break;
  }
  assert.match(await text(page, "#tooltip"), /100% waiting/);
  await page.click("#lanes", { position: { x: 20, y } });
  assert.match(await text(page, "#filters"), /^Only thread reader \d+/);
  assert.match((await box(page, "all")).figures, / 1 wait$/);
});

test("a dragged range filters graph, tables and findings as --from and --to do", async (t) => {
  const page = await open(t, "#view=waits");
  const { x, y } = await pinMoment(page);
  await page.dragAndDrop("#overview", "#overview", {
    sourcePosition: { x: x - 8, y },
    targetPosition: { x: x + 8, y },
  });
  const address = new URLSearchParams(new URL(page.url()).hash.slice(1));
  const [from, to] = ["from", "to"].map((key) => `${address.get(key)}ns`);
  const expected = runs.totals(runs.summary(bank, "--from", from, "--to", to));
  assert.ok(expected.waits.ns > 0);
  for (const view of ["pins", "waits", "blame"]) {
    const total = await text(page, `#views [data-view=${view}] .total`);
    assert.equal(total, formatDuration(expected[view].ns), view);
  }
  assert.ok(!(await names(page)).includes("index_lock"));
  const waited = page.locator("#locks tr:has(a:text('ledger_lock')) td:nth-child(4)");
  assert.equal(Number(await waited.getAttribute("data-value")), expected.waits.ns);
  assert.ok((await text(page, ".in-range")).includes(formatDuration(expected.pins.ns)));

  await page.click("#range");
  assert.equal(
    Number(await waited.getAttribute("data-value")),
    lockRow("ledger_lock").wait.total_ns,
  );
});

test("a range is exact on a busy run, whose events the page merges", async (t) => {
  const busy = runs.record(runs.testProgram("busy"), [], { LOCKPROF_MIN_BLOCK: "0us" });
  const { duration_ns, pins } = runs.summary(busy);
  assert.equal(pins[0].count, 40_000);
  assert.ok(statSync(html(busy)).size < 300_000);
  const page = await openPage(browser, t, html(busy));
  await page.fill("#to", String(duration_ns / 2e9));
  await page.press("#to", "Enter");
  const to = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("to");
  const expected = runs.totals(runs.summary(busy, "--to", `${to}ns`)).pins;
  const figure = (number) => page.getAttribute(`#pins td:nth-child(${number})`, "data-value");
  assert.equal(Number(await figure(4)), expected.count);
  assert.equal(Math.round(await figure(5)), expected.ns);
});

test("a range can be typed", async (t) => {
  const page = await open(t, "#view=pins");
  await page.fill("#from", String(summary.duration_ns / 1e9 - 0.05));
  await page.press("#from", "Enter");
  assert.match(await text(page, "#empty"), /in this selection/);
  assert.ok(await page.locator(".finding.outside").first().isVisible());
});

test("a link restores the view, and a broken one still opens", async (t) => {
  const page = await open(t);
  await page.click("#views [data-view=waits]");
  await page.selectOption("#group", "lock");
  await page.check("#invert");
  await page.fill("#search", "take & turn");
  await page.click("#locks th:nth-child(2) button");
  await choose(page, "index_lock");
  const restored = await open(t, new URL(page.url()).hash);
  assert.deepEqual(await boxes(restored), await boxes(page));
  assert.deepEqual(await column(restored, "#locks", 1), await column(page, "#locks", 1));
  assert.equal(await restored.inputValue("#search"), "take & turn");

  const broken = await open(t, "#view=x&zoom=9.a&group=y&finding=99&from=9&to=1&sort=locks.99.z");
  assert.equal((await names(broken)).at(-1), "usleep()");
});

test("the keyboard switches views, moves, zooms, inverts, searches and resets", async (t) => {
  const page = await open(t);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("2", "i");
  assert.equal(await chosenView(page), "waits");
  const second = (await names(page))[2];
  await page.focus("#graph");
  await press("ArrowDown", "ArrowRight", "ArrowLeft", "ArrowRight", "ArrowDown", "ArrowUp");
  assert.equal(await text(page, "#tooltip .name"), second);
  await press("Enter");
  assert.ok((await text(page, "#zoomed")).startsWith(second));
  await press("Escape");
  assert.match(await text(page, "#zoomed"), /^all/);
  await press("/", "i");
  assert.equal(await page.inputValue("#search"), "i");
});

test("the theme follows the system, and a button switches it", async (t) => {
  const page = await open(t, "", { colorScheme: "dark" });
  const [red] = await fill(page, "post_entry");
  assert.ok(red < 100);
  await page.click("#theme");
  assert.ok((await fill(page, "post_entry"))[0] > 180);
  const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.match(background, /^rgb\(2\d\d/);
});

test("a narrow window needs no sideways scrolling", async (t) => {
  const page = await open(t);
  await page.setViewportSize({ width: 360, height: 700 });
  await page.waitForFunction(() => document.querySelector("#graph").width < 360);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.ok((await box(page, "usleep()")).share > 0.98);
});

test("with scripts and styles blocked, findings, tables and a flame graph still read", async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  const policy = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'";
  await page.route("**/*", (route) =>
    route.fulfill({ path: bankPage, headers: { "Content-Security-Policy": policy } }),
  );
  await page.goto("http://localhost/report.html");
  assert.equal(await page.getAttribute("body", "data-ready"), null);
  assert.equal(await text(page, ".sentence"), summary.findings[0].message);
  assert.match(await text(page, "#locks"), /ledger_lock/);
  assert.equal(await page.locator("button:visible, input:visible, canvas:visible").count(), 0);
  const call = page.locator("details[open] .flame .call");
  assert.equal(await call.locator("text").textContent(), "usleep()");
  assert.ok((await call.locator("rect").boundingBox()).width > 1000);
});

test("a deadlock has a diagram of its cycle", async (t) => {
  const page = await openPage(browser, t, html(runs.record(runs.testProgram("deadlock"))));
  const diagram = page.locator(".finding.error .diagram");
  const labels = await diagram.locator(".label title").allTextContents();
  const cycle = labels.slice(0, 4).map((label) => label.split(" ")[0]);
  assert.match(`${cycle},${cycle}`, /east,right_lock,west,left_lock/);
  assert.equal(await diagram.locator(".edge.cause").count(), 4);
  assert.equal(await diagram.locator(".edge.victim").count(), 1);
});

test("a starved pool has a diagram, and rows in one place name their callers", async (t) => {
  const folder = await runs.recordHang(runs.example("starved_pool/starved_pool"), (report) =>
    report.findings.some(({ victims }) => victims.length === 201),
  );
  const page = await openPage(browser, t, html(folder));
  const diagram = page.locator(".finding.error .diagram");
  assert.deepEqual(await diagram.locator(".label title").allTextContents(), [
    'the pool "pages"',
    "queued work",
    'the pool "requests"',
  ]);
  const details = await diagram.locator(".node .detail title").allTextContents();
  assert.deepEqual([details[0], details[2]], ["8 workers", "200 workers, and 1 other thread"]);
  const causes = await diagram.locator(".edge.cause title").allTextContents();
  assert.equal(causes.length, 2);
  assert.match(causes[0], /^in render_page \(starved_pool\.c:\d+\): needs a worker of$/);
  assert.equal(await diagram.locator(".edge.victim").count(), 1);

  const places = (await column(page, "#blocks", 2)).filter((each) => each.startsWith("task_join"));
  assert.match(places[0], / from handle_request /);
  assert.equal(new Set(places).size, places.length);
});

test("a library's inner frames share one line of a stack", async (t) => {
  const page = await openPage(browser, t, html(runs.record(runs.testProgram("guarded"))));
  const lines = await page
    .locator(".place", { hasText: /^locked in/ })
    .locator("li")
    .allTextContents();
  assert.match(lines[0], /^std::lock_guard.*, and \d more inside it$/);
  assert.match(lines[1], /^main \(guarded\.cc:/);
});

test("a finding in stripped code says how to get names", async (t) => {
  const program = runs.scratchPath("bare");
  runs.run("strip", ["-o", program, runs.testProgram("bank")]);
  const page = await openPage(browser, t, html(runs.record(program)));
  assert.match(await text(page, ".stripped"), /bare is stripped.*debug symbols/);
  assert.equal(await (await open(t)).locator(".stripped").count(), 0);
});

test("names stay text, whatever they hold", async (t) => {
  const program = runs.scratchPath("<b id=command>&lt;");
  symlinkSync(runs.testProgram("odd_names"), program);
  const path = html(runs.record(program));
  new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  const page = await openPage(browser, t, path, { hash: "#view=pins" });
  assert.match(await page.title(), /<b id=command>&lt;/);
  const card = await page.locator(".finding", { hasText: "usleep() under" }).textContent();
  assert.ok(card.startsWith("usleep() under <b id=lock>'&amp; "), card);
  assert.match(card, /<b id=file>"<!--;\n.\ufffd\.c/);
  assert.ok(card.includes(runs.ODD_FUNCTION), card);
  assert.ok((await names(page)).includes(runs.ODD_FUNCTION));
  assert.match(card, /<b id=source><\/pre>/);
  await page.click("#locks a");
  await page.selectOption("#group", "thread");
  assert.match((await names(page))[1], /^<\/script>"\n.\ufffd; \d+$/);
  await choose(page, "<b id=lock>'&amp;");
  assert.equal(await page.locator("b[id], i:not(.source i)").count(), 0);
});

test("a run with no locks says so", async (t) => {
  const page = await openPage(browser, t, html(runs.record("/bin/true")));
  assert.match(await text(page, ".healthy"), /^Nothing found\s+No lock was seen/);
  assert.ok(await page.isVisible("#empty"));
});

test("a comparison is blue for what went and red for what grew", async (t) => {
  const saved = runs.scratchPath("before.json");
  writeFileSync(saved, JSON.stringify(summary));
  const fixed = runs.record(runs.testProgram("bank"), ["fixed"]);
  for (const before of [bank, saved]) {
    const path = runs.scratchPath("diff.html");
    runs.report("diff", before, fixed, "--html", path);
    const page = await openPage(browser, t, path);
    assert.match((await box(page, "usleep()")).figures, / → 0 · gone$/);
    const [red, , blue] = await fill(page, "usleep()");
    assert.ok(blue > red + 50);

    runs.report("diff", fixed, before, "--html", path);
    await page.reload();
    await page.locator("body[data-ready]").waitFor();
    assert.match((await box(page, "usleep()")).figures, /^0 → .* · new$/);
    const worse = await fill(page, "usleep()");
    assert.ok(worse[0] > worse[2] + 50);
    await page.selectOption("#width", "before");
    assert.ok(await page.isVisible("#empty"));
    assert.ok(!(await page.isVisible("#timeline")));
  }
});

test("source is quoted only from under the source folder", () => {
  const quotes = (...args) => readFileSync(html(bank, ...args), "utf8").includes("the pin */");
  assert.ok(quotes("--source-dir", "tests/page"));
  assert.ok(!quotes("--no-source"));
  const elsewhere = runs.scratchPath("elsewhere");
  mkdirSync(elsewhere);
  assert.ok(!quotes("--source-dir", elsewhere));
});

test("a program built elsewhere is quoted only from a folder that was named", () => {
  const checkout = runs.scratchPath("checkout");
  const source = `${checkout}/bank.c`;
  mkdirSync(checkout);
  // As an editor on Windows saves it, with a comment in Latin-1.
  const saved = readFileSync("tests/page/programs/bank.c", "latin1").replaceAll("\n", "\r\n");
  writeFileSync(source, saved.replace("the pin", "the \xe9 pin"), "latin1");
  const flags = [
    "-g",
    "-D_GNU_SOURCE",
    `-I${resolve("tests")}`,
    `-ffile-prefix-map=${checkout}=/gone`,
  ];
  runs.run("cc", [...flags, "-o", "bank", "bank.c"], { cwd: checkout });
  const folder = runs.record(`${checkout}/bank`);
  const page = (...args) =>
    runs.run(runs.REPORTER, ["html", folder, "-o", "-", ...args], { cwd: checkout });
  assert.doesNotMatch(page(), /<mark>/);
  assert.match(page("--source-dir", "."), /the \ufffd pin \*\/\n<\/mark>/);
  assert.doesNotMatch(page("--source-dir", "."), /newer than the run/);
  utimesSync(source, new Date(), new Date(Date.now() + 60_000));
  assert.match(page("--source-dir", "."), /newer than the run/);
});

test("a small run's page is under 300 KB, and the same each time", () => {
  for (const folder of [bank, runs.record(runs.example("gateway/gateway"))]) {
    assert.ok(statSync(html(folder)).size < 300_000);
    assert.ok(readFileSync(html(folder)).equals(readFileSync(html(folder))));
  }
});

test("a wrong call says what is wrong", () => {
  for (const [args, message] of [
    [[], /needs a file to write/],
    [["-o", "-", "--source-dir", "/no/such"], /\/no\/such is not a folder/],
    [["-o", "/no/such/page.html"], /cannot write \/no\/such\/page\.html/],
    [["-o", "/dev/full"], /No space left/],
  ]) {
    const { status, stderr } = runs.tryReport("html", bank, ...args);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
