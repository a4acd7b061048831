// Shows a card for each pool, and the maps of the pools that the table is about.

const MOST_MAPS = 4;
const MOST_TEAMS_UNFOLDED = 8;

function fullnessText(pool, address) {
  const { counts, full } = totalsOf(pool, address);
  if (!pool.ports) return `Not defined, ${count(counts.claimed)} claimed`;
  return `${full ? `${full} full` : "All excluded"}${onText(pool, address)}, ${count(counts.available)} available`;
}

function poolCard(pool, query) {
  const filled = element("span");
  filled.style.width = (pool.ports && totalsOf(pool, query.address).full?.replace("<", "")) || "0";
  const chosen = query.pool === pool.name;
  const card = button(
    () => {
      change({ pool: chosen ? "" : pool.name });
      byId("cards").children[poolsInUse.indexOf(pool)].focus(); // The cards were replaced.
    },
    element("strong", pool.name, pool.closure && element("mark", "CLOSED")), element("span.bar", filled), element("small", fullnessText(pool, query.address)),
  );
  card.ariaPressed = chosen;
  return card;
}

function keyItem(colour, ...children) {
  const swatch = element("i");
  swatch.style.background = colour;
  return element("li", swatch, ...children);
}

function legend({ pool, query, shades }) {
  const { counts } = totalsOf(pool, query.address);
  const items = Object.entries(USE_WORDS).map(([use, words]) => keyItem(`var(--${use})`, `${count(counts[use])} ${words}`));
  const dimmed = shades.includes(SHADES.indexOf("dimmed")) && keyItem("var(--dimmed)", "claimed, and not in the table");
  return element("ul.legend", ...items, dimmed);
}

function roleList(pool, address) {
  const where = onText(pool, address) && " on all addresses";
  return fill(element("ul.roles"), pool.roles.map((role, i) =>
    keyItem(roleColour(i), `Role ${role.name}${role.full && `, ${role.full} full${where}`}: `, folded(role.ports.split(","), 3))));
}

function teamTable(pool) {
  const line = ([team, ...cells]) =>
    element("tr", element("td", button(() => change({ pool: pool.name, team }), team)), ...cells.map((cell) => element("td", cell || "-")));
  const header = element("tr", ...report.teamHeader.map((title) => element("th", title.toLowerCase())));
  const table = element("table", element("thead", header), fill(element("tbody"), pool.teams.map(line)));
  const teams = element("details.teams", element("summary", plural(pool.teams.length, "team", "teams")), table);
  teams.open = pool.teams.length <= MOST_TEAMS_UNFOLDED;
  return teams;
}

// A part is what a result says of one pool: its rows in the table, and the shade of each number.
function poolPanel(part) {
  const { pool, query } = part;
  const canvas = element("canvas");
  canvas.role = "img";
  canvas.ariaLabel = `A map of pool ${pool.name}. The table has the same owners.`;
  const sharing = pool.uniquePer.length > 0 && !onText(pool, query.address);
  return element(
    "section",
    element("h2", pool.name + onText(pool, query.address)),
    element("div.ranges", pool.ports ? "Ports " : "Not defined: it has no portplan_pool.", pool.ports && folded(pool.ports.split(","), 6)),
    sharing && element("p.note", `Unique per ${pool.uniquePer.join(" and ")}: a number that counts as claimed may be free on another.`),
    legend(part), canvas, roleList(pool, query.address), pool.teams.length > 0 && teamTable(pool),
  );
}

function showPools({ query, rows, answers }) {
  fill(byId("cards"), poolsInUse.map((pool) => poolCard(pool, query)));

  const rowsOf = new Map(query.pools.map((pool) => [pool, []]));
  for (const row of rows) rowsOf.get(row.pool).push(row);
  const everything = query.tests.length === 0 && query.spans.length === 0;
  const mapped = query.pools.filter((pool) =>
    pool.inUse && !query.mistake && (query.pool || everything || rowsOf.get(pool).length > 0 || answers.some((answer) => answer.pool === pool)));
  if (mapped.length > MOST_MAPS) {
    fill(byId("maps"), [element("p.note", "Choose a pool to see its map.")]);
    return;
  }
  const parts = mapped.map((pool) => ({ pool, query, rows: rowsOf.get(pool), shades: shadesOf(pool, query.address, rowsOf.get(pool)) }));
  fill(byId("maps"), parts.map(poolPanel));
  parts.forEach((part, i) => {
    const canvas = byId("maps").children[i].querySelector("canvas");
    drawMap(canvas, part, parts.length === 1 ? 400 : 240);
    if (part.pool.grid.packed) canvas.after(element("p.note", "The map leaves out the gaps between the pool's ranges."));
  });
}

