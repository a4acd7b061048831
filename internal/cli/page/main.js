// Connects the controls, and draws every part from one result, so that the parts agree.

let result;

function render() {
  const readings = readingsOf(state.search);
  const reading = readings.find((other) => other.reading === state.as) ?? readings[0];
  const query = narrow(reading, state);
  result = { readings, reading, query, rows: find(sortedRows(state.sort), query), answers: answersTo(query) };

  for (const key of ["search", ...FILTERS]) {
    if (byId(key).value.trim() !== state[key]) byId(key).value = state[key];
  }
  // The answer to a question comes before the maps.
  document.body.classList.toggle("asking", Boolean(state.search || state.workspace || state.team || state.address));
  byId("tip").hidden = true;
  showAnswer(result);
  showPools(result);
  showTable(result);
}

function options(parent, names, ...first) {
  fill(parent, [...first, ...[...names].sort().map((name) => new Option(name, name))]);
}

byId("made").textContent = `As of ${report.at}`;
options(byId("pool"), poolsInUse.map((pool) => pool.name), new Option("All pools", ""));
options(byId("team"), known.teams, new Option("All teams", ""));
byId("team").hidden = known.teams.size === 0;
byId("columns").append(...COLUMNS.map(columnHeader));

// There may be thousands of suggestions, so they wait until they are wanted.
byId("workspace").addEventListener("focus", () => options(byId("workspaces"), known.workspaces), { once: true });
byId("address").addEventListener("focus", () => options(byId("addresses"), known.addresses), { once: true });
for (const key of ["search", ...FILTERS]) {
  const field = byId(key);
  field.addEventListener("input", () => {
    change({ [key]: field.value.trim(), ...(key === "search" && { as: "" }) }, field.type === "search" ? key : null);
    scrollTo(0, 0);
  });
  // Enter, or leaving the field, makes its text a step that Back returns to.
  field.addEventListener("change", () => (typingIn = null));
}
byId("more").addEventListener("click", showMoreRows);
byId("copy").addEventListener("click", copyRows);
addEventListener("beforeprint", () => addEventListener("afterprint", unfoldForPrinting(), { once: true }));
addEventListener("popstate", () => {
  typingIn = null;
  Object.assign(state, stateInURL());
  render();
});

// A phone changes its height whenever it scrolls, which needs no new map.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) showPools(result);
  drawnWidth = innerWidth;
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => showPools(result));
render();
