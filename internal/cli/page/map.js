// Draws a pool as a grid with a cell for each number.

const MAP_MARGIN = 48;
const MOST_OWNERS_IN_TIP = 8;
const MOST_RINGS = 20;
const SHADES = [...USES, "dimmed"];
const ROLE_COLOURS = ["#d6409f", "#12a594", "#f76b15", "#8e4ec6", "#a18072", "#e5484d"];

const roleColour = (index) => ROLE_COLOURS[index % ROLE_COLOURS.length];

// rowsByNumber starts each row of the grid at a round number. A slot outside the pool holds 0.
function rowsByNumber(numbers, columns) {
  const rows = [];
  for (const number of numbers) {
    const start = number - (number % columns);
    if (rows.at(-1)?.start !== start) rows.push({ start, slots: new Uint16Array(columns) });
    rows.at(-1).slots[number - start] = number;
  }
  return rows;
}

// rowsPacked leaves out the gaps between a pool's ranges.
function rowsPacked(numbers, columns) {
  const rows = [];
  for (let i = 0; i < numbers.length; i += columns) rows.push({ start: numbers[i], slots: numbers.slice(i, i + columns) });
  return rows;
}

// fit picks the largest cells that stay under a height. None is narrower than a pixel, which would hide its neighbour.
function fit(numbers, arrange, width, mostHeight) {
  let grid;
  for (const columns of [10, 20, 50, 100, 200, 250, 500]) {
    const cellWidth = (width - MAP_MARGIN) / columns;
    if (grid && cellWidth < 1) break;
    grid = { columns, cellWidth, cellHeight: Math.max(2, Math.min(32, Math.floor(cellWidth))), rows: arrange(numbers, columns) };
    if (grid.rows.length * grid.cellHeight <= mostHeight) break;
  }
  return grid;
}

// layOut packs a pool whose grid would be mostly gaps. A pool keeps its grid until its space changes.
function layOut(pool, width, mostHeight) {
  if (pool.grid?.width !== width || pool.grid.mostHeight !== mostHeight) {
    const numbers = [];
    cellsOf(pool, "").forEach((cell, number) => cell && numbers.push(number));
    const spread = fit(numbers, rowsByNumber, width, mostHeight);
    const packed = spread.rows.length > 1 && numbers.length < (spread.rows.length * spread.columns) / 4;
    pool.grid = { ...(packed ? fit(numbers, rowsPacked, width, mostHeight) : spread), packed, width, mostHeight };
  }
  return pool.grid;
}

// rolesOf returns each number's place among the pool's roles, from 1, or 0.
function rolesOf(pool) {
  if (!pool.roleCells) {
    pool.roleCells = new Uint16Array(MAX_PORT + 1);
    pool.roles.forEach((role, i) => paint(pool.roleCells, role.ports, i + 1));
  }
  return pool.roleCells;
}

// shadesOf returns the index in SHADES of each number's colour. A claim that the table leaves out is dimmed.
function shadesOf(pool, address, rows) {
  const [claimed, dimmed] = [SHADES.indexOf("claimed"), SHADES.indexOf("dimmed")];
  const shades = cellsOf(pool, address).map((use) => (use === claimed ? dimmed : use));
  for (const row of rows) if (!row.until) shades.fill(claimed, row.port, row.last + 1);
  return shades;
}

function preparePen(canvas, grid) {
  const height = Math.max(grid.rows.length * grid.cellHeight, 16);
  canvas.width = Math.round(grid.width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

function drawCells(pen, grid, colours, shades, roles) {
  const shadeOf = (number) => SHADES[shades[number]];
  const { cellWidth, cellHeight } = grid;
  const gap = cellWidth < 5 ? 0 : cellWidth < 15 ? 1 : 2;
  const left = (column) => Math.round(MAP_MARGIN + column * cellWidth);
  pen.textAlign = "center";
  grid.rows.forEach(({ slots }, line) => {
    const y = line * cellHeight;
    for (let start = 0, end = 1; start < slots.length; start = end++) {
      const [shade, role] = [shadeOf(slots[start]), roles[slots[start]]];
      // With no gap between them, cells that look alike are drawn as one.
      while (gap === 0 && end < slots.length && shadeOf(slots[end]) === shade && roles[slots[end]] === role) end++;
      if (shade === "outside") continue;
      const across = left(end) - left(start) - gap;
      pen.fillStyle = colours[shade];
      pen.fillRect(left(start), y, across, cellHeight - gap);
      if (role && (gap > 0 || shade === "available")) {
        pen.fillStyle = roleColour(role - 1);
        pen.fillRect(left(start), y + cellHeight - 2 * gap - 1, across + gap, gap + 1);
      }
      if (cellWidth >= 42) {
        pen.fillStyle = shade === "claimed" || shade === "excluded" ? colours.card : colours.ink;
        pen.fillText(slots[start], left(start) + across / 2, y + (cellHeight - gap) / 2);
      }
    }
  });
}

function drawRuler(pen, grid, colours) {
  const rowsPerLabel = [1, 2, 5, 10].find((rows) => rows * grid.cellHeight >= 18);
  const lowest = Math.max(grid.rows.length * grid.cellHeight, 16) - 6;
  pen.fillStyle = colours.soft;
  pen.textAlign = "right";
  for (let line = 0; line < grid.rows.length; line += rowsPerLabel) {
    pen.fillText(grid.rows[line].start, MAP_MARGIN - 8, Math.min(lowest, Math.max(6, (line + 0.5) * grid.cellHeight)));
  }
}

// drawRing marks a cell that could be too small to find.
function drawRing(pen, grid, colours, number) {
  const line = grid.rows.findLastIndex((row) => row.start <= number);
  const column = grid.rows[line]?.slots.indexOf(number) ?? -1;
  if (column < 0) return;
  const spread = Math.max(0, (12 - grid.cellHeight) / 2);
  pen.strokeStyle = colours.ink;
  pen.lineWidth = 2;
  pen.strokeRect(MAP_MARGIN + column * grid.cellWidth - spread, Math.max(1, line * grid.cellHeight - spread), grid.cellWidth + 2 * spread - 1, grid.cellHeight + 2 * spread - 1);
}

// ringed returns the ports that were asked about, or else those of a search that found few.
function ringed(pool, query, rows) {
  const asked = query.spans.filter((span) => span.port === span.last);
  const few = rows.length < pool.rows.length && rows.length <= MOST_RINGS && pool.grid.cellWidth < 10;
  return (asked.length === 0 && few ? rows : asked).map(({ port }) => port);
}

// drawMap needs a canvas that is in the document.
function drawMap(canvas, { pool, query, rows, shades }, mostHeight) {
  const grid = layOut(pool, canvas.clientWidth, mostHeight);
  const style = getComputedStyle(canvas);
  const colours = Object.fromEntries([...SHADES, "soft", "ink", "card"].map((name) => [name, style.getPropertyValue("--" + name)]));
  const pen = preparePen(canvas, grid);
  drawCells(pen, grid, colours, shades, rolesOf(pool));
  drawRuler(pen, grid, colours);
  for (const number of ringed(pool, query, rows)) drawRing(pen, grid, colours, number);

  const portAt = (event) => grid.rows[Math.floor(event.offsetY / grid.cellHeight)]?.slots[Math.floor((event.offsetX - MAP_MARGIN) / grid.cellWidth)];
  canvas.addEventListener("mousemove", (event) => showTip(event, pool, query.address, portAt(event)));
  canvas.addEventListener("mouseleave", () => (byId("tip").hidden = true));
  canvas.addEventListener("click", (event) => {
    if (!portAt(event)) return;
    change({ search: String(portAt(event)), as: "words", workspace: "", team: "", address: query.address });
    scrollTo(0, 0);
  });
}

function showTip(event, pool, address, number) {
  const tip = byId("tip");
  tip.hidden = !number;
  if (tip.hidden) return;
  const query = { spans: [{ port: number, last: number }], protocols: [], address };
  const rows = pool.rows.filter((row) => takes(row, query));
  const owners = rows.slice(0, MOST_OWNERS_IN_TIP).map((row) => {
    const more = row.addresses.length > 1 ? ` and ${count(row.addresses.length - 1)} more` : "";
    const on = row.addresses.length > 0 ? `on ${row.addresses[0]}${more}, ` : "";
    return `${row.until ? "planned for " : ""}${row.owner}, ${row.portName && `port ${row.portName}, `}${on}workspace ${row.workspace}`;
  });
  if (rows.length > owners.length) owners.push(`and ${count(rows.length - owners.length)} more`);
  const role = pool.roles[rolesOf(pool)[number] - 1];
  tip.textContent = [`${number}: ${report.verdicts[USES[cellsOf(pool, address)[number]]]}${role ? `, role ${role.name}` : ""}`, ...owners].join("\n");
  tip.style.left = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)) + "px";
  tip.style.top = Math.min(event.clientY + 16, innerHeight - tip.offsetHeight) + "px";
}

