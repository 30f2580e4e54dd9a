// What the pages of tests/e2e/test_html_talk.py must say of who talks to whom.
const assert = require("node:assert/strict");
const { check, press } = require("./browser.cjs");

const MATRIX = "#who-talks-to-whom";
const texts = (page, selector) => page.locator(selector).allTextContents();
const reading = (page) => page.locator(`${MATRIX} .detail`).textContent();
const colours = (page) =>
  page.$$eval(".matrix i", (all) => all.map((one) => getComputedStyle(one).backgroundColor));

async function pointAt(page, row, column, side) {
  const { width, height } = await page.locator(".matrix").boundingBox();
  const position = { x: ((column + 0.5) * width) / side, y: ((row + 0.5) * height) / side };
  await page.locator(".matrix").hover({ position });
}

check("a cell lies in its sender's row and its receiver's column", "few", async (page) => {
  assert.deepEqual(await texts(page, ".matrix i"), ["1.00 MiB", "16.0 KiB", "0 B"]);
  await page.locator(".matrix i").nth(1).hover();
  assert.equal(await reading(page), "1 → 2: 16.0 KiB (1.5%) in 1,024 messages, mean 16 B");
  await pointAt(page, 2, 1, 3);
  assert.equal(await reading(page), "2 → 1: nothing");
  await page.locator(".matrix").focus();
  await press(page, "ArrowUp", "ArrowUp", "ArrowUp");
  assert.match(await reading(page), /^0 → 1: 1\.00 MiB \(98\.5%\) in 2 messages/);
  assert.match(await page.locator(`${MATRIX} .heading`).innerText(), /1,031 .* 7 more went/);
  assert.deepEqual(await texts(page, ".pairs td:first-child"), ["0", "1", "2"]);
});

check("the matrix is shaded by bytes or by messages", "few", async (page) => {
  const byBytes = await colours(page);
  await page.locator(`${MATRIX} button`, { hasText: "Messages" }).click();
  assert.deepEqual(await texts(page, ".matrix i"), ["2", "1,024", "5"]);
  const byMessages = await colours(page);
  assert.equal(new Set(byBytes).size, 3);
  assert.equal(byMessages[1], byBytes[0]);
  assert.notEqual(byMessages[0], byBytes[0]);
});

check("each operation has its sizes, and its name stays text", "few", async (page) => {
  assert.deepEqual(await texts(page, "#message-sizes figcaption"), ["MPI_Send", "<b>odd</b>"]);
  const plot = page.locator("#message-sizes .plot").first();
  const heights = await plot
    .locator(".bins div:last-child i")
    .evaluateAll((bars) => bars.map((bar) => bar.offsetHeight / bar.parentNode.offsetHeight));
  assert.ok(heights[0] > 0 && heights[0] < 0.03 && heights[1] > 0.95, `${heights}`);
  await plot.locator(".bins").focus();
  await press(page, "ArrowRight");
  assert.equal(await plot.locator(".detail").textContent(), "0 B: 5 (0.5%), 0 B (0.0%)");
  await plot.locator(".bins div").last().hover();
  assert.equal(
    await plot.locator(".detail").textContent(),
    "512 KiB to under 1 MiB: 2 (0.2%), 1.00 MiB (98.5%)",
  );
});

check(
  "thousands of ranks are gathered in blocks, and fit a narrow screen",
  "many",
  async (page) => {
    assert.match(await page.locator(`${MATRIX} .heading`).innerText(), /column is 256 ranks/);
    await page.locator(".matrix").focus();
    await press(page, "ArrowRight");
    assert.match(await reading(page), /^0–255 → 256–511: 1000 B \(\S+\) in 1 message$/);
    await pointAt(page, 39, 39, 40);
    assert.match(await reading(page), /^9984–9999 → 9984–9999: /);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  },
  { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);

check("a run without messages has neither section", "silent", async (page) => {
  assert.equal(await page.locator(`${MATRIX}, #message-sizes`).count(), 0);
});
