// Reads the search and the filters, and finds the rows.

const PROTOCOLS = ["tcp", "udp", "sctp"];
const SOCKET = /^(?:(?:\[(?<bracketed>.*)\]|(?<host>[^:]*)):)?(?<first>\d+)(?:-(?<last>\d+))?(?:\/(?<protocols>.*))?$/;
// PORT_LIKE matches what is meant as a port or an address, even a mistyped one.
const PORT_LIKE = /:|^[\d.,-]+(\/|$)/;

const inWorkspace = (name) => (row) => row.workspace === name || row.alsoIn.includes(name);
const inTeam = (name) => (row) => row.team === name;
const isNamed = (name) => (row) => row.name === name || row.owner === name;
const hasLabel = (label) => (row) => row.labels.includes(label);
const contains = (text) => (row) => textOf(row).includes(text);

// A query is one way to read the search. A row must have one of its spans of ports, if it has any, and pass all its tests.
const newQuery = (reading, title, tests = []) => ({ reading, title, tests, spans: [], protocols: [], addresses: [], doubts: [] });

// readSocket reads 31022, 32000-32099, 31022/tcp, :31022, 10.0.0.1:31022 or [::1]:31022. It returns null for anything else.
function readSocket(word) {
  const parts = word.match(SOCKET)?.groups;
  if (!parts) return null;
  const span = { port: Number(parts.first), last: Number(parts.last ?? parts.first) };
  const host = parts.bracketed ?? parts.host ?? "";
  const address = host === "" || host === "*" ? "" : canonicalAddress(host);
  const protocols = parts.protocols?.split(",").filter(Boolean) ?? [];
  const valid = span.port >= 1 && span.port <= span.last && span.last <= MAX_PORT && address !== null && protocols.every((name) => PROTOCOLS.includes(name));
  return valid ? { span, address, protocols } : null;
}

// readAddress takes a host name for an address only if the report has it, since any word could be one.
function readAddress(word) {
  const address = canonicalAddress(word);
  return known.addresses.has(address) ? address : canonicalIP(word.replace(/^\[(.*)\]$/, "$1"));
}

// readWords reads each word as ports or an address if it can, and otherwise as text.
function readWords(text) {
  const query = newQuery("words", "");
  const titles = [];
  // Word processors put other dashes in ranges. A comma before a leading zero separates thousands, not ports.
  const words = text.toLowerCase().replace(/(?<=\d) ?\p{Pd} ?(?=\d)/gu, "-").split(/\s+|,(?=[1-9\s]|$)/).filter(Boolean);
  for (const word of words) {
    const socket = readSocket(word);
    const address = socket ? socket.address : readAddress(word);
    if (address) query.addresses.push(address);
    if (socket) {
      query.spans.push(socket.span);
      query.protocols.push(...socket.protocols);
      titles.push(`port ${word.replace(/^:/, "")}`);
    } else if (address !== null) {
      titles.push(address ? `address ${address}` : "every address");
    } else {
      query.tests.push(contains(word));
      titles.push(`text ${quote(word)}`);
      if (PORT_LIKE.test(word)) query.doubts.push(`${quote(word)} is not a port from 1 to ${MAX_PORT}, a range or an address, so it was searched for as text.`);
    }
  }
  query.title = titles.join(" and ");
  return query;
}

// readingsOf lists the ways to read a search, the likeliest first.
function readingsOf(text) {
  if (!text) return [newQuery("words", "")];
  const exact = (reading, test, exists = allRows.some(test)) => exists && newQuery(reading, `${reading} ${quote(text)}`, [test]);
  const words = readWords(text);
  const numeric = words.tests.length === 0;
  return [
    exact("workspace", inWorkspace(text), known.workspaces.has(text)),
    numeric && words,
    exact("owner", isNamed(text)),
    exact("team", inTeam(text), known.teams.has(text)),
    exact("label", hasLabel(text)),
    !numeric && words,
    numeric && newQuery("text", `text ${quote(text)}`, [contains(text.toLowerCase())]),
  ].filter(Boolean);
}

// narrow adds the filters to a query. With a mistake, nothing can be answered.
function narrow(query, { pool, workspace, team, address }) {
  const typed = address ? canonicalAddress(address) : "";
  const addresses = new Set([typed, ...query.addresses].filter(Boolean));
  const pools = report.pools.filter(({ name }) => !pool || name === pool);
  const mistakes = [
    pools.length === 0 && `This report has no pool ${quote(pool)}.`,
    workspace && !known.workspaces.has(workspace) && `No workspace named ${quote(workspace)} has a claim or a hold. The filter takes a whole name; the search finds parts.`,
    team && !known.teams.has(team) && `No pool has a team ${quote(team)}.`,
    typed === null && `${quote(address)} is not an IP address or a host name. Give it with no port, brackets or prefix length.`,
    addresses.size > 1 && `Give one address at a time, not ${[...addresses].join(" and ")}.`,
  ];
  const tests = [workspace && inWorkspace(workspace), team && inTeam(team), ...query.tests].filter(Boolean);
  return { ...query, tests, pool, pools, address: [...addresses][0] ?? "", mistake: mistakes.find(Boolean) };
}

// takes reports whether a row has one of a query's ports, on its address and protocols.
function takes(row, { spans, protocols, address }) {
  if (spans.length > 0 && !spans.some((span) => row.port <= span.last && span.port <= row.last)) return false;
  if (protocols.length > 0 && protocols.every((protocol) => row.freeFor.includes(protocol))) return false;
  // Where a number has one owner on all addresses, that owner is the answer on any of them.
  if (!address || (spans.length > 0 && !row.pool.elsewhere)) return true;
  return row.addresses.length === 0 || row.addresses.includes(address);
}

function find(rows, query) {
  if (query.mistake) return [];
  return rows.filter((row) => (!query.pool || row.pool.name === query.pool) && takes(row, query) && query.tests.every((test) => test(row)));
}

