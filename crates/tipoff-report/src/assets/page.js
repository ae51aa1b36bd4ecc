// Adds sorting, searching and Mapper nodes to a page that also reads well without them.

/** Tables with fewer rows need no search box. */
const LEAST_TO_SEARCH = 8;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template {"button" | "input" | "label" | "p" | "select" | "span"} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} properties
 */
function element(tag, properties) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  return made;
}

/** The number that a cell shows, or NaN. @param {string} text */
function numberIn(text) {
  const worded = { "under 1%": 0.5, "over 99%": 99.5 }[text];
  return worded ?? (text ? Number(text.replace(/,|%$/g, "")) : NaN);
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
  const body = table.tBodies[0];
  const ranked = [...body.rows];
  const headers = [...table.rows[0].cells];
  headers.forEach((header, column) => {
    const button = element("button", { textContent: header.textContent.trim() });
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = ranked.map((row) => ({ row, text: row.cells[column].textContent.trim() }));
      const numeric = keyed.every(({ text }) => !text || !Number.isNaN(numberIn(text)));
      // Empty cells go last either way, and equals keep their rank.
      keyed.sort(
        (a, b) =>
          Number(!a.text) - Number(!b.text) ||
          sign * (numeric ? numberIn(a.text) - numberIn(b.text) : collator.compare(a.text, b.text)),
      );
      body.append(...keyed.map(({ row }) => row));
    });
  });
}

/** @param {Element} grid @param {HTMLTableRowElement[]} rows */
function makeSearchable(grid, rows) {
  const box = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search" });
  const status = element("span", { className: "cut", role: "status" });
  const among = grid.querySelector(".cut") ? " shown here; the CSV files hold the rest" : "";
  const all = `${rows.length} rows`;
  status.textContent = all;
  grid.prepend(box, status);
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
    const found = rows.filter((row) => !row.hidden).length;
    status.textContent = box.value ? `${found} of the ${all}${among}` : all;
  });
}

/** Offers a drawing's other colourings. @param {SVGSVGElement} drawing */
function makeColourable(drawing) {
  const legends = [...drawing.querySelectorAll("[data-colouring]")];
  if (legends.length < 2) return;
  const choice = element("select", {});
  choice.append(...legends.map((legend) => new Option(legend.getAttribute("data-colouring") ?? "")));
  const label = element("label", { className: "cut", textContent: "Colour by " });
  label.append(choice);
  drawing.parentElement?.after(label);
  choice.addEventListener("change", () => {
    const chosen = choice.selectedIndex;
    legends.forEach((legend, at) => legend.setAttribute("display", at === chosen ? "inline" : "none"));
    const swatches = legends[chosen].querySelectorAll(".step");
    for (const node of drawing.querySelectorAll("[data-steps]")) {
      const swatch = swatches[Number(node.getAttribute("data-steps")?.[chosen])];
      node.setAttribute("fill", swatch?.getAttribute("fill") ?? "#98a1ad");
    }
  });
}

/** @param {Element} explorer @param {Element} grid @param {HTMLTableRowElement[]} rows */
function makeExplorable(explorer, grid, rows) {
  const status = element("p", { className: "cut", role: "status" });
  status.textContent = "Choose a node to list its members and find them in each graph.";
  grid.prepend(status);
  rows.forEach((row) => (row.hidden = true));
  explorer.querySelectorAll("svg").forEach(makeColourable);

  const nodes = [...explorer.querySelectorAll("[data-members]")];
  /** @param {Element} node */
  const membersOf = (node) => (node.getAttribute("data-members") ?? "").split(" ").map(Number);
  for (const node of nodes) {
    const choose = () => {
      const members = new Set(membersOf(node));
      rows.forEach((row, point) => (row.hidden = !members.has(point)));
      for (const other of nodes) {
        other.classList.toggle("chosen", membersOf(other).some((point) => members.has(point)));
      }
      status.textContent = `Members of the chosen node: ${members.size}`;
      rows[Math.min(...members)]?.scrollIntoView({ block: "nearest" });
    };
    node.setAttribute("tabindex", "0");
    node.addEventListener("click", choose);
    node.addEventListener("keydown", (event) => {
      if (event instanceof KeyboardEvent && event.key === "Enter") choose();
    });
  }
}

// Phones hide scroll bars, so a table that is cut off would pass for a whole one.
const clipping = new ResizeObserver((boxes) => {
  for (const { target } of boxes) target.classList.toggle("clipped", target.scrollWidth > target.clientWidth + 1);
});

const prepared = new WeakSet();

/** Prepares a view when it is first shown, so that a page of many opens at once. @param {Element} view */
function prepare(view) {
  if (prepared.has(view)) return;
  prepared.add(view);
  for (const table of view.querySelectorAll("table")) {
    const [grid, explorer] = [table.closest(".grid"), table.closest(".explorer")];
    const rows = [...table.tBodies[0].rows];
    if (table.parentElement) clipping.observe(table.parentElement);
    if (rows.length > 1) makeSortable(table);
    if (grid && explorer) makeExplorable(explorer, grid, rows);
    else if (grid && rows.length >= LEAST_TO_SEARCH) makeSearchable(grid, rows);
  }
}

function prepareShown() {
  document.querySelectorAll("main, article:target").forEach(prepare);
}

// The way back from a view leads to the place in the report that the reader left.
let scrolled = 0;
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("main a")) scrolled = scrollY;
});
addEventListener("hashchange", () => {
  prepareShown();
  if (location.hash === "#report") scrollTo(0, scrolled);
});
prepareShown();
