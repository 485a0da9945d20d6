// The view of an answer, of "none", of a doubtful answer and of a refusal.
import { request } from "./api.js";
import { saving, source, writing } from "./correcting.js";
import { diagram } from "./diagram.js";
import { copyButton, element, link, list } from "./dom.js";
import { examples, later } from "./graph_views.js";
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

function otherReadings(asked, result) {
  const others = (...replies) => {
    const byForm = new Map(replies.flatMap((reply) => [reply, ...reply.alternatives]).map((each) => [each.logical_form, each]));
    return readings("Other readings", asked.question, [...byForm.values()].filter((each) => each.logical_form && each.logical_form !== result.logical_form));
  };
  if (!asked.correction) return others(asked);
  // The parser did not see the question. Its readings follow, for whoever would correct it again.
  return later("ask", (parsed) => others(asked, parsed) || "", { question: asked.question, corrections: false });
}

function refusal({ question, reason, alternatives, notices, correction }, file) {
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
        correction && source(correction), list({ id: "notices" }, notices), element("h3", {}, "What to try"), list({ id: "advice" }, advice)),
      readings("Did you mean", question, alternatives), file && writing(question, {}), examples(),
    ],
  };
}

// `asked` is the reply to the question, if there is one, and `chosen` that to a form.
export function answerView(asked, chosen, file) {
  const result = chosen ?? asked;
  if (result.declined) return refusal(result, file);
  const { said, body } = results(result);
  const isDoubtful = result.confidence !== null && result.confidence < DOUBTFUL_BELOW;
  const trust = result.confidence === null ? asked && chosen && "You chose this reading." : `Confidence: ${percent(result.confidence)}`;
  return {
    title: asked?.question ?? result.reading,
    said: `${isDoubtful ? "Not sure. " : ""}${result.reading}: ${said}`,
    content: [
      element("section", { id: "result", class: [result.total ? "found" : "none", isDoubtful ? "doubtful" : ""].join(" ").trim() },
        element("h2", { id: "reading" }, capitalised(result.reading)),
        isDoubtful && element("p", { class: "warning" }, "Not sure: check that this is what you asked."),
        body, list({ id: "notices" }, result.notices),
        result.correction && source(result.correction),
        trust && element("p", { id: "confidence", class: "faint" }, trust),
        asked && chosen && file && saving(asked.question, chosen.logical_form, file)),
      asked && otherReadings(asked, result), folded(result),
      asked && file && writing(asked.question, { sql: result.sql, sparql: result.sparql, form: result.logical_form }),
    ],
  };
}
