// The fields that describe an item, and under each what the model knows of it.

import { byId, counted, element, quoted } from "./elements.js";

/** The most known queries that are offered under a field. */
const SAMPLES = 3;

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const remark = (text) => element("p", {}, text);
const warning = (text) => element("p", { className: "warning" }, text);

function remarksOnText(text, model) {
  if (!text) return [];
  const { words, known, unknown, shortened } = text;
  const remarks = [];
  if (shortened) {
    const read = model.encoder ? "were matched as words" : "were read";
    remarks.push(warning(`This text is far longer than what the model learned from, so only its first ${words} words ${read}.`));
  }
  if (known === 0) {
    remarks.push(warning(model.encoder ? "No word is known, so the model goes by meaning alone." : "No word is known to the model."));
  } else if (known === words) {
    remarks.push(remark(shortened ? "It knows all of those." : "The model knows every word."));
  } else {
    remarks.push(remark(`The model knows ${known} of ${counted(words, "word")}. New to it: ${quoted(unknown)}.`));
  }
  return remarks;
}

/** `prefix` is what the server puts before the values of a table's field to make them queries. */
function remarksOnQueries(queries, prefix) {
  const own = queries.filter(({ query }) => query.startsWith(prefix));
  const groups = [
    { title: "Known", show: remark, holds: (query) => query.known },
    { title: "New, but with known words", show: remark, holds: (query) => !query.known && query.has_known_words },
    { title: "Not known", show: warning, holds: (query) => !query.known && !query.has_known_words },
  ];
  return groups.flatMap(({ title, show, holds }) => {
    const values = own.filter(holds).map(({ query }) => query.slice(prefix.length));
    return values.length ? [show(`${title}: ${quoted(values)}.`)] : [];
  });
}

class Field {
  /** With no `rows` it is a single line. It has a `column` if the model learned from one table. */
  constructor({ id, title, hint = "", rows, column }) {
    this.column = column;
    this.control = rows ? element("textarea", { id, rows }) : element("input", { id, type: "text" });
    this.feedback = element("div", { id: `${id}-feedback`, className: "feedback" });
    this.feedback.setAttribute("aria-live", "polite");
    this.control.setAttribute("aria-describedby", this.feedback.id);
    const label = element("label", { htmlFor: id }, title, " ", element("small", {}, hint));
    this.box = element("div", { className: "field" }, label, this.control, this.feedback);
  }

  get isBlank() {
    return this.control.value.trim() === "";
  }

  /** The same words are left in place, so that a screen reader does not repeat them. */
  tell(remarks) {
    const words = remarks.map((made) => made.textContent).join("");
    if (words !== this.feedback.textContent) this.feedback.replaceChildren(...remarks);
  }
}

/** A field for queries, or for the values of a table's column. */
class QueryField extends Field {
  constructor({ prefix = "", commonQueries, ...field }) {
    super(field);
    this.prefix = prefix;
    Object.assign(this.control, { spellcheck: false, autocapitalize: "off" });
    const own = commonQueries.filter((query) => query.startsWith(prefix)).slice(0, SAMPLES);
    const samples = own.flatMap((query) => [" ", this.#sampleButton(query.slice(prefix.length))]);
    const advice = samples.length ? ["Known ones look like", ...samples] : ["Spell it exactly as in the training data."];
    this.box.append(element("p", { className: "note samples" }, ...advice));
  }

  #sampleButton(value) {
    const button = element("button", { type: "button" }, value);
    button.setAttribute("aria-label", `Add ${value}`);
    button.addEventListener("click", () => {
      const kept = this.control.rows ? lines(this.control.value) : [];
      this.control.value = [...new Set([...kept, value])].join("\n");
      this.control.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return button;
  }
}

export class Inputs {
  #model;
  #texts = [];
  #queries = [];

  /** `changed` is called whenever the reader edits a field. */
  constructor(model, changed) {
    this.#model = model;
    if (model.columns) this.#addColumns();
    else this.#addTextAndQueries();
    const form = byId("inputs");
    form.append(...this.#fields.map((field) => field.box));
    form.addEventListener("input", changed);
    if (this.untypable && this.canBeTyped) {
      form.append(element("p", { className: "note" }, `The model also reads ${this.untypable}, which only the API takes.`));
    }
    byId("question").hidden = !this.canBeTyped;
  }

  #addTextAndQueries() {
    const { inputs, common_queries: commonQueries } = this.#model;
    if (inputs.includes("texts")) this.#texts.push(new Field({ id: "text", title: "Text", rows: 3 }));
    if (inputs.includes("graph")) {
      const hint = "that lead to it, one a line";
      this.#queries.push(new QueryField({ id: "queries", title: "Queries", hint, rows: 2, commonQueries }));
    }
  }

  #addColumns() {
    const { columns, inputs, common_queries: commonQueries } = this.#model;
    for (const [index, { name, role, lists }] of columns.entries()) {
      const field = { id: `column-${index}`, title: name, column: name };
      if (role === "text" && inputs.includes("texts")) {
        this.#texts.push(new Field({ ...field, rows: 2 }));
      } else if (role === "field" && inputs.includes("graph")) {
        const several = lists === "single" ? {} : { hint: "one a line", rows: 2 };
        this.#queries.push(new QueryField({ ...field, ...several, prefix: `${name.trim()}:`, commonQueries }));
      }
    }
  }

  get #fields() {
    return [...this.#texts, ...this.#queries];
  }

  get canBeTyped() {
    return this.#fields.length > 0;
  }

  /** The model's inputs that have no field, in words. */
  get untypable() {
    const words = { features: "features", scores: "other classifiers’ scores" };
    return this.#model.inputs.map((input) => words[input]).filter(Boolean).join(" and ");
  }

  get isBlank() {
    return this.#fields.every((field) => field.isBlank);
  }

  /** The item as a request gives it. */
  get item() {
    if (this.#model.columns) {
      const texts = this.#texts.map(({ column, control }) => [column, control.value]);
      const values = this.#queries.map(({ column, control }) => [column, lines(control.value)]);
      return { row: Object.fromEntries([...texts, ...values]) };
    }
    const [text] = this.#texts;
    const [queries] = this.#queries;
    return { text: text?.control.value, queries: queries && lines(queries.control.value).map((query) => ({ query })) };
  }

  /** Says what the model has `recognised`, or with none takes back what was said. */
  show(recognised) {
    // The model reads all texts as one, so the last that is filled speaks for them.
    const last = this.#texts.findLast((field) => !field.isBlank);
    for (const field of this.#texts) {
      field.tell(recognised && field === last ? remarksOnText(recognised.text, this.#model) : []);
    }
    for (const field of this.#queries) field.tell(remarksOnQueries(recognised?.queries ?? [], field.prefix));
  }
}
