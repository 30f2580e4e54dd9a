// Drives the pages that tests/e2e/test_html.py makes from profiles with chosen figures.
const assert = require("node:assert/strict");
const axe = require("axe-core");
const {
  check, chosen, expectRow, frame, names, press, redness, rowsOf, share,
} = require("./browser.cjs");

const PHONE = { viewport: { width: 390, height: 800 } };
const cells = (page, id, row) => page.locator(`#${id}-${row} > div`).allTextContents();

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

check("a crash shows what its busy communicators did last", "crashed", async (page) => {
  const rows = await rowsOf(page, "latest-operations");
  assert.deepEqual(
    rows.map((row) => [row.path, row.tag, row.Took, row.Bytes, row.Peer]),
    [
      ["world", "on rank 3", "", "", ""],
      ["world › MPI_Send", "", "250 ms", "64 B", "0"],
      ["world › MPI_Barrier", "in progress", "1.00 s", "", ""],
    ],
  );
});

check("what is held stands beside what is used, and the device", "crashed", async (page) => {
  const row = ["gpu", "1.00 MiB", "4.00 MiB", "2.00 MiB", "9.00 MiB", "8.00 MiB"];
  assert.deepEqual(await cells(page, "used-and-held", 0), row);
  const text = await page.locator("main").textContent();
  assert.match(text, /gpu reached 200\.0% of its limit of 1\.00 MiB/);
  assert.match(text, /device memory8\.00 GiBdevice free, least2\.00 GiB/);
});

check("a launch shows its synchronized time, and the page both steps", "device", async (page) => {
  await expectRow(page, "timers", "push", { Synchronized: "3.00 s", "Synchr. excl.": "2.00 s" });
  const text = await page.locator("main").textContent();
  assert.match(text, /30\.0 ms, and 40\.0 ms when synchronized: overlap saves 25 %/);
});

check("estimates are marked and bounded, and the cost is stated", "hot", async (page) => {
  await expectRow(page, "timers", "main › step", {
    Inclusive: "3.50 s", "Incl. ±": "", Exclusive: "~500 ms", "Excl. ±": "130 ms",
  });
  const kernel = { Inclusive: "~2.00 s", "Incl. ±": "120 ms" };
  await expectRow(page, "timers", "main › step › kernel", kernel);
  assert.match(await frame(page, "kernel").textContent(), /~2\.00 s/);
  const text = await page.locator("main").textContent();
  assert.match(text, /bound is 130 ms\. tiny_profiler\.max_overhead=0/);
  assert.match(text, /own costabout 45\.0 ms, 1\.00?% of the run/);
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
  const solve = ["solve", "100", "5.00 s", "67.6%", "5.00 s", "50.0 ms"];
  assert.deepEqual(await cells(page, "timers", 2), solve);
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
  const held = { Bytes: "3.00 MiB", "% of peak": "75.0%" };
  await expectRow(page, "held-at-the-peak", "field › main/step/solve", held);
  await expectRow(page, "memory", "field › main", { "At the peak": "4.00 MiB" });
  await expectRow(page, "communicators", "world", { Calls: "7", Bytes: "56 B", Time: "1.00 s" });
  await expectRow(page, "communicators", "world › MPI_Allreduce", { Time: "1.00 s" });
  assert.deepEqual((await cells(page, "parameters", 0)).slice(0, 2), ["title", '"a b" c']);
});

check("a log is flat, says so, and shows its imbalance", "log", async (page) => {
  assert.match(await page.locator(".notice").first().textContent(), /no call tree/);
  await expectRow(page, "imbalance", "solve<a, b> 2", {
    Min: "6.00 s", Mean: "7.00 s", Max: "8.00 s", Lost: "1.00 s", "% lost": "12.5%",
  });
  assert.deepEqual(await names(page, "regions"), ["step", "solve<a, b> 2"]);
});

check("an excerpt of a log says what it lacks", "excerpt", async (page) => {
  assert.match((await page.locator(".notice").allTextContents()).join(), /[Pp]artial|excerpt/);
  assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Run time/);
  await expectRow(page, "timers", "solve<a, b> 2", { Exclusive: "7.00 s" });
  assert.ok((await share(page, "solve<a, b> 2")) > 10);
});

check("a profile without timers says so", "empty", async (page) => {
  assert.match(await page.locator("main").textContent(), /No timer ran/);
});

check("a diff is red where slower and blue where faster", "diff", async (page) => {
  assert.ok((await redness(page, "solve")) > 0.2 && (await redness(page, "init")) < -0.2);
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

check("the findings come first, and each leads to its timer", "story", async (page) => {
  assert.equal(await page.locator("section").first().getAttribute("id"), "findings");
  await page.locator("#timers").getByText("Collapse all").click();
  await page.locator("#search").fill("halo");
  await page.locator(".findings li", { hasText: "Solve is slow" }).locator("a").click();
  assert.equal(await chosen(page, "timers"), "main › step › solve");
  const row = await page.locator('#timers [aria-selected="true"]').boundingBox();
  assert.ok(row.y > 0 && row.y + row.height < page.viewportSize().height);
});

check("a hang keeps its lines", "story", async (page) => {
  const text = await page.locator(".findings li", { hasText: "No progress" }).innerText();
  assert.match(text, /No progress.*\nRank 0 waits\.\n2 ranks compute/);
});

check("a timer that one rank runs leads the imbalance", "lone", async (page) => {
  assert.deepEqual(await names(page, "imbalance"), ["output", "solve"]);
  await expectRow(page, "imbalance", "output", {
    Min: "0", Mean: "500 ms", Max: "2.00 s", "Imb.": "4.00", Lost: "1.50 s",
  });
  await page.locator("#imbalance-0").dblclick();
  assert.equal(await chosen(page, "timers"), "output");
});

check("a limit, a refusal and a bad free are shown", "story", async (page) => {
  await expectRow(page, "arenas-now", "field", {
    Limit: "8.00 MiB", "Peak % of limit": "50.0%", Refused: "2", "Bad frees": "1",
  });
  const notice = await page.locator(".notice").allTextContents();
  assert.match(notice.join(), /field .*8\.00 MiB, refused 2 allocations, and had 1 bad free\./);
});

check("the children of a search's match can be unfolded", "profile", async (page) => {
  await page.locator("#search").fill("step");
  assert.deepEqual(await names(page, "timers"), ["main", "step"]);
  await page.locator("#timers-1 .twisty").click();
  assert.deepEqual(await names(page, "timers"), ["main", "step", "solve", "halo"]);
});

for (const [name, lead] of [["story", "7.40 s"], ["story-diff", "+3.00 s"]]) {
  const body = async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    assert.ok((await page.locator(".title").boundingBox()).height < 40);
    const bare = await page.locator(".row:has(.number)").evaluateAll((rows) => {
      const isInView = (cell) => cell.textContent && cell.getBoundingClientRect().right <= 390;
      const lacking = rows.filter((row) => ![...row.querySelectorAll(".number")].some(isInView));
      return lacking.map((row) => row.id);
    });
    assert.deepEqual(bare, []);
    const figure = await page.locator("#timers-0").getByText(lead).first().boundingBox();
    const label = await page.locator("#timers-0 > :first-child").boundingBox();
    assert.ok(label.width > 130 && Math.abs(label.x + label.width - figure.x) < 1);
  };
  check(`a phone has a figure beside each name in ${name}`, name, body, PHONE);
}

check("a printed table is whole, and as wide as the paper", "long", async (page) => {
  assert.ok((await rowsOf(page, "timers")).length < 100);
  await page.locator("#timers").getByText("Collapse all").click();
  await page.evaluate(() =>
    addEventListener("beforeprint", () => {
      window.printed = document.querySelectorAll("#timers .row").length;
    }),
  );
  await page.pdf();
  assert.equal(await page.evaluate(() => window.printed), 302);
  await page.setViewportSize({ width: 700, height: 900 });
  await page.emulateMedia({ media: "print" });
  await page.locator("#timers-301").waitFor();
  const cut = await page.locator(".grid, .row > div").evaluateAll((all) => {
    const overflows = (one) =>
      one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1;
    return all.filter((one) => overflows(one) || one.getBoundingClientRect().right > 701).length;
  });
  assert.equal(cut, 0);
});

check("sampled functions are leaves of their timers", "story", async (page) => {
  const solve = "main › step › solve";
  // Two threads took 10 s of CPU time in its 5 s.
  await expectRow(page, "timers", `${solve} › sweep`, {
    tag: "solve.c:12", Inclusive: "~3.00 s", CPU: "6.00 s", "% CPU": "60.0%",
  });
  assert.equal(Math.round((100 * (await share(page, "sweep"))) / (await share(page, "solve"))), 60);
  assert.equal(await page.locator("#timers .row.waiting").count(), 1);
  await expectRow(page, "timers", `${solve} › (smaller functions)`, { CPU: "40.0 ms" });
  assert.ok(!(await names(page, "timers")).includes("rare"));
  await expectRow(page, "functions", "sweep", { CPU: "6.50 s" });
  await page.locator("#functions .row", { hasText: "rare" }).dblclick();
  assert.equal(await chosen(page, "timers"), `${solve} › (smaller functions) › rare`);
});

check("what ran outside every timer is under (untimed)", "story", async (page) => {
  await page.locator("#timers").getByText("Expand all").click();
  const rows = (await rowsOf(page, "timers")).filter(({ path }) => path.startsWith("(untimed) "));
  const expected = [["sweep", "500 ms"], ["parse", "250 ms"]];
  assert.deepEqual(rows.map(({ name, CPU }) => [name, CPU]), expected);
});

check("a site shows the functions that allocated", "story", async (page) => {
  await expectRow(page, "held-at-the-peak", "heap › main/init › grow", { Bytes: "~3.00 MiB" });
  await expectRow(page, "memory", "heap › main › init › grow", {
    tag: "mesh.c:40", "At the peak": "~3.00 MiB",
  });
  await expectRow(page, "memory", "heap › main › init › read", { "At the peak": "1.00 MiB" });
  assert.match(await page.locator("#memory .heading").textContent(), /hold 25\.0% of the heap/);
});

check("a tie rounds as in the text", "story", async (page) => {
  await expectRow(page, "memory", "tie", { Peak: "1.12 MiB" });
});

check("a diff opens with its verdict, and the findings' changes", "story-diff", async (page) => {
  const verdict = page.locator("section").first();
  assert.match(await verdict.locator(".headline.slower").textContent(), /slower/i);
  assert.match(await verdict.innerText(), /that came\s+Solve is slow[^]*that went\s+Halo waits/);
  assert.match(await verdict.locator("tr").first().innerText(), /\+3\.00 s\s+\+60\.0%.*solve/);
  assert.match(await verdict.innerText(), /\+6\.00 s of CPU time in sweep \(solve\.c:12\)/);
  await expectRow(page, "functions", "sweep", { Before: "~6.50 s", After: "~12.5 s" });
  await expectRow(page, "callers", "grow", { tag: "mesh.c:40" });
  await verdict.locator("tr a").first().click();
  assert.equal(await chosen(page, "timers"), "main › step › solve");
});

check("a run with fewer but slower steps is red", "steps-diff", async (page) => {
  assert.match(await frame(page, "solve").textContent(), /\+60\.0%/);
  assert.ok((await redness(page, "solve")) > 0.2 && (await redness(page, "step")) > 0.2);
  assert.doesNotMatch(await frame(page, "init").textContent(), /%/);
});

for (const name of ["hostile", "hostile-diff"]) {
  check(`names stay text in ${name}`, name, async (page) => {
    const shown = await page.locator("#timers .name").allTextContents();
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
  for (const name of ["story", "story-diff"]) {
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
    check(`the ${name} page passes an accessibility audit in ${scheme}`, name, audit, {
      colorScheme: scheme,
    });
  }
}
