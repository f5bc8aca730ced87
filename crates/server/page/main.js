// Joins the parts of the page: any change asks the server again, and one line says how that went.

import { Latest, describeModel, explain } from "./api.js";
import { CutControls } from "./cut.js";
import { byId, counted, nameOf } from "./elements.js";
import { Finder } from "./finder.js";
import { Inputs } from "./inputs.js";
import { Results } from "./results.js";

const WAITING = "Waiting for the server…";

/** Sets the line of status. With `retry` it offers a button that calls that. */
function setStatus(message, { isFailure = false, retry = null } = {}) {
  if (byId("status").textContent !== message) byId("status").textContent = message;
  byId("state").classList.toggle("failed", isFailure);
  // A button that is hidden would drop the keyboard's focus.
  if (!retry && document.activeElement === byId("retry")) byId("status").focus();
  byId("retry").hidden = !retry;
  byId("retry").onclick = retry;
}

function showFailure(failure, retry) {
  setStatus(failure.message, { isFailure: true, retry: failure.isRefusal ? null : retry });
}

function outcome({ labels, explanations }, cut) {
  if (explanations.length === 0) return "No label: the model found nothing here to go by.";
  if (labels.length === 0) return `No label is given at ${cut}.`;
  const best = labels.length > 1 ? ", led by" : ":";
  return `${counted(labels.length, "label")} given at ${cut}${best} “${nameOf(labels[0])}”.`;
}

function introduce(model) {
  const labels = counted(model.labels, "label");
  // Most models' files have one name, so the address and the size tell tabs apart.
  document.title = `${model.project}, ${labels}, at ${location.host}${location.pathname.replace(/\/$/, "")} · labelprune`;
  byId("project").textContent = model.project;
  byId("model").textContent = `It learned ${labels} from ${counted(model.examples, "example")}.`;
}

function start(model) {
  introduce(model);
  const inputs = new Inputs(model, ask);
  if (!inputs.canBeTyped) {
    setStatus(`This model reads only ${inputs.untypable}, which cannot be typed here. Send them to the API’s POST v1/predict.`);
    return;
  }
  const cut = new CutControls(model, ask);
  const finder = new Finder(ask);
  const results = new Results(model);
  const request = new Latest();

  // Nothing that was said of an earlier item may stand under this one.
  function forget() {
    results.clear();
    inputs.show(null);
    finder.tell("");
  }

  function show(answer) {
    results.show(answer);
    inputs.show(answer.recognised);
    setStatus(outcome(answer, cut.words));
    const [asked] = answer.about ?? [];
    if (asked) finder.tell(`This item is ${asked.emitted ? "given" : "not given"} “${nameOf(asked)}”.`);
  }

  function ask() {
    if (inputs.isBlank) {
      request.cancel();
      forget();
      setStatus("Describe an item, and its labels appear here.");
      finder.tell("Describe an item to see whether it gets this label.");
      return;
    }
    const question = { item: inputs.item, cut: cut.request, about: finder.chosen ? [finder.chosen.label] : [] };
    request.run({
      work: (signal) => explain(question, signal),
      done: show,
      slow: () => {
        forget();
        setStatus(WAITING);
      },
      failed: (failure) => {
        forget();
        showFailure(failure, () => {
          setStatus(WAITING);
          ask();
        });
      },
    });
  }

  ask();
}

function load() {
  setStatus("Loading the model…");
  new Latest().run({
    work: describeModel,
    done: start,
    slow: () => setStatus(WAITING),
    failed: (failure) => showFailure(failure, load),
  });
}

load();
