// The labels that an item is given, those withheld, and the one asked about.

import { byId, counted, element, nameOf } from "./elements.js";

const PROBABILITY = {
  unit: "Probability",
  meaning: "The probability is the chance that the label is right for this item.",
  hasBar: true,
};
const SCORE = {
  unit: "Score",
  meaning: "A score only puts this item’s labels in order. It is not a probability.",
  hasBar: false,
};
const PRUNING = "Gamma goes by each label’s past record, so it may withhold one with a high score.";

/** Lets a line end after an underscore, which many labels have for a space. */
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr", {})]);

function summary(explanation, { unit, hasBar }) {
  const made = element("summary", {}, element("span", { className: "name" }, ...breakable(nameOf(explanation))));
  // Its number may well reach the cut, which would look like a mistake.
  if (explanation.pruned) made.firstChild.append(element("small", { className: "pruned" }, " (pruned)"));
  if (explanation.rounded === null) return made;
  const title = element("span", { className: "unseen" }, `, ${unit.toLowerCase()} `);
  made.append(title, element("b", { className: "number" }, explanation.rounded));
  if (hasBar) {
    const bar = element("span", { className: "bar" });
    bar.style.setProperty("--share", explanation.score);
    made.append(bar);
  }
  return made;
}

function why(explanation) {
  const { label, emitted, decision, reasons, examples } = explanation;
  const verdict = element("p", {}, element("b", {}, emitted ? "Given" : "Not given"), `: ${decision}.`);
  const made = element("div", { className: "why" }, verdict);
  if (reasons.length) {
    if (!emitted) verdict.append(" In its favour:");
    made.append(element("ul", {}, ...reasons.map((reason) => element("li", {}, reason))));
  }
  const learned = examples ? `Learned from ${counted(examples, "example")}.` : "No example has this label.";
  const key = nameOf(explanation) === label ? "" : ` Its key is ${label}`;
  made.append(element("p", { className: "note" }, learned, key));
  return made;
}

export class Results {
  #scale;
  /** The labels that the reader has opened. They stay open from one answer to the next. */
  #opened = new Set();

  constructor(model) {
    this.#scale = model.rule === "calibrate" ? PROBABILITY : SCORE;
    for (const title of document.querySelectorAll(".unit")) title.textContent = this.#scale.unit;
    const pruning = model.rule === "prune" ? [PRUNING] : [];
    byId("meaning").textContent = [this.#scale.meaning, ...pruning, "Open a label to see why."].join(" ");
  }

  #row(explanation, { isAsked }) {
    const { label, emitted } = explanation;
    const properties = { className: emitted ? "given" : "withheld", open: isAsked || this.#opened.has(label) };
    const details = element("details", properties, summary(explanation, this.#scale), why(explanation));
    if (!isAsked) {
      details.dataset.label = label;
      details.addEventListener("toggle", () => (details.open ? this.#opened.add(label) : this.#opened.delete(label)));
    }
    return element("li", {}, details);
  }

  #fill(id, explanations) {
    const rows = explanations.map((explanation) => this.#row(explanation, { isAsked: id === "asked" }));
    byId(id).querySelector(".labels").replaceChildren(...rows);
    byId(id).hidden = rows.length === 0;
  }

  show({ explanations, about = [] }) {
    const focused = document.activeElement.closest("details")?.dataset.label;
    this.#fill("given", explanations.filter(({ emitted }) => emitted));
    this.#fill("withheld", explanations.filter(({ emitted }) => !emitted));
    this.#fill("asked", about);
    byId("meaning").hidden = explanations.length === 0;
    const rows = [...document.querySelectorAll("details[data-label]")];
    rows.find((row) => row.dataset.label === focused)?.querySelector("summary").focus();
  }

  clear() {
    this.show({ explanations: [] });
  }
}
