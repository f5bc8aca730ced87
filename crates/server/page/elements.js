// Makes elements and short phrases.

export const byId = (id) => document.getElementById(id);

/** An element with these properties and children. Strings among the children become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** "1 example", "1,200 examples" */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const quoted = (texts) => texts.map((text) => `“${text}”`).join(", ");

/** What a person calls a label that the server has described. */
export const nameOf = ({ label, name }) => name ?? label;
