// Drives the pages that tests/e2e/test_scale.py wrote into $PAGES.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { check, expectRow } = require("./browser.cjs");

const plot = (page, title) => page.locator(`.plot:has([aria-label="${title}"])`);
const numbers = (text) => (text.match(/\d+\.\d+/g) ?? []).join(" ");

check("the verdict and the rows have the figures of the text", "strong", async (page) => {
  const text = readFileSync(`${process.env.PAGES}/strong.txt`, "utf8");
  const verdict = await page.locator("#verdict li").allTextContents();
  assert.equal(verdict.join(" "), text.split("\n\n")[0].replace(/\s+/g, " "));
  const line = (start) => text.split("\n").find((one) => one.startsWith(`${start} `));
  const row = async (id) => (await page.locator(`#${id} > div`).allTextContents()).join(" ");
  assert.equal(numbers(await row("sizes-1")), numbers(line("4")));
  assert.equal(numbers(await row("exclusive-0")), numbers(line("regrid")));
  await expectRow(page, "exclusive", "regrid", { Lost: "+3.75 s", "Poor from": "4" });
});

check("a plot reads out each size beside the ideal", "strong", async (page) => {
  await plot(page, "Speed-up").locator(".area").focus();
  await page.keyboard.press("End");
  assert.match(await plot(page, "Speed-up").textContent(), /16 ranks.*measured5\.83ideal16\.0/);
  assert.equal(await plot(page, "Time").locator(".band").count(), 1);
});

check("sizes with as many threads in all stand apart", "hybrid", async (page) => {
  const ticks = plot(page, "Scaled speed-up").locator(".x");
  assert.deepEqual(await ticks.allTextContents(), ["1x4", "4x1"]);
  assert.deepEqual(await ticks.evaluateAll((all) => all.map((t) => t.style.left)), ["0%", "100%"]);
});

check("names stay text", "hostile", async (page) => {
  assert.equal(await page.evaluate("window.pwned"), undefined);
  assert.equal(await page.locator("main img, main script").count(), 0);
  assert.match(await page.locator("#exclusive").textContent(), /<img src=x onerror=/);
});

check("one run has tables and no plots", "alone", async (page) => {
  assert.equal(await page.locator(".plot").count(), 0);
  assert.match(await page.locator("#exclusive-0").textContent(), /^solve16\.0 s$/);
});
