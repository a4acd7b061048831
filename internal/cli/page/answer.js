// Says what was searched for, and what each pool knows of a port.

const USE_WORDS = { claimed: "claimed", held: "held by plans", available: "available", static: "static", excluded: "excluded" };

// portAnswer is a pool's answer to portplan who.
function portAnswer(pool, query, number) {
  const use = USES[cellsOf(pool, query.address)[number]];
  const asked = { ...query, spans: [{ port: number, last: number }] };
  const rows = pool.rows.filter((row) => takes(row, asked));
  const owned = rows.some((row) => !row.until);
  const protocols = PROTOCOLS.filter((name) => query.protocols.includes(name)).join(",");
  const but = use === "claimed" && !owned && protocols ? `, but not for ${protocols}` : "";
  const former = formerOwner(pool, query.address, number);
  return {
    pool, owned, former, relevant: use !== "outside" || rows.length > 0 || (!pool.ports && former !== ""),
    verdict: `In pool ${quote(pool.name)}, port ${number}${onText(pool, query.address)} is ${report.verdicts[use]}${but}.`,
  };
}

function rangeAnswer(pool, query, span) {
  const tally = USES.map(() => 0);
  for (const cell of cellsOf(pool, query.address).subarray(span.port, span.last + 1)) tally[cell]++;
  const parts = [...Object.entries(USE_WORDS), ["outside", report.verdicts.outside]].map(([use, words]) => [tally[USES.indexOf(use)], words]);
  const list = parts.filter(([number]) => number > 0).map(([number, words]) => `${count(number)} ${words}`);
  return {
    pool, owned: tally[USES.indexOf("claimed")] > 0, relevant: tally[USES.indexOf("outside")] <= span.last - span.port,
    verdict: `In pool ${quote(pool.name)}, ports ${rangeText(span)}${onText(pool, query.address)} are: ${list.join(", ")}.`,
  };
}

// answersTo returns what the pools say of each port or range that a query names, those with an owner first.
function answersTo(query) {
  if (query.mistake) return [];
  return query.spans.flatMap((span) => {
    const single = span.port === span.last;
    const answers = query.pools
      .map((pool) => (single ? portAnswer(pool, query, span.port) : rangeAnswer(pool, query, span)))
      .filter(({ relevant, pool }) => relevant || query.pool || pool.closure)
      .sort((x, y) => y.owned - x.owned);
    return answers.length > 0 ? answers : [{ verdict: single ? `Port ${span.port} is in no pool.` : `Ports ${rangeText(span)} are in no pool.` }];
  });
}

function notesOn(query, rows) {
  if (query.mistake) return [];
  const undivided = query.pools.filter((pool) => !pool.elsewhere && pool.inUse).map((pool) => quote(pool.name));
  const leftOut = query.address && query.spans.length === 0 && undivided.length > 0;
  return [
    ...query.doubts,
    leftOut && `Not unique per address: ${undivided.join(", ")}. There the table leaves out what runs elsewhere, although it takes its ports on ${query.address} too.`,
    rows.length === 0 && query.spans.length === 0 && "No claimed or held port matches.",
  ].filter(Boolean);
}

// detours offers the other readings of the search, and what the filters hide.
function detours({ readings, reading, rows }) {
  const others = readings.filter((other) => other !== reading).flatMap((other) => {
    const found = find(allRows, narrow(other, state)).length;
    const useful = other.spans.length > 0 || (found > 0 && found !== rows.length);
    return useful ? [button(() => change({ as: other.reading }), `Search instead for ${other.title} (${count(found)})`)] : [];
  });
  if (!FILTERS.some((key) => state[key])) return others;
  const hidden = state.search ? find(allRows, narrow(reading, {})).length - rows.length : 0;
  const clear = () => change(Object.fromEntries(FILTERS.map((key) => [key, ""])));
  return [...others, button(clear, hidden > 0 ? `Clear the filters, which hide ${plural(hidden, "entry", "entries")}` : "Clear the filters")];
}

function showAnswer(result) {
  const { query, rows, answers } = result;
  const filters = FILTERS.filter((key) => key !== "pool" && state[key]).map((key) => `${key} ${quote(state[key])}`);
  const asked = [query.title, ...filters].filter(Boolean).join(" and ");
  const where = query.pool ? `pool ${quote(query.pool)}` : "all pools";
  byId("found").textContent = query.mistake ?? `${plural(rows.length, "entry", "entries")} in ${where}${asked && ` for ${asked}`}.`;
  byId("found").classList.toggle("alarm", Boolean(query.mistake));
  fill(byId("verdicts"), answers.flatMap(({ verdict, former }) => [element("p.verdict", verdict), former && element("p.former", former)]));
  fill(byId("notes"), notesOn(query, rows).map((note) => element("p.note", note)));
  fill(byId("detours"), detours(result));
  fill(byId("closures"), query.pools.filter((pool) => pool.closure).map((pool) => element("p.alarm", pool.closure)));
}

