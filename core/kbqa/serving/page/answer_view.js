// The view of an answer, of "none", of a doubtful answer and of a refusal.
import { request } from "./api.js";
import { diagram } from "./diagram.js";
import { announce, button, copyButton, element, link, list } from "./dom.js";
import { examples } from "./graph_views.js";
import { grid, shown } from "./grid.js";
import { capitalised, cellOf, counted } from "./values.js";

const DOUBTFUL_BELOW = 0.7;

const percent = (share) => `${Math.floor(100 * share)}%`;

function tableOf({ answer, rows, columns, kinds, owners, names, descriptions }) {
  const named = { ...names, ...descriptions };
  const cell = (raw, n) => cellOf(raw, kinds[n], named);
  if (rows) return [columns, rows.map((row) => row.map(cell))];
  if (!Object.keys(owners).length) return [["answer"], answer.map((raw) => [cell(raw, 0)])];
  const ownersOf = (raw) => (Object.hasOwn(owners, raw) ? owners[raw] : [null]);
  return [["of", "value"], answer.flatMap((raw) => ownersOf(raw).map((name) => [cellOf(name), cell(raw, 0)]))];
}

function results(result) {
  const [columns, rows] = tableOf(result);
  if (!rows.length) return { said: "None", body: element("p", { id: "answers", class: "single" }, "None: nothing in the graph fits.") };
  if (rows.length === 1 && !result.rows) {
    const cell = rows[0].at(-1);
    const body = element("p", { class: "tools" }, element("span", { id: "answers", class: "single" }, shown(cell)), copyButton("answer", () => cell.raw));
    return { said: cell.text, body };
  }
  const total = Math.max(result.total, rows.length);
  return { said: counted(total, "answer"), body: grid(columns, rows, total) };
}

function folded(result) {
  const svg = diagram(result.graph, result.reading);
  const fold = (title, name, content, text) => element("details", {},
    element("summary", {}, title), element("div", { class: "scrolls", tabindex: 0 }, content), copyButton(name, text));
  const [language, query] = result.sql ? ["SQL", result.sql] : ["SPARQL", result.sparql];
  return element("section", {},
    fold("Logical form", "form", element("pre", { id: "form" }, result.logical_form), () => result.logical_form),
    fold(language, language, element("pre", { id: language.toLowerCase() }, query), () => query),
    fold("Diagram", "diagram", svg, () => new XMLSerializer().serializeToString(svg)));
}

function readings(title, question, listed) {
  const choice = ({ reading, confidence, logical_form: form }) =>
    link({ q: question, form }, capitalised(reading), confidence !== null && element("span", { class: "faint" }, ` ${percent(confidence)}`));
  return listed.length > 0 && element("section", {}, element("h3", {}, title), list({ id: "alternatives", class: "choices" }, listed.map(choice)));
}

function saving(question, form, file) {
  const outcome = element("span", { id: "saved" });
  const save = async () => {
    outcome.textContent = await request("corrections", { question, form }).then(() => `Saved in ${file}.`, (error) => `Not saved: ${error.message}`);
    announce(outcome.textContent);
  };
  return element("p", { class: "tools" }, button("Save as the right reading", save, { class: "primary" }), outcome);
}

function refusal({ question, reason, alternatives, notices }) {
  const advice = [
    alternatives.length > 0 && "Choose a reading below, if one is what you meant.",
    "Type the start of a name, and take it from the list.",
    ["Ask for one thing at a time, in the words of ", link({}, "what the graph holds"), "."],
  ];
  return {
    title: question,
    said: `I don't know: ${reason}.`,
    content: [
      element("section", { id: "result", class: "refusal" },
        element("h2", {}, "I don't know"), element("p", {}, `${capitalised(reason)}.`),
        list({ id: "notices" }, notices), element("h3", {}, "What to try"), list({ id: "advice" }, advice)),
      readings("Did you mean", question, alternatives), examples(),
    ],
  };
}

// `asked` is the reply to the question, if there is one, and `chosen` that to a form.
export function answerView(asked, chosen, file) {
  const result = chosen ?? asked;
  if (result.declined) return refusal(result);
  const { said, body } = results(result);
  const isDoubtful = result.confidence !== null && result.confidence < DOUBTFUL_BELOW;
  const others = asked ? [asked, ...asked.alternatives].filter((each) => each.logical_form && each.logical_form !== result.logical_form) : [];
  const trust = result.confidence === null ? asked && chosen && "You chose this reading." : `Confidence: ${percent(result.confidence)}`;
  return {
    title: asked?.question ?? result.reading,
    said: `${isDoubtful ? "Not sure. " : ""}${result.reading}: ${said}`,
    content: [
      element("section", { id: "result", class: [result.total ? "found" : "none", isDoubtful ? "doubtful" : ""].join(" ").trim() },
        element("h2", { id: "reading" }, capitalised(result.reading)),
        isDoubtful && element("p", { class: "warning" }, "Not sure: check that this is what you asked."),
        body, list({ id: "notices" }, result.notices),
        trust && element("p", { id: "confidence", class: "faint" }, trust),
        asked && chosen && file && saving(asked.question, chosen.logical_form, file)),
      readings("Other readings", asked?.question, others), folded(result),
    ],
  };
}
