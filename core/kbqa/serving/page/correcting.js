// Saving a correction, writing one as a query, and saying that an answer comes from one.
import { request } from "./api.js";
import { announce, button, element, link } from "./dom.js";

const LANGUAGES = { sql: "SQL", sparql: "SPARQL", form: "Logical form" };

// The one query that the page's address has, if any.
export function queryIn(state) {
  const language = Object.keys(LANGUAGES).find((name) => state[name]);
  return language && { [language]: state[language] };
}

export function source({ question, place, saved_at: time }) {
  const when = time && `, ${new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
  return element("p", { id: "correction" }, element("strong", {}, "From a saved correction"),
    ` of \u201c${question}\u201d `, element("span", { class: "faint" }, `(${place}${when})`));
}

export function saving(question, form, file) {
  const outcome = element("span", { id: "saved" });
  const save = async () => {
    outcome.textContent = await request("corrections", { question, form }).then(() => `Saved in ${file}.`, (error) => `Not saved: ${error.message}`);
    announce(outcome.textContent);
  };
  return element("p", { class: "tools" }, button("Save as the right reading", save, { class: "primary" }), outcome);
}

// `drafts` has a text to start from for some languages. The query is tried before it can be saved.
export function writing(question, drafts, { isOpen = false } = {}) {
  const area = element("textarea", { id: "query", rows: 6, spellcheck: false, "aria-label": "The right query" });
  const choice = element("select", { id: "language", "aria-label": "Language" },
    Object.entries(LANGUAGES).map(([value, name]) => element("option", { value }, name)));
  const trial = link({}, "Try it");
  const follow = () => (trial.href = link({ q: question, [choice.value]: area.value }).href);
  choice.value = Object.keys(LANGUAGES).find((name) => drafts[name]) ?? "sql";
  let draft = (area.value = drafts[choice.value] ?? "");
  choice.onchange = () => {
    if (area.value === draft) draft = area.value = drafts[choice.value] ?? "";
    follow();
  };
  area.oninput = follow;
  follow();
  return element("details", { id: "writing", ...(isOpen && { open: "" }) },
    element("summary", {}, "Write the right query"), area, element("p", { class: "tools" }, choice, trial));
}
