// What the page of tests/e2e/programs/uneven.c must say, on three ranks.
const assert = require("node:assert/strict");
const { check, expectRow, press, rowsOf } = require("./browser.cjs");

check("a timer of one rank, faults of an arena and MPI's time are shown", "ranks", async (page) => {
  await expectRow(page, "imbalance", "step › output", { Min: "0", "Imb.": "3.00", Rank: "1" });
  await expectRow(page, "arenas-now", "fields", { Refused: "3", "Bad frees": "3" });
  const [world] = await rowsOf(page, "communicators");
  assert.match(world.Mean, /\d m?s$/);
});

check("step time, memory and imbalance are plotted over steps", "ranks", async (page) => {
  const plots = page.locator("#over-steps .plot");
  const titles = await plots.locator("figcaption b").allTextContents();
  assert.deepEqual(titles, ["Time of a step", "Memory", "Imbalance, max / mean"]);
  const readings = [
    /step 12[^]*whole step\s+[\d.]+ m?s/,
    /live in fields\s+3\.38 MiB \(1\.12 MiB to 3\.38 MiB\)/,
    /step 12, slowest rank \d[^]*work outside MPI\s+[123]\.\d\d/,
  ];
  for (const [i, reading] of readings.entries()) {
    await plots.nth(i).locator(".area").focus();
    await press(page, "End");
    assert.match(await plots.nth(i).innerText(), reading);
    const outline = await plots.nth(i).locator("path.line").first().getAttribute("d");
    assert.ok(outline.split("L").length >= 11);
  }
});
