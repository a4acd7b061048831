// Looks things up in the report, which is a pageData. The rules that made it are in Go.

const MAX_PORT = 65535;
const NONE = Object.freeze([]);
// A cell holds the index of its use.
const USES = ["outside", "claimed", "held", "available", "static", "excluded"];

const report = JSON.parse(byId("data").textContent);
const poolsInUse = report.pools.filter((pool) => pool.inUse);
const known = { workspaces: new Set(), teams: new Set(), addresses: new Set() };

for (const pool of report.pools) {
  pool.on = new Map(Object.entries(pool.on ?? {}));
  for (const address of pool.on.keys()) known.addresses.add(address);
  for (const workspace of pool.workspaces) known.workspaces.add(workspace);
  for (const [team] of pool.teams) known.teams.add(team);
}

// Every row gets every field, in one order, which makes the loops over them several times faster.
const allRows = report.pools.flatMap((pool) => {
  pool.rows = pool.rows.map((row) => ({
    pool, port: row.port, last: row.last ?? row.port, protocol: row.protocol ?? "any", freeFor: row.freeFor ?? NONE,
    owner: `${row.kind}/${row.name}`, name: row.name, portName: row.portName, addresses: row.addresses ?? NONE, labels: row.labels ?? NONE,
    workspace: row.workspace, alsoIn: row.alsoIn ?? NONE, team: row.team ?? "", since: row.since ?? 0, until: row.until ?? 0, text: "",
  }));
  return pool.rows;
});

for (const row of allRows) {
  known.workspaces.add(row.workspace);
  for (const workspace of row.alsoIn) known.workspaces.add(workspace);
  for (const address of row.addresses) known.addresses.add(address);
}

// textOf returns all that a row says, in lower case.
function textOf(row) {
  row.text ||= [
    row.pool.name, row.protocol, row.owner, row.portName, row.workspace, row.team, timeText(row.since), ...row.alsoIn, ...row.addresses, ...row.labels,
  ].join("\n").toLowerCase();
  return row.text;
}

// viewsOf returns what describes a pool on an address, or on all for "". The last one overrides the first.
function viewsOf(pool, address) {
  if (!address || !pool.elsewhere) return [pool.whole];
  return pool.on.has(address) ? [pool.elsewhere, pool.on.get(address)] : [pool.elsewhere];
}

const totalsOf = (pool, address) => viewsOf(pool, address).findLast((view) => view.counts);
const onText = (pool, address) => (address && pool.elsewhere ? ` on ${address}` : "");

// paint sets the cells that range text such as "80,8000-9000" names.
function paint(cells, ranges, value) {
  for (const run of ranges ? ranges.split(",") : NONE) {
    const [first, last = first] = run.split("-").map(Number);
    cells.fill(value, first, last + 1);
  }
}

// cellsOf returns the use of each number.
function cellsOf(pool, address) {
  const views = viewsOf(pool, address);
  const own = views.at(-1);
  if (!own.cells) {
    own.cells = new Uint8Array(MAX_PORT + 1);
    for (const view of views) {
      for (const [use, ranges] of Object.entries(view.ranges ?? {})) paint(own.cells, ranges, USES.indexOf(use));
    }
  }
  return own.cells;
}

// formerOwner returns a sentence, or "" if nobody is known to have freed the number.
function formerOwner(pool, address, number) {
  const found = viewsOf(pool, address).map((view) => view.former?.find(({ port, last = port }) => port <= number && number <= last));
  return found.findLast(Boolean)?.text ?? "";
}

