// Finds labels by name, and lists their records.
const PAGE = 10;
const MORE = 50;
const PRUNED = 1;
const BARS = ["", "Pruned", "Banned with --drop", "Deprecated"];
// The letters that Unicode does not split into a plain one and a mark.
const PLAIN = { æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ς: "σ" };

const columns = JSON.parse(document.getElementById("directory").textContent);
const search = document.getElementById("search");
const order = document.getElementById("order");
const more = document.getElementById("more");
const table = document.getElementById("records");
const fields = [...table.querySelectorAll("[data-field]")].map((heading) => heading.dataset.field);

function record(name, index) {
  const bar = columns.bar[index];
  const right = bar ? 0 : columns.right[index];
  const examples = columns.examples[index];
  return {
    index,
    name,
    bar,
    examples,
    emitted: columns.emitted[index],
    right,
    wrong: bar ? 0 : columns.wrong[index],
    missed: columns.truths[index] - right,
    barred: bar ? 1 + examples : 0,
  };
}

const labels = columns.name.map(record);
const count = (number) => number.toLocaleString("en");
const counted = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;

/** A text with no case or accents. */
function fold(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase().toLowerCase();
  return bare.replace(/[æœøłđðþς]/g, (letter) => PLAIN[letter]);
}

// C, C++ and C# stay apart, and so do a label's names.
const GAPS = /[^\p{L}\p{N}+#\n]+/gu;

/** A label's names, folded, with no gaps, and each between line breaks. */
function spellings(label) {
  label.spellings ??= `\n${fold(`${label.name}\n${columns.aliases[label.index]}`).replace(GAPS, "")}\n`;
  return label.spellings;
}

/** The labels that hold all the typed words: first those that are just that, then those that start so. */
function matches(typed, sorted) {
  const words = fold(typed).split(GAPS).filter(Boolean);
  if (words.length === 0) return sorted.filter((label) => label.name.includes(typed));
  const whole = words.join("");
  const closeness = (label) => spellings(label).includes(`\n${whole}\n`) + spellings(label).includes(`\n${whole}`);
  const found = sorted.filter((label) => words.every((word) => spellings(label).includes(word)));
  return found.sort((a, b) => closeness(b) - closeness(a));
}

function remarks(label) {
  const remarks = [counted(label.examples, "example")];
  if (label.bar) remarks.push(`${BARS[label.bar]}, so never given`);
  if (label.bar === PRUNED) {
    const right = columns.right[label.index];
    remarks.push(`as a candidate it was right ${counted(right, "time")} in ${count(right + columns.wrong[label.index])}`);
  }
  const [alias] = columns.aliases[label.index].split("\n");
  return [...remarks, alias].filter(Boolean).join(" · ");
}

function figure(label, field) {
  if (field !== "precision") return count(label[field]);
  const given = label.right + label.wrong;
  return given ? `${Math.floor((100 * label.right) / given)}%` : "–";
}

function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function row(label) {
  const heading = document.createElement("th");
  heading.scope = "row";
  heading.append(element("b", label.name), element("small", remarks(label)));
  const made = document.createElement("tr");
  made.append(heading, ...fields.map((field) => element("td", figure(label, field))));
  return made;
}

function show(limit) {
  const typed = search.value.trim();
  const sorted = labels.toSorted((a, b) => b[order.value] - a[order.value]);
  const found = typed ? matches(typed, sorted) : sorted;
  const shown = found.slice(0, limit);
  table.tBodies[0].replaceChildren(...shown.map(row));
  table.hidden = found.length === 0;
  more.hidden = shown.length === found.length;
  const sought = typed ? ` with “${typed}”` : "";
  document.getElementById("found").textContent = found.length
    ? `${count(shown.length)} of ${counted(found.length, "label")}${sought}.`
    : `This report has no label${sought}. Try fewer words.`;
}

search.addEventListener("input", () => show(PAGE));
order.addEventListener("change", () => show(PAGE));
more.addEventListener("click", () => show(table.tBodies[0].rows.length + MORE));
// The browser puts the controls' values back after Back, and sends no event for that.
addEventListener("pageshow", () => setTimeout(show, 0, PAGE));
show(PAGE);
