// The controls of the cut, which start at the server's and can return to it.

import { byId, element } from "./elements.js";

const SHARES = { min: 0.01, max: 0.99, step: 0.01 };

/** Each kind of cut: the rules that take it, its slider's range, and where that starts. */
const KINDS = {
  gamma: {
    title: "Gamma",
    rules: ["calibrate", "prune"],
    range: SHARES,
    start: 0.5,
    meaning: {
      calibrate: "Gamma is the least probability that a label needs. Higher gives fewer, surer labels.",
      prune:
        "A label is withheld from every item if it was right less often than gamma on examples held out from training. " +
        "Its score for this item plays no part.",
    },
  },
  precision: {
    title: "Precision",
    rules: ["calibrate"],
    range: SHARES,
    start: 0.8,
    meaning: {
      calibrate:
        "Precision is the share of the given labels that should be right. " +
        "The model keeps it by choosing gamma, the least probability that a label needs.",
    },
  },
  top: {
    title: "Top",
    rules: ["calibrate", "prune", "none"],
    range: { min: 1, max: 30, step: 1 },
    start: 5,
    meaning: { any: "This many of the best labels are given, however unlikely." },
  },
};

export class CutControls {
  #kind = byId("cut-kind");
  #number = byId("cut-number");
  #slider = byId("cut-slider");
  #reset = byId("cut-reset");
  #rule;
  #servers;
  #cut;

  /** `changed` is called whenever the reader picks another cut. */
  constructor(model, changed) {
    const [[kind, value]] = Object.entries(model.cut);
    this.#rule = model.rule;
    this.#servers = { kind, value };
    for (const [name, { title, rules }] of Object.entries(KINDS)) {
      if (rules.includes(model.rule)) this.#kind.append(element("option", { value: name }, title));
    }
    const choose = (cut) => {
      this.#show(cut);
      changed();
    };
    const starts = { gamma: model.gamma, [kind]: value };
    this.#kind.addEventListener("change", () => {
      const chosen = this.#kind.value;
      choose({ kind: chosen, value: starts[chosen] ?? KINDS[chosen].start });
    });
    this.#slider.addEventListener("input", () => choose({ ...this.#cut, value: this.#slider.valueAsNumber }));
    this.#number.addEventListener("change", () => {
      const typed = this.#number.valueAsNumber;
      const number = this.#cut.kind === "top" ? Math.max(1, Math.round(typed)) : typed;
      choose({ ...this.#cut, value: Number.isNaN(number) ? this.#cut.value : number });
    });
    this.#reset.addEventListener("click", () => {
      choose(this.#servers);
      this.#kind.focus();
    });
    this.#reset.textContent = `Back to the server’s: ${kind} ${value}`;
    this.#show(this.#servers);
    byId("cut").hidden = false;
  }

  get #isServers() {
    return this.#cut.kind === this.#servers.kind && this.#cut.value === this.#servers.value;
  }

  /** The cut as a request gives it, which is not at all if it is the server's. */
  get request() {
    return this.#isServers ? {} : { [this.#cut.kind]: this.#cut.value };
  }

  /** Such as "gamma 0.5". */
  get words() {
    return `${this.#cut.kind} ${this.#cut.value}`;
  }

  #show(cut) {
    this.#cut = cut;
    const { title, range, meaning } = KINDS[cut.kind];
    this.#kind.value = cut.kind;
    // With the slider's step, the arrows of the number move it alike. The server judges what is typed.
    Object.assign(this.#number, { step: range.step, value: cut.value });
    this.#number.setAttribute("value", cut.value);
    this.#number.setAttribute("aria-label", title);
    Object.assign(this.#slider, range, { value: cut.value });
    this.#slider.setAttribute("aria-label", `${title} slider`);
    this.#slider.setAttribute("aria-valuetext", cut.value);
    const whose = this.#isServers ? "the server’s own cut" : "on this page only";
    byId("cut-in-force").replaceChildren("In force: ", element("b", {}, this.words), `, ${whose}.`);
    byId("cut-meaning").textContent = meaning[this.#rule] ?? meaning.any;
    this.#reset.hidden = this.#isServers;
  }
}
