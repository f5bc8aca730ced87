// The field that completes a label's name: a combobox, as ARIA's authoring practices describe it.

import { Latest, findLabels } from "./api.js";
import { byId, counted, element, nameOf } from "./elements.js";

/** Few enough to take in at a glance. */
const MATCHES = 8;

export class Finder {
  #field = byId("label");
  #list = byId("matches");
  #status = byId("finder-status");
  #search = new Latest();
  #matches = [];
  #active = -1;
  #changed;
  /** The label that the reader asks about, if any. */
  chosen = null;

  /** `changed` is called whenever `chosen` changes. */
  constructor(changed) {
    this.#changed = changed;
    this.#field.addEventListener("input", () => {
      this.#activate(-1);
      if (this.chosen) this.#setChosen(null);
      if (this.#field.value.trim()) this.#find();
      else this.#close();
    });
    this.#field.addEventListener("keydown", (event) => this.#press(event));
    // The list goes when focus moves on. A click on it must not take the focus first.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
    this.#field.addEventListener("blur", () => (this.chosen ? this.#offer([]) : this.#close()));
    byId("finder").hidden = false;
  }

  /** Says something about the chosen label. */
  tell(message) {
    if (this.chosen) this.#status.textContent = message;
  }

  #setChosen(match) {
    this.chosen = match;
    this.#changed();
  }

  #choose(match) {
    this.#close();
    this.#field.value = nameOf(match);
    this.#setChosen(match);
  }

  #close() {
    this.#search.cancel();
    this.#offer([]);
    this.#status.textContent = "";
  }

  #find({ takesFirst = false } = {}) {
    const typed = this.#field.value;
    const report = (message) => {
      this.#offer([]);
      this.#status.textContent = message;
    };
    this.#search.run({
      work: (signal) => findLabels(typed, MATCHES, signal),
      slow: () => report("Searching…"),
      failed: ({ message }) => report(`${message} Press Enter to try again.`),
      done: (matches) => {
        if (matches.length === 0) report(`The model has no label like “${typed.trim()}”.`);
        else if (takesFirst) this.#choose(matches[0]);
        else {
          this.#offer(matches);
          const more = matches.length === MATCHES ? " Type more to find others." : "";
          this.#status.textContent = `${counted(matches.length, "label")} to choose from.${more}`;
        }
      },
    });
  }

  #offer(matches) {
    this.#matches = matches;
    const options = matches.map((match, index) => {
      const examples = element("small", {}, counted(match.examples, "example"));
      const option = element("li", { id: `match-${index}`, role: "option" }, element("span", {}, nameOf(match)), " ", examples);
      option.addEventListener("click", () => this.#choose(match));
      return option;
    });
    this.#list.replaceChildren(...options);
    this.#list.hidden = options.length === 0;
    this.#field.setAttribute("aria-expanded", options.length > 0);
    this.#activate(-1);
    if (options.length) this.#list.scrollIntoView({ block: "nearest" });
  }

  #activate(active) {
    this.#active = active;
    for (const [index, option] of [...this.#list.children].entries()) option.setAttribute("aria-selected", index === active);
    const option = this.#list.children[active];
    if (option) this.#field.setAttribute("aria-activedescendant", option.id);
    else this.#field.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  #press(event) {
    const count = this.#matches.length;
    if (event.isComposing) return;
    if (event.key === "ArrowDown" && count === 0) this.#find();
    else if (event.key === "ArrowDown") this.#activate((this.#active + 1) % count);
    else if (event.key === "ArrowUp" && count > 0) this.#activate((this.#active > 0 ? this.#active : count) - 1);
    else if (event.key === "Enter" && this.#active >= 0) this.#choose(this.#matches[this.#active]);
    else if (event.key === "Enter" && !this.chosen && this.#field.value.trim()) this.#find({ takesFirst: true });
    else if (event.key === "Escape") this.#close();
    else return;
    event.preventDefault();
  }
}
