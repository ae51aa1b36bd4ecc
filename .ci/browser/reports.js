// Uses the reports as a reader does.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { misplacedLabels } from "./inspect.js";
import { MARKUP, makeReports } from "./pages.js";

const folder = mkdtempSync(join(tmpdir(), "tipoff-"));
const reports = makeReports(folder);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * A test of one report, which must also cause no error, dialog or request.
 * @param {string} name
 * @param {string} what
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 */
function inReport(name, what, use) {
  test(`${name}: ${what}`, async () => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, offline: true });
    const url = pathToFileURL(reports[name]).href;
    /** @type {string[]} */
    const faults = [];
    page.on("console", (message) => faults.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
    page.on("dialog", (dialog) => faults.push("dialog") && dialog.dismiss());
    page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
    await page.goto(url);
    await use(page);
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/** @param {import("playwright-core").Page} page @param {string} title */
const section = (page, title) => page.locator(`main section:has(> h2:text-is("${title}"))`);

for (const name of Object.keys(reports)) {
  inReport(name, "has figures whose labels are clear, on a desk and on a phone", async (page) => {
    assert.ok(name === "rings" || (await page.locator("main svg").count()) > 0);
    const views = await page.locator("article").evaluateAll((views) => views.map((view) => view.id));
    for (const width of [1200, 390]) {
      await page.setViewportSize({ width, height: 900 });
      for (const [at, id] of ["report", ...views].entries()) {
        await page.evaluate((id) => (location.hash = id), id);
        assert.deepEqual(await page.evaluate(misplacedLabels), [], `${id} at ${width}`);
        if (process.env.SCREENSHOTS && at < 2) {
          await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${id}-${width}.png`), fullPage: true });
        }
      }
    }
  });
}

inReport("screen", "sorts by number both ways", async (page) => {
  const grid = section(page, "Flags").locator(".grid").first();
  const headers = await grid.locator("th").allInnerTexts();
  for (const column of ["gain", "p value"]) {
    const cells = grid.locator(`td:nth-child(${headers.indexOf(column) + 1})`);
    const numbers = async () => (await cells.allInnerTexts()).map((text) => Number(text.replaceAll(",", "")));
    const rising = (await numbers()).sort((a, b) => a - b);
    assert.ok(new Set(rising).size > 3);
    await grid.getByRole("button", { name: column }).click();
    assert.deepEqual(await numbers(), rising);
    await grid.getByRole("button", { name: column }).click();
    assert.deepEqual(await numbers(), rising.toReversed());
  }
});

inReport("screen", "finds a name made of markup, opens its case, and prints that alone", async (page) => {
  const grid = section(page, "Flags").locator(".grid").first();
  await grid.getByRole("searchbox").fill("ONERROR");
  const found = grid.locator("tbody tr:visible td:first-child");
  assert.deepEqual(new Set(await found.allInnerTexts()), new Set([MARKUP]));
  assert.ok((await found.count()) < (await grid.locator("tbody tr").count()));

  await found.getByRole("link").first().click();
  const view = page.locator("article:visible");
  assert.ok((await view.locator("h1").innerText()).startsWith(`${MARKUP} in `));
  assert.match(await view.locator(".notice.flag").innerText(), /a lead, not proof/);
  assert.ok((await view.locator("svg").count()) >= 3);

  await page.emulateMedia({ media: "print" });
  assert.equal(await page.locator("h1:visible").count(), 1);
  assert.ok(await view.locator(".grid .scroll").evaluate((box) => box.scrollHeight <= box.clientHeight + 1));
  await page.emulateMedia({ media: "screen" });
  await view.locator(".back").click();
  await grid.waitFor({ state: "visible" });
});

inReport("screen", "gives the look of a flag to the flagged and nobody else", async (page) => {
  /** @param {string} file */
  const flagged = (file) => {
    const [header, ...rows] = readFileSync(join(folder, "screen", file), "utf8").split(/\r?\n/).map((row) => row.split(","));
    return rows.filter((row) => row[header.indexOf("flagged")] === "true");
  };
  const titles = new Set([
    ...flagged("pairs.csv").map(([investor, company]) => `${investor} in ${company}`),
    ...flagged("investors.csv").map(([investor]) => `${investor} across companies`),
  ]);
  const cases = await page.locator("article[id^=case]").evaluateAll((views) =>
    views.map((view) => ({
      title: view.querySelector("h1")?.textContent ?? "",
      notice: view.querySelector(".notice")?.textContent ?? "",
      coloured: view.querySelector('.flag, [stroke="#d55e00"], [fill="#d55e00"]') !== null,
    })),
  );
  assert.deepEqual(new Set(cases.map(({ coloured }) => coloured)), new Set([true, false]));
  for (const { title, notice, coloured } of cases) {
    assert.equal(coloured, titles.has(title), title);
    assert.match(notice, coloured ? /^Flagged/ : /^Not flagged/);
  }
});

inReport("screen", "lists a Mapper node's members, and colours by another lens", async (page) => {
  const graphs = section(page, "Mapper graphs");
  const rows = graphs.locator("tbody tr:visible");
  assert.equal(await rows.count(), 0);
  const node = graphs.locator("[data-members]").first();
  await node.click();
  const members = ((await node.getAttribute("data-members")) ?? "").split(" ");
  const names = await graphs.locator("td:first-child").allTextContents();
  assert.deepEqual(await rows.locator("td:first-child").allTextContents(), members.map((point) => names[Number(point)]));

  const fills = () => graphs.locator("[data-members]").evaluateAll((nodes) => nodes.map((n) => n.getAttribute("fill")));
  const before = await fills();
  await graphs.getByLabel("Colour by").first().selectOption("F2");
  assert.notDeepEqual(await fills(), before);
});

inReport("event", "says so when a phone hides a table's last columns", async (page) => {
  const hint = () => page.locator(".grid").first().evaluate((grid) => getComputedStyle(grid, "::after").content);
  assert.equal(await hint(), "none");
  await page.setViewportSize({ width: 390, height: 900 });
  await page.locator(".clipped").first().waitFor();
  assert.match(await hint(), /Scroll the table sideways/);
});

inReport("screen", "states the checksum of the trades", async (page) => {
  const sum = createHash("sha256").update(readFileSync(join(folder, "market/trades.csv"))).digest("hex");
  assert.ok((await section(page, "To repeat this run").innerText()).includes(`trades.csv\t${sum}`));
});
