// Opens the pages that a test of tests/e2e wrote into $PAGES, in the browser $CHROMIUM.
const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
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
function check(title, name, body, options = {}) {
  test(title, async () => {
    const page = await browser.newPage({ colorScheme: "light", offline: true, ...options });
    page.setDefaultTimeout(120000);
    const url = pathToFileURL(`${process.env.PAGES}/${name}.html`).href;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.url() === url || faults.push(request.url()));
    await page.goto(url);
    assert.deepEqual(faults, []);
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/** The rows that a section has drawn: each one's name, path and tag, and its cells by heading. */
function rowsOf(page, id) {
  return page.evaluate((section) => {
    const all = (selector) => [...document.querySelectorAll(`#${section} ${selector}`)];
    const headings = all(".head > div").map((head) => head.textContent);
    const names = [];
    return all(".row").map((row) => {
      const [first, ...rest] = row.children;
      names.splice(row.ariaLevel - 1, Infinity, first.title);
      const cells = rest.map((cell, i) => [headings[i + 1], cell.textContent]);
      const tag = first.querySelector("small")?.textContent.trim() ?? "";
      return { name: first.title, path: names.join(" › "), tag, ...Object.fromEntries(cells) };
    });
  }, id);
}

/** Fails unless the row at `path` has these fields. */
async function expectRow(page, id, path, expected) {
  const row = (await rowsOf(page, id)).find((one) => one.path === path);
  assert.ok(row, `${id} has no row ${path}`);
  assert.deepEqual(row, { ...row, ...expected });
}

const names = async (page, id) => (await rowsOf(page, id)).map(({ name }) => name);
const frame = (page, name) => page.locator(`.frame[aria-label^="${name}  "]`).first();
const chosen = (page, id) => page.locator(`#${id} .detail b`).textContent();
const share = async (page, name) =>
  parseFloat(await frame(page, name).evaluate((f) => f.style.width));

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Above 0 if the frame is red, and below if it is blue. */
async function redness(page, name) {
  const colour = await frame(page, name).evaluate((f) => getComputedStyle(f).backgroundColor);
  const [red, , blue] = colour.match(/[\d.]+/g).map(Number);
  return red - blue;
}

module.exports = { check, chosen, expectRow, frame, names, press, redness, rowsOf, share };
