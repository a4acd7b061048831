"use strict";
// Builds elements and small texts. What the ledger says reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const plural = (number, one, many) => `${count(number)} ${number === 1 ? one : many}`;
const quote = (text) => `"${text}"`;
const rangeText = ({ port, last }) => (last > port ? `${port}-${last}` : String(port));

// element takes a tag with an optional class, as in "p.note", and leaves out children that are empty.
function element(selector, ...children) {
  const [tag, className] = selector.split(".");
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(action, ...children) {
  const made = element("button", ...children);
  made.addEventListener("click", action);
  return made;
}

// fill replaces an element's children with a list of any length.
function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

// folded lists the first items, and opens to show the rest.
function folded(items, most) {
  if (items.length <= most + 1) return items.join(", ");
  const more = element("span.more", ` and ${count(items.length - most)} more`);
  return element("details", element("summary", items.slice(0, most).join(", "), more), items.slice(most).join(", "));
}

const minuteTexts = new Map();

// timeText writes Unix seconds in UTC. Most rows share their minute with another.
function timeText(seconds) {
  if (!seconds) return "(unknown)";
  const minute = Math.floor(seconds / 60);
  if (!minuteTexts.has(minute)) minuteTexts.set(minute, new Date(minute * 60000).toISOString().slice(0, 16).replace("T", " "));
  return minuteTexts.get(minute);
}

