// Keeps the view in the URL's fragment, so that a reload, Back and a link bring it back.

const FILTERS = ["pool", "workspace", "team", "address"];
// "as" chooses among the readings of the search. "sort" is a column, after "-" for descending.
const STATE_KEYS = ["search", "as", ...FILTERS, "sort"];

function stateInURL() {
  const saved = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(STATE_KEYS.map((key) => [key, saved.get(key)?.trim() ?? ""]));
}

const state = stateInURL();

// typingIn is the field whose keystrokes share the newest entry of the browser's history.
let typingIn = null;

// change shows another view. A field is given while it is being typed in.
function change(changes, field = null) {
  Object.assign(state, changes);
  render();
  // This comes last, since a browser may refuse it: in a sandboxed frame, or after many calls.
  const fragment = "#" + new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  if (field !== null && field === typingIn) history.replaceState(null, "", fragment);
  else history.pushState(null, "", fragment);
  typingIn = field;
}

