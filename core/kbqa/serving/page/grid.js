// A list or a table of cells, which can be sorted, paged, charted, copied and downloaded.
import { announce, button, copyButton, element, link } from "./dom.js";
import { compare, counted, delimited } from "./values.js";

const PAGE = 25;
const ORDERS = { 1: "ascending", "-1": "descending" };

// A number with a unit or with separators: "$1,200", "-3.5 kg". Without either, "1.10" may be a version.
const AMOUNT = /^(?![-+\d.]+$)[$€£¥]? ?([-+]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(?:[$€£¥%]|°?[\p{L}/²³]+\d?)?$/u;

function sortable(cell) {
  const amount = cell.id ? null : cell.raw.match(AMOUNT);
  return amount ? { ...cell, number: Number(amount[1].replaceAll(",", "")) } : cell;
}

export const shown = (cell) => (cell.id ? link({ thing: cell.id }, cell.text) : cell.text);

function download(text) {
  // The byte-order mark makes Excel read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: "answer.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function bars(rows, everyRow, label, value) {
  const numbers = everyRow.map((cells) => cells[value].number ?? 0);
  const [low, high] = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b), 0));
  return rows.map((cells) => {
    const [bar, number] = [element("div", { class: "bar" }), cells[value].number ?? 0];
    bar.style.marginLeft = `${(100 * (Math.min(number, 0) - low)) / (high - low || 1)}%`;
    bar.style.width = `${(100 * Math.abs(number)) / (high - low || 1)}%`;
    return element("li", {}, element("span", {}, shown(cells[label])), element("div", {}, bar), element("span", { class: "number" }, cells[value].text));
  });
}

export function grid(columns, given, total) {
  let [rows, page, sorted, direction, charted] = [given, 0, null, 1, null];
  const isNumbers = columns.map((_, n) => given.some((cells) => cells[n].raw) && given.every((cells) => !cells[n].raw || "number" in cells[n]));
  const aligned = (n) => (isNumbers[n] ? { class: "number" } : {});
  const label = isNumbers.includes(false) ? isNumbers.indexOf(false) : 0;
  const measures = [...columns.keys()].filter((n) => isNumbers[n] && n !== label && given.length > 1);

  const sortBy = (n) => {
    [sorted, direction, page] = [n, sorted === n ? -direction : 1, 0];
    const keys = new Map(given.map((cells) => [cells, sortable(cells[n])]));
    rows = given.toSorted((a, b) => compare(keys.get(a), keys.get(b), direction));
    update(`Sorted by ${columns[n]}, ${ORDERS[direction]}`);
  };
  const chartOf = (n) => {
    charted = charted === n ? null : n;
    update(charted === null ? "Table" : `Bar chart of ${columns[n]}`);
  };
  const turn = (step) => {
    page = Math.max(0, Math.min(page + step, Math.ceil(rows.length / PAGE) - 1));
    update();
    announce(place.textContent);
  };

  const headings = columns.map((name, n) => element("th", { scope: "col", ...aligned(n) }, button(name, () => sortBy(n))));
  const body = element("tbody");
  const table = element("div", { class: "scrolls" }, element("table", { id: "answers" }, element("thead", {}, element("tr", {}, headings)), body));
  const chart = element("ul", { id: "chart", "aria-label": "Bar chart" });
  const switches = measures.map((n) => button(measures.length > 1 ? `Bar chart: ${columns[n]}` : "Bar chart", () => chartOf(n)));
  const [previous, place, next] = [button("Previous", () => turn(-1)), element("span", { id: "place" }), button("Next", () => turn(1))];

  function update(message) {
    const visible = rows.slice(page * PAGE, (page + 1) * PAGE);
    body.replaceChildren(...visible.map((cells) => element("tr", {}, cells.map((cell, n) => element("td", aligned(n), shown(cell))))));
    chart.replaceChildren(...(charted === null ? [] : bars(visible, rows, label, charted)));
    [table.hidden, chart.hidden] = [charted !== null, charted === null];
    headings.forEach((heading, n) => heading.setAttribute("aria-sort", n === sorted ? ORDERS[direction] : "none"));
    switches.forEach((each, n) => each.setAttribute("aria-pressed", measures[n] === charted));
    // A disabled button would lose the keyboard's focus.
    previous.setAttribute("aria-disabled", page === 0);
    next.setAttribute("aria-disabled", (page + 1) * PAGE >= rows.length);
    place.textContent = `${page * PAGE + 1} to ${page * PAGE + visible.length} of ${rows.length}`;
    if (message) announce(message);
  }

  update();
  const size = counted(total, columns.length > 1 ? "row" : "answer");
  return element("div", {},
    element("p", { class: "tools" },
      element("strong", { id: "total" }, total > rows.length ? `The first ${rows.length} of ${size}` : size),
      switches,
      copyButton("all", () => delimited(columns, rows, "\t")),
      button("Download CSV", () => download(delimited(columns, rows, ",")))),
    table, chart,
    rows.length > PAGE && element("nav", { class: "tools", "aria-label": "Pages" }, previous, place, next));
}
