// Sorts, shows, copies and prints the rows.

// A result that is longer than ROWS_AT_ONCE starts with FIRST_ROWS, since each keystroke shows it anew.
const ROWS_AT_ONCE = 300;
const FIRST_ROWS = 100;
const MOST_ROWS_PRINTED = 5000;

const workspacesText = (row) => row.workspace + (row.alsoIn.length > 0 ? ` (also ${row.alsoIn.join(", ")})` : "");

// A column is sorted by its number if it has one, and otherwise by its text. Its cell shows the text unless it says otherwise.
const COLUMNS = [
  { key: "port", title: "Port", text: rangeText, number: (row) => row.port },
  { key: "protocol", title: "Protocol", text: (row) => row.protocol },
  { key: "pool", title: "Pool", text: (row) => row.pool.name },
  { key: "owner", title: "Owner", text: (row) => row.owner },
  { key: "name", title: "Port name", text: (row) => row.portName },
  { key: "addresses", title: "Addresses", text: (row) => row.addresses.join(", ") || "all", cell: (row) => folded(row.addresses, 2) || "all" },
  { key: "workspace", title: "Workspace", text: workspacesText },
  { key: "team", title: "Team", text: (row) => row.team, optional: true },
  { key: "labels", title: "Labels", text: (row) => row.labels.join(", "), cell: (row) => folded(row.labels, 2), optional: true },
  { key: "since", title: "Since (UTC)", text: (row) => timeText(row.since), number: (row) => row.since },
  { key: "until", title: "Held until", text: (row) => (row.until ? timeText(row.until) : ""), number: (row) => row.until, optional: true },
].filter((column) => !column.optional || allRows.some(column.text));

function readSort(sort) {
  const column = COLUMNS.find(({ key }) => key === sort.replace(/^-/, "")) ?? COLUMNS[0];
  return { column, descending: sort.startsWith("-") };
}

// ranksOf numbers texts in order. Each distinct one is collated once, since most repeat.
function ranksOf(texts) {
  const distinct = [...new Set(texts)].sort(new Intl.Collator("en", { numeric: true }).compare);
  const ranks = new Map(distinct.map((text, rank) => [text, rank]));
  return texts.map((text) => ranks.get(text));
}

let lastSorted = {};

// sortedRows returns every row in the order of a state's sort, and then by port.
function sortedRows(sort) {
  if (lastSorted.sort !== sort) {
    const { column, descending } = readSort(sort);
    const keys = column.number ? allRows.map(column.number) : ranksOf(allRows.map(column.text));
    const sign = descending ? -1 : 1;
    const order = allRows.map((_, i) => i).sort((x, y) => sign * (keys[x] - keys[y]) || allRows[x].port - allRows[y].port);
    lastSorted = { sort, rows: order.map((i) => allRows[i]) };
  }
  return lastSorted.rows;
}

function columnHeader({ key, title }) {
  const sortBy = () => {
    const { column, descending } = readSort(state.sort);
    change({ sort: column.key === key && !descending ? "-" + key : key });
  };
  const header = element("th", button(sortBy, title));
  header.dataset.column = key;
  return header;
}

function tableRow(row) {
  return element(row.until ? "tr.held" : "tr", ...COLUMNS.map(({ key, title, text, cell = text }) => {
    const made = element("td." + key, cell(row));
    made.dataset.title = title;
    return made;
  }));
}

// table has the rows that were found, and how many of them to show.
const table = { rows: [], shown: 0 };

function showRows(most) {
  fill(byId("rows"), table.rows.slice(0, most).map(tableRow));
  const cut = most < table.rows.length;
  byId("rest").textContent = cut ? `These are the first ${count(most)} of ${count(table.rows.length)} entries.` : "";
  byId("more").hidden = !cut;
}

function showTable({ rows }) {
  const { column, descending } = readSort(state.sort);
  for (const header of byId("columns").children) {
    header.ariaSort = header.dataset.column !== column.key ? null : descending ? "descending" : "ascending";
  }
  table.rows = rows;
  table.shown = rows.length > ROWS_AT_ONCE ? FIRST_ROWS : rows.length;
  byId("entries").hidden = rows.length === 0;
  byId("copy").textContent = `Copy ${plural(rows.length, "entry", "entries")}`;
  showRows(table.shown);
}

function showMoreRows() {
  table.shown += 5 * FIRST_ROWS;
  showRows(table.shown);
}

// spreadsheetCell keeps a text in one cell, and keeps a spreadsheet from running it as a formula.
const spreadsheetCell = (text) => text.replace(/[\t\r\n]/g, " ").replace(/^["=+@-]/, "'$&");

// copyRows puts every row that was found on the clipboard. Unlike navigator.clipboard, this works on a plain http server too.
function copyRows() {
  const lines = [COLUMNS.map(({ title }) => title), ...table.rows.map((row) => COLUMNS.map(({ text }) => spreadsheetCell(text(row))))];
  const write = (event) => {
    event.clipboardData.setData("text/plain", lines.map((cells) => cells.join("\t") + "\n").join(""));
    event.preventDefault();
  };
  document.addEventListener("copy", write);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", write);
  byId("copy").textContent = copied ? `Copied ${plural(table.rows.length, "entry", "entries")}` : "The browser refused to copy";
}

// unfoldForPrinting returns the function that undoes it.
function unfoldForPrinting() {
  showRows(Math.max(table.shown, MOST_ROWS_PRINTED));
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  return () => {
    for (const details of closed) details.open = false;
    showRows(table.shown);
  };
}

