// Reads a typed address as topology.CanonicalAddress does. The page's tests compare the two.

const IPV4 = /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/;
const HOST_NAME = /^\w[\w-]*(\.\w[\w-]*)*\.?$/;

// canonicalIP returns "" for every address, and null for what is no IP address.
function canonicalIP(text) {
  if (IPV4.test(text)) return text === "0.0.0.0" ? "" : text;
  if (!/^[\da-f:.]+$/i.test(text)) return null;
  let short;
  try {
    short = new URL(`http://[${text}]`).hostname.slice(1, -1); // This only parses.
  } catch {
    return null;
  }
  const mapped = short.match(/^::ffff:([\da-f]+):([\da-f]+)$/);
  if (!mapped) return short === "::" ? "" : short;
  const halves = mapped.slice(1).map((half) => parseInt(half, 16));
  return canonicalIP(halves.flatMap((half) => [half >> 8, half & 255]).join("."));
}

// canonicalAddress is canonicalIP for host names too.
function canonicalAddress(text) {
  const isName = text.length <= 253 && HOST_NAME.test(text) && /[^\d.]/.test(text);
  return isName ? text.replace(/\.$/, "").toLowerCase() : canonicalIP(text);
}

