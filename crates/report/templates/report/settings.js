// Shows one row of the table of settings, which is printed whole.
const slider = document.getElementById("setting");
const rows = [...document.querySelectorAll("#choices tbody tr")];
const own = rows.findIndex((row) => row.classList.contains("own"));

function show() {
  const row = rows[slider.value];
  const [precision, recall, labelled, each] = [...row.querySelectorAll("td")].map((cell) => cell.textContent.trim());
  const flag = row.querySelector("code").textContent;
  for (const [name, text] of Object.entries({ precision, recall, labelled, each, flag })) {
    document.getElementById(`shown-${name}`).textContent = text;
  }
  slider.ariaValueText = `${flag}: ${precision} right, ${recall} found, ${labelled} of the items labelled`;
  document.getElementById("is-own").hidden = row !== rows[own];
  document.getElementById("back-to-own").hidden = row === rows[own];
}

function showOwn() {
  slider.value = own;
  show();
}

if (slider) {
  slider.addEventListener("input", show);
  document.getElementById("back-to-own").addEventListener("click", () => {
    showOwn();
    slider.focus();
  });
  // The browser puts a control's value back after Back, and sends no event for that.
  addEventListener("pageshow", () => setTimeout(show));
  showOwn();
}
