// The views of the graph itself: what it holds, and one thing.
import { request } from "./api.js";
import { element, link, list } from "./dom.js";
import { shown } from "./grid.js";
import { capitalised, cellOf, counted } from "./values.js";

// Filled in when the reply comes, so that a slow part does not hold up the rest.
export function later(route, draw, body) {
  const holder = element("div", { id: route }, element("p", { class: "faint" }, "Loading\u2026"));
  request(route, body).then(draw).catch((error) => element("p", { class: "problem" }, error.message)).then((drawn) => holder.replaceChildren(drawn));
  return holder;
}

export const examples = () => later("examples", (questions) => element("section", {},
  questions.length > 0 && element("h3", {}, "Questions that work"),
  list({ class: "choices" }, questions.map((q) => link({ q }, q)))));

function classCard({ id, label, count, relations }) {
  const words = [...new Set(relations.map((relation) => relation.label))].join(", ");
  return [link({ form: id }, capitalised(label)), element("span", { class: "faint" }, ` ${cellOf(`${count}`, "number").text}`), element("p", {}, words)];
}

export function homeView() {
  const holdings = later("overview", ({ classes, other_relations: others, left_out: more }) => element("section", {},
    element("h3", {}, "What the graph holds"),
    list({ class: "cards" }, classes.map(classCard)),
    others.length > 0 && element("p", {}, `Facts about: ${others.map((relation) => relation.label).join(", ")}`),
    more > 0 && element("p", { class: "faint" }, `And ${counted(more, "more kind")} of thing or fact.`)));
  return { title: "", said: "", content: [examples(), holdings] };
}

export function thingView({ name, classes, facts, names }) {
  const line = ({ label, reverse, kind, total, values, form }) => element("tr", {},
    element("th", { scope: "row" }, reverse ? `${label}: ${name}` : label),
    element("td", {}, list({ class: "inline" }, [
      ...values.map((value) => shown(cellOf(value, kind, names))),
      total > values.length && link({ form }, `all ${total}`)])));
  const table = (title, listed) => listed.length > 0 && element("section", {},
    element("h3", {}, title), element("table", { class: "facts" }, element("tbody", {}, listed.map(line))));
  return {
    title: name,
    said: `Facts about ${name}`,
    content: [
      element("h2", {}, name), element("p", { class: "faint" }, classes.join(", ")),
      table("Its facts", facts.filter((each) => !each.reverse)),
      table("What refers to it", facts.filter((each) => each.reverse)),
    ],
  };
}
