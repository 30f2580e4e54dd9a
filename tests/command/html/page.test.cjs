// Drives the pages that tests/e2e/test_html.py wrote into $PAGES, in the browser $CHROMIUM.
const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const axe = require("axe-core");
const { chromium } = require("playwright-core");

let browser;
before(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-quic"],
  });
});
after(() => browser.close());

/** A test of one page. It also fails on a script error, or on any request but for the page. */
function check(title, name, body, colorScheme = "light") {
  test(title, async () => {
    const page = await browser.newPage({ colorScheme, offline: true });
    const url = pathToFileURL(`${process.env.PAGES}/${name}.html`).href;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.url() === url || faults.push(request.url()));
    await page.goto(url);
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const names = (page, id) => page.locator(`#${id} .row > :first-child`).allTextContents();
const cells = (page, id, row) => page.locator(`#${id}-${row} > div`).allTextContents();
const frame = (page, name) => page.locator(`.frame[aria-label^="${name}  "]`).first();
const chosen = (page, id) => page.locator(`#${id} .detail b`).textContent();
const share = async (page, name) =>
  parseFloat(await frame(page, name).evaluate((f) => f.style.width));
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

check("frames are as wide as their time, and a click zooms", "profile", async (page) => {
  assert.equal(Math.round(await share(page, "solve")), Math.round((100 * 5) / 7.4));
  await frame(page, "step").click();
  assert.equal(Math.round(await share(page, "solve")), Math.round((100 * 5) / 6.1));
  assert.equal(await frame(page, "init").count(), 0);
  await page.getByText("Reset zoom").click();
  assert.equal(await frame(page, "init").count(), 1);
});

check("a crash is placed on its own rank, beside the process's memory", "crashed", async (page) => {
  const text = await page.locator("main").textContent();
  assert.match(text, /SIGSEGV\. Rank 2 was in solve\./);
  assert.match(text, /resident.*3\.00 MiBoutside arenas.*1\.00 MiBcgroup limit1\.00 GiB/);
});

check("what is held stands beside what is used, and the device", "crashed", async (page) => {
  const row = ["gpu", "1.00 MiB", "4.00 MiB", "2.00 MiB", "9.00 MiB", "8.00 MiB"];
  assert.deepEqual(await cells(page, "used-and-held", 0), row);
  const text = await page.locator("main").textContent();
  assert.match(text, /gpu reached 200\.0% of its limit of 1\.00 MiB/);
  assert.match(text, /device memory8\.00 GiBdevice free, least2\.00 GiB/);
});

check("a launch shows its synchronized time, and the page both steps", "device", async (page) => {
  assert.deepEqual((await cells(page, "timers", 1)).slice(4, 6), ["3.00 s", "2.00 s"]);
  const text = await page.locator("main").textContent();
  assert.match(text, /30\.0 ms, and 40\.0 ms when synchronized: overlap saves 25 %/);
});

check("estimates are marked and bounded, and the cost is stated", "hot", async (page) => {
  const step = ["step", "1", "3.50 s", "", "~500 ms", "130 ms", "3.50 s", "77.8%"];
  assert.deepEqual(await cells(page, "timers", 1), step);
  assert.deepEqual((await cells(page, "timers", 2)).slice(2, 4), ["~2.00 s", "120 ms"]);
  assert.match(await frame(page, "kernel").textContent(), /~2\.00 s/);
  const text = await page.locator("main").textContent();
  assert.match(text, /bound is 130 ms\. tiny_profiler\.max_overhead=0/);
  assert.match(text, /own costabout 45\.0 ms, 1\.0% of the run/);
});

check("a change within the bounds has no colour, and ranks last", "hot-diff", async (page) => {
  assert.equal((await names(page, "what-changed"))[0], "main › step › exact");
  const kernel = page.locator("#what-changed .row", { hasText: "kernel" });
  assert.match(await kernel.textContent(), /~2\.00 s~2\.20 s~\+200 ms~\+10\.0%in bounds/);
  assert.equal(await kernel.locator(".slower").count(), 0);
  assert.equal(await page.locator("#what-changed-0 .slower").count(), 2);
  assert.doesNotMatch(await frame(page, "kernel").textContent(), /%/);
});

check("MultiFab tags stand under their field", "crashed", async (page) => {
  assert.deepEqual(await names(page, "multifabs"), ["All", "E", "E[y]", "E[x]"]);
  assert.match(await page.locator("#multifabs").textContent(), /E3\.00 MiB75/);
});

check("billions of calls fit in their column", "crashed", async (page) => {
  const cut = await page
    .locator("#timers .row > div")
    .evaluateAll((all) => all.filter((cell) => cell.scrollWidth > cell.clientWidth).length);
  assert.equal(cut, 0);
  assert.match(await page.locator("#timers").textContent(), /wait7\.285e9/);
});

check("the flame graph works by keyboard", "profile", async (page) => {
  await press(page, "/", "Enter", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
  assert.equal(await chosen(page, "flame-graph"), "main › init");
  assert.equal(Math.round(await share(page, "init")), 100);
  await press(page, "Escape");
  assert.equal(await frame(page, "step").count(), 1);
});

check("the tree sorts, folds and zooms by keyboard", "profile", async (page) => {
  assert.deepEqual(await names(page, "timers"), ["main", "step", "solve", "halo", "init", "halo"]);
  assert.deepEqual(await cells(page, "timers", 2), [
    "solve",
    "100",
    "5.00 s",
    "5.00 s",
    "50.0 ms",
    "67.6%",
  ]);
  await page.locator("#timers .grid").focus();
  await press(page, "Tab", "Enter", "Shift+Tab");
  assert.deepEqual(await names(page, "timers"), ["main", "init", "halo", "step", "halo", "solve"]);
  await press(page, "ArrowDown", "ArrowLeft", "ArrowDown");
  assert.deepEqual(await names(page, "timers"), ["main", "init", "step", "halo", "solve"]);
  await press(page, "Enter");
  assert.equal(await chosen(page, "flame-graph"), "main › step");
});

check("a search keeps the matches and the way to them", "profile", async (page) => {
  await page.locator("#timers").getByText("Collapse all").click();
  await press(page, "/", "S", "o", "l");
  assert.deepEqual(await names(page, "timers"), ["main", "step", "solve"]);
  assert.equal(await page.locator(".frame.found").count(), 1);
  await press(page, "Enter", "n");
  assert.equal(await chosen(page, "flame-graph"), "main › step › solve");
});

check("memory, communicators and parameters show their figures", "profile", async (page) => {
  assert.deepEqual(await cells(page, "memory", 2), [
    "main › step › solve",
    "1",
    "3.00 MiB",
    "",
    "3.00 MiB",
    "75.0%",
  ]);
  assert.deepEqual(await cells(page, "communicators", 1), [
    "MPI_Allreduce",
    "",
    "7",
    "56 B",
    "1.00 s",
    "1.50 s",
  ]);
  assert.deepEqual((await cells(page, "parameters", 0)).slice(0, 2), ["title", '"a b" c']);
});

check("a log is flat, says so, and shows its imbalance", "log", async (page) => {
  assert.match(await page.locator(".notice").textContent(), /no call tree/);
  assert.deepEqual(await cells(page, "imbalance", 0), [
    "solve<a, b> 2",
    "6.00 s",
    "7.00 s",
    "8.00 s",
    "1.00 s",
    "12.5%",
  ]);
  assert.deepEqual(await names(page, "regions"), ["step", "solve<a, b> 2"]);
});

check("a profile without timers says so", "empty", async (page) => {
  assert.match(await page.locator("main").textContent(), /No timer ran/);
});

check("a diff is red where slower and blue where faster", "diff", async (page) => {
  const redness = async (name) => {
    const colour = await frame(page, name).evaluate((f) => getComputedStyle(f).backgroundColor);
    const [red, , blue] = colour.match(/[\d.]+/g).map(Number);
    return red - blue;
  };
  assert.ok((await redness("solve")) > 0.2 && (await redness("init")) < -0.2);
  assert.deepEqual(await cells(page, "what-changed", 0), [
    "main › step › solve",
    "5.00 s",
    "8.00 s",
    "+3.00 s",
    "+60.0%",
    "",
  ]);
  assert.equal((await cells(page, "timers", 2)).at(-1), "over the limit");
  assert.equal(await frame(page, "old").count(), 0);
  await page.getByText("Widths before").click();
  assert.equal(await frame(page, "old").count(), 1);
});

for (const name of ["hostile", "hostile-diff"]) {
  check(`names stay text in ${name}`, name, async (page) => {
    const shown = await names(page, "timers");
    assert.ok(shown.includes("</script><script>window.pwned=1</script>"));
    assert.ok(shown.includes("line\\x0abreak") && shown.includes("\\u202ebackwards"));
    assert.ok((await names(page, "parameters")).includes("__proto__"));
    await page.locator("#search").fill("<");
    assert.equal(await page.locator("img, script").count(), 2);
    assert.equal(await page.evaluate(() => window.pwned), undefined);
  });
}

for (const name of ["large", "large-diff"]) {
  check(`each of 10,000 timers is in reach in ${name}`, name, async (page) => {
    assert.ok((await page.locator("*").count()) < 5000);
    await page.locator("#timers .grid").focus();
    await press(page, "End", "ArrowUp");
    assert.equal(await chosen(page, "timers"), "main › t1");
    await press(page, "Enter");
    assert.equal(Math.round(await share(page, "t1")), 100);
    await page.locator("#search").fill("t4321");
    assert.deepEqual(await names(page, "timers"), ["main", "t4321"]);
    await page.getByText("Reset zoom").click();
    await page.locator(".crowd.found").click();
    assert.ok((await share(page, "t4321")) > 2);
  });
}

for (const scheme of ["light", "dark"]) {
  for (const name of ["profile", "diff"]) {
    const audit = async (page) => {
      assert.equal(await page.locator("html").getAttribute("data-theme"), scheme);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      await page.locator("#theme").click();
      assert.notEqual(await page.locator("html").getAttribute("data-theme"), scheme);
    };
    check(`the ${name} page passes an accessibility audit in ${scheme}`, name, audit, scheme);
  }
}
