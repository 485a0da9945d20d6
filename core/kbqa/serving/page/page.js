// The address decides what is shown: `q` is a question, `thing` an id, and `form`, `sql` or
// `sparql` a chosen reading.
import { answerView } from "./answer_view.js";
import { request } from "./api.js";
import { completeNames } from "./completion.js";
import { queryIn, writing } from "./correcting.js";
import { announce, button, element } from "./dom.js";
import { homeView, thingView } from "./graph_views.js";
import { capitalised } from "./values.js";

const input = document.getElementById("question");
const main = document.querySelector("main");
let latest = 0;

async function viewOf({ q, thing, ...state }) {
  const query = queryIn(state);
  if (thing) return thingView(await request("thing", { id: thing }));
  if (!q && !query) return homeView();
  const [asked, chosen, corrections] = await Promise.all([
    q ? request("ask", { question: q }) : null,
    query ? request("form", query) : null,
    q ? request("corrections") : null,
  ]);
  return answerView(asked, chosen, corrections?.file);
}

function errorView({ message }, { q, ...state }) {
  const content = element("section", { id: "result", class: "error" },
    element("h2", {}, "Something went wrong"), element("p", {}, capitalised(message)), button("Try again", () => show(true)));
  const query = q && queryIn(state);
  return { title: "Error", said: `Error: ${message}`, content: [content, query && writing(q, query, { isOpen: true })] };
}

async function show(takesFocus) {
  const [turn, state] = [++latest, Object.fromEntries(new URLSearchParams(location.search))];
  input.value = state.q ?? "";
  main.setAttribute("aria-busy", true);
  announce("Thinking\u2026", { visible: true });
  const view = await viewOf(state).catch((error) => errorView(error, state));
  if (turn !== latest) return;
  document.title = view.title ? `${view.title} \u00b7 kbqa` : "kbqa";
  main.replaceChildren(...view.content.filter(Boolean));
  main.setAttribute("aria-busy", false);
  announce(view.said);
  if (takesFocus && document.activeElement !== input) main.focus({ preventScroll: true });
}

function go(address, takesFocus) {
  if (new URL(address, location).href !== location.href) history.pushState(null, "", address);
  scrollTo(0, 0);
  show(takesFocus);
}

input.form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (input.value.trim()) go(`?${new URLSearchParams({ q: input.value })}`, false);
});
document.addEventListener("click", (event) => {
  const target = event.target.closest("a.view, a#home");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(target.href, true);
});
addEventListener("popstate", () => show(false));
completeNames(input, document.getElementById("completions"));
show(false);
