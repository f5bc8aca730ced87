document.getElementById("search")?.addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of document.querySelectorAll(".labels tbody tr")) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  }
});

for (const heading of document.querySelectorAll(".labels th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const isText = heading.cellIndex === 0 || !heading.nextElementSibling;
    const rises = heading.ariaSort ? heading.ariaSort === "descending" : isText;
    const value = (row) => row.cells[heading.cellIndex].firstChild.textContent;
    const compare = (a, b) => (isText ? value(a).localeCompare(value(b)) : value(a) - value(b));
    body.append(...[...body.rows].sort((a, b) => (rises ? compare(a, b) : compare(b, a))));
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = rises ? "ascending" : "descending";
  });
}
