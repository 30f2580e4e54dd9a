// Each of $RUNS has a page, its default text and its whole text. Every figure that the texts print
// must stand on the page, in the same row and column, with the same digits.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { check, press, rowsOf } = require("./browser.cjs");

const SPREAD = { min: "Min", mean: "Mean", max: "Max", "imb.": "Imb.", rank: "Rank" };
const TIMES = { ...SPREAD, calls: "Calls", "% run": "% of run" };
const SAMPLES = { CPU: "CPU", "% CPU": "% CPU" };

/** How a text table's title starts, the page's section, and the columns that it calls otherwise. */
const TABLES = [
  ["Timers", "timers", {
    ...TIMES, mean: "Inclusive", "excl.": "Exclusive", "thr.": "Thread imb.",
    "synchr.": "Synchronized",
  }],
  ["Hot spots", "hot-spots", { ...TIMES, "excl. mean": "Exclusive" }],
  ["Metrics", "metrics", {}],
  ["Functions by timer", "timers", SAMPLES],
  ["Functions", "functions", SAMPLES],
  ["Held at the peak", "held-at-the-peak", { ...SPREAD, "% peak": "% of peak" }],
  ["Memory by rank", "memory-by-rank", SPREAD],
  ["Memory by host", "memory-by-host", { "cgroup limit": "cgroup limit" }],
  ["Memory", "memory", { allocs: "Allocations", "at peak": "At the peak" }],
  ["MultiFabs", "multifabs", {}],
  ["Arenas now", "arenas-now", { "peak % limit": "Peak % of limit" }],
  ["Used and held", "used-and-held", {}],
  ["Communicators", "communicators", { ...TIMES, "total bytes": "Bytes" }],
];
const SENTENCES =
  /^(Parallel eff|OpenMP eff|Profiler's own|CPU time|Process|Largest process|Host|Device|~ Est)/;
const FIGURE = /(?:~|>=)*\d[\d.]*(?:e\+\d+)?(?: (?:[num]?s|h|B|[KMGT]iB|%)(?!\w))?/;
const NOTE = /( \((\d|at |device|external|as it ran)[^()]*\)| [*!]| peak| {2,}\S+)+$/;

/** The page has µ and ≥, commas between thousands, a per cent sign on each share, and a bare 0. */
const plain = (text) =>
  text
    .replaceAll("µ", "u")
    .replaceAll("≥", ">=")
    .replace(/,(?=\d{3})| ?%/g, "")
    .replace(/^(~?0) s$/, "$1");

/** A table's figures end where their headings do. A long name has them on its next line. */
function textRows(heading, lines) {
  const columns = [...heading.matchAll(/(?<= {2})\S+( \S+)*/g)];
  const ends = columns.map((column) => column.index + column[0].length);
  const first = new RegExp(`(?<= {2})${FIGURE.source} {0,2}$`);
  const [rows, labels] = [[], []];
  let waiting = "";
  for (const line of lines) {
    const start = line.padEnd(ends[0]).slice(0, ends[0]);
    const rest = ends.slice(1).map((end, i) => line.slice(ends[i], end).trim());
    const cells = [first.exec(start)?.[0].trim() ?? "", ...rest];
    const isFigure = (cell) => !cell || FIGURE.exec(cell)?.[0] === cell;
    if (!cells.some(Boolean) || !cells.every(isFigure)) {
      assert.doesNotMatch(line, / {3}\S*\d/, "a row was not understood");
      waiting = line;
      continue;
    }
    const own = start.replace(first, "").trimEnd();
    const [, guides, name] = /^([│├└─ ]*)(.*)/.exec(/[^│ ]/.test(own) ? own : waiting);
    labels.splice(guides.length / 3, Infinity, name.replace(NOTE, ""));
    const figures = columns.map(([title], i) => [title, cells[i]]).filter(([, cell]) => cell);
    rows.push({ labels: [...labels], figures });
  }
  return rows;
}

/** Matches the end of a path on the page. The text shortens names, and joins some with a slash. */
function pathPattern(labels) {
  const literal = labels.join("/").replaceAll(" › ", "/").replace(/[^\w\s…]/gu, (c) => `[\\${c}]`);
  return new RegExp(`(^|/)${literal.replaceAll("…", ".*")}$`);
}

/** Gives how many figures it compared. */
async function compareTable(page, [title, id, columns], rows) {
  const onPage = await rowsOf(page, id);
  const isByTimer = title === "Functions by timer";
  let compared = 0;
  for (const { labels, figures } of rows) {
    // The page folds nothing into "Other", and has no sum of a timer's samples.
    if (labels.at(-1) === "Other" || (isByTimer && labels.length < 2)) continue;
    const pattern = pathPattern(labels);
    const found = onPage
      .filter(({ path }) =>
        pattern.test(path.replace("(smaller functions) › ", "").replaceAll(" › ", "/")),
      )
      .map((row) =>
        figures.map(([heading]) => {
          const column = columns[heading] ?? heading[0].toUpperCase() + heading.slice(1);
          return `${heading} ${plain(row[column] ?? "is missing")}`;
        }),
      );
    const expected = figures.map(([heading, cell]) => `${heading} ${plain(cell)}`);
    assert.ok(
      found.some((one) => one.join() === expected.join()),
      `${title}, ${labels.join("/")}: the text has ${expected}; the page ${found.join(" or ")}`,
    );
    compared += figures.length;
  }
  return compared;
}

async function compareTables(page, text, counts) {
  for (const block of text.split("\n\n")) {
    const [heading, ...lines] = block.split("\n");
    const table = TABLES.find(([title]) => heading.startsWith(title) && heading.includes("  "));
    if (!table) continue;
    const compared = await compareTable(page, table, textRows(heading, lines));
    assert.ok(compared, `no figure was read in\n${block}`);
    counts.set(table[1], compared);
  }
}

async function compareSentences(page, text) {
  const all = "dd, .notice, .efficiency b, #run .row, #memory-by-host .number, #memory .heading p";
  const shown = plain((await page.locator(all).allTextContents()).join(" "));
  const lines = text.replace(/\. (?=Parallel)/, ".\n").split("\n");
  const sentences = lines.filter((line) => SENTENCES.test(line) && !line.includes("  "));
  assert.ok(sentences.length);
  for (const sentence of sentences) {
    for (const [figure] of sentence.matchAll(new RegExp(FIGURE, "g"))) {
      const pattern = `(?<![\\d.])${plain(figure).replace(/\.$/, "")}(?!\\.?\\d)`;
      assert.match(shown, new RegExp(pattern), `${figure} of: ${sentence}`);
    }
  }
}

async function compareFindings(page, text) {
  const squeezed = (words) => words.replace(/\s/g, "");
  const printed = [...text.matchAll(/^\d+\. (.*(\n {3}.*)*)/gm)].map((found) => found[1]);
  const shown = await page.locator(".findings li > span").allTextContents();
  assert.deepEqual(shown.map(squeezed), printed.map(squeezed));
}

/** With few steps, each bar of the text is one point of the plot. */
async function compareSteps(page, text) {
  const [, first, last] = /^Step time +(\S+ \S+) \S{1,47} (\S+ \S+)$/m.exec(text) ?? [];
  if (!first) return;
  await page.locator(".plot .area").first().focus();
  for (const [key, figure] of [["Home", first], ["End", last]]) {
    await press(page, key);
    assert.equal(plain(await page.locator(".legend b").first().textContent()), figure);
  }
}

for (const [name, sections] of Object.entries(JSON.parse(process.env.RUNS))) {
  check(`the page of ${name} has the text's figures`, name, async (page) => {
    const [short, whole] = ["txt", "all.txt"].map((ending) =>
      readFileSync(`${process.env.PAGES}/${name}.${ending}`, "utf8"),
    );
    await compareSteps(page, short);
    await compareFindings(page, whole);
    await compareSentences(page, short);
    // For paper, every row is drawn.
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    const counts = new Map();
    for (const text of [short, whole]) await compareTables(page, text, counts);
    assert.deepEqual(sections.filter((id) => !counts.has(id)), []);
  });
}
