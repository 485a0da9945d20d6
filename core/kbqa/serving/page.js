// Text from questions and graphs enters the page through textContent only, so it stays text.
const MOST_ANSWERS = 200;
const BOX = { width: 150, height: 32, across: 270, down: 56 };
const byId = (id) => document.getElementById(id);
let latest = 0;

const element = (name, text) => Object.assign(document.createElement(name), { textContent: text });

function list(id, texts) {
  byId(id).replaceChildren(...texts.map((text) => element("li", text)));
}

function table(columns, rows) {
  const line = (name, texts) => {
    const row = document.createElement("tr");
    row.append(...texts.map((text) => element(name, text)));
    return row;
  };
  byId("rows").hidden = !rows.length;
  byId("rows").querySelector("thead").replaceChildren(line("th", columns));
  byId("rows").querySelector("tbody").replaceChildren(...rows.map((cells) => line("td", cells)));
}

function shape(name, attributes, text = "") {
  const drawn = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) drawn.setAttribute(key, value);
  drawn.textContent = text.length > 24 ? `${text.slice(0, 23)}\u2026` : text;
  byId("graph").append(drawn);
}

function draw({ nodes, edges }) {
  byId("graph").replaceChildren();
  // Nodes come depth first, so one that is no deeper than the last starts a new branch.
  let row = 0;
  const places = nodes.map((node, n) => {
    if (n && node.depth <= nodes[n - 1].depth) row += 1;
    return { x: node.depth * BOX.across + BOX.width / 2 + 1, y: row * BOX.down + BOX.height / 2 + 1 };
  });
  for (const edge of edges) {
    const [from, to] = [places[edge.source], places[edge.target]];
    const side = (Math.sign(to.x - from.x) * BOX.width) / 2;
    const [start, end] = [from.x + side, to.x - side];
    const turn = (Math.atan2(to.y - from.y, end - start) * 180) / Math.PI;
    shape("path", { d: `M${start} ${from.y}L${end} ${to.y}` });
    shape("path", { d: "M0 0l-8 -4v8z", transform: `translate(${end} ${to.y}) rotate(${turn})` });
    shape("text", { x: (start + end) / 2, y: (from.y + to.y) / 2 - 7, class: "edge" }, edge.label);
  }
  nodes.forEach((node, n) => {
    const { x, y } = places[n];
    const corner = { x: x - BOX.width / 2, y: y - BOX.height / 2 };
    shape("rect", { ...corner, width: BOX.width, height: BOX.height, rx: 16, class: node.kind });
    shape("text", { x, y: y + 4 }, node.label || "?");
  });
  const width = Math.max(900, ...places.map(({ x }) => x + BOX.width / 2 + 1));
  byId("graph").setAttribute("viewBox", `0 0 ${width} ${row * BOX.down + BOX.height + 2}`);
}

function show(result) {
  const names = new Map(Object.entries(result.names));
  const named = (id) => names.get(id) ?? id;
  const percent = (share) => `${Math.round(100 * share)}%`;
  const count = (result.rows ?? result.answer).length;
  const owners = new Map(Object.entries(result.owners));
  const owned = (value) => (owners.has(value) ? `${owners.get(value).join(", ")}: ${value}` : named(value));
  const answers = result.rows ? [] : result.answer.slice(0, MOST_ANSWERS).map(owned);
  if (count > MOST_ANSWERS) answers.push(`and ${count - MOST_ANSWERS} more`);
  const none = result.declined ? `I don't know: ${result.reason}.` : "None: nothing in the graph fits.";
  byId("asked").textContent = result.question;
  byId("reading").textContent = `Read as: ${result.reading}`;
  table(result.columns ?? [], (result.rows ?? []).slice(0, MOST_ANSWERS).map((row) => row.map(named)));
  list("answers", count ? answers : [none]);
  byId("confidence").textContent = result.confidence === null ? "" : `Confidence: ${percent(result.confidence)}`;
  list("entities", Object.entries(result.entities).map(([id, mention]) => `\u201c${mention}\u201d \u2192 ${named(id)}`));
  byId("form").textContent = result.logical_form;
  byId("sparql").textContent = result.sparql;
  list("alternatives", result.alternatives.map(({ confidence, score, reading, logical_form }) =>
    `${confidence === null ? score.toFixed(2) : percent(confidence).padStart(4)}  ${reading}\n      ${logical_form}`));
  list("notices", result.notices);
  draw(result.graph);
  document.querySelector("main").classList.toggle("declined", result.declined);
}

document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const turn = ++latest;
  byId("status").textContent = "Thinking\u2026";
  let problem = "";
  try {
    const reply = await fetch("ask", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ question: byId("question").value }),
    });
    const result = await reply.json();
    if (turn !== latest) return;
    if (reply.ok) show(result);
    else problem = result.detail;
  } catch (error) {
    problem = `The server did not answer (${error.message}).`;
  }
  byId("status").textContent = problem;
  document.querySelector("main").hidden = Boolean(problem);
});
