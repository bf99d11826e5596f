"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byName = new Intl.Collator(undefined, { numeric: true });

function sortBy(button) {
  const heading = button.closest("th");
  const table = heading.closest("table");
  const was = { ascending: 1, descending: -1 }[heading.getAttribute("aria-sort")];
  const way = was ? -was : Number(button.dataset.first ?? -1);
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return cell.dataset.value ?? cell.textContent.trim();
  };
  const rows = [...table.tBodies[0].rows].sort((one, other) => {
    const [a, b] = [key(one), key(other)];
    if (!a || !b) return !a - !b; // blanks go last, whichever way
    return way * (isNaN(a - b) ? byName.compare(a, b) : a - b);
  });
  table.tBodies[0].append(...rows);
  all("th[aria-sort]", table).forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
}

function show(tab) {
  for (const each of all("[data-shows]")) {
    each.setAttribute("aria-pressed", each === tab);
    document.getElementById(each.dataset.shows).hidden = each !== tab;
  }
}

function find(text) {
  for (const row of all(".cards tbody tr")) {
    row.hidden = !row.querySelector("th").textContent.toLowerCase().includes(text.trim().toLowerCase());
  }
}

all(".cards thead button").forEach((each) => each.addEventListener("click", () => sortBy(each)));
all("[data-shows]").forEach((each) => each.addEventListener("click", () => show(each)));
document.getElementById("find")?.addEventListener("input", (event) => find(event.target.value));
