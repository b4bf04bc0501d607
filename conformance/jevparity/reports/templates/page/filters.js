// Shows only the findings, rows and columns that match the form.

const form = document.getElementById("filters");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const wordsOf = (element) => `${element.textContent} ${element.dataset.words ?? ""}`.toLowerCase();
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const columns = all("#matrix thead [data-port]");
const rows = all("#matrix tbody tr");
const findings = all(".finding").map((element) => {
  const { port, level, requirements } = element.dataset;
  return { element, port, level, requirements, words: wordsOf(element) };
});

// A cell matches by the words of its row and its column, or through one of its findings.
const findingsOfCell = new Map();
for (const finding of findings) {
  for (const requirement of finding.requirements.split(" ")) {
    const key = `${finding.port} ${requirement}`;
    if (!findingsOfCell.has(key)) findingsOfCell.set(key, []);
    findingsOfCell.get(key).push(finding);
  }
}
const cells = rows.flatMap((row) => {
  const rowWords = wordsOf(row.cells[0]);
  return all("td", row).map((element, index) => {
    const column = columns[index];
    const own = findingsOfCell.get(`${column.dataset.port} ${row.dataset.id}`) ?? [];
    const words = `${rowWords} ${wordsOf(column)} ${wordsOf(element)}`;
    return { element, row, column, words, findings: own };
  });
});

function applyFilters() {
  const { text, level, port, trouble } = form.elements;
  const sought = text.value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (words) => sought.every((word) => words.includes(word));
  const allows = (select, value) => !select.value || select.value === value;

  for (const finding of findings) {
    const fits = allows(port, finding.port) && allows(level, finding.level);
    finding.element.hidden = !(fits && hasWords(finding.words));
  }
  for (const section of all(".harm")) {
    section.hidden = !section.querySelector(".finding:not([hidden])");
  }
  for (const tested of all(".tested")) tested.hidden = !allows(port, tested.dataset.port);

  const matching = cells.filter((cell) => {
    if (cell.findings.some((finding) => !finding.element.hidden)) return true;
    const fits = allows(port, cell.column.dataset.port) && allows(level, cell.row.dataset.level);
    return fits && !trouble.checked && hasWords(cell.words);
  });
  const shownRows = new Set(matching.map((cell) => cell.row));
  const shownColumns = new Set(matching.map((cell) => cell.column));
  for (const row of rows) row.hidden = !shownRows.has(row);
  for (const column of columns) column.hidden = !shownColumns.has(column);
  for (const cell of cells) cell.element.hidden = cell.column.hidden;

  reportMatches(findings.filter((finding) => !finding.element.hidden).length, shownRows.size);
}

function reportMatches(findingCount, rowCount) {
  document.getElementById("no-findings").hidden = findingCount > 0 || findings.length === 0;
  document.getElementById("no-requirements").hidden = rowCount > 0;
  document.getElementById("matrix").parentElement.hidden = rowCount === 0;
  document.getElementById("matches").textContent =
    findingCount + rowCount === 0
      ? "Nothing matches. Try fewer words, or clear the filters."
      : `Showing ${counted(findingCount, "finding")} and ${counted(rowCount, "requirement")}.`;
}
