// Numbers and states as the reader sees them. Every state has a sign as well as a colour.

const STATES = {
  suspicious: "▲ Suspicious",
  below_threshold: "▽ Below threshold",
  no_mass: "○ No mass found",
  unsupported: "✕ Unsupported",
  unreadable: "✕ Unreadable",
  waiting: "… Waiting",
};

export const state = (scan) => STATES[scan.decision ?? scan.status];

export function percent(share, digits = 1) {
  const least = 10 ** -digits;
  if (100 * share < least) return `<${least}%`;
  if (100 * share > 100 - least) return `>${100 - least}%`;
  return `${(100 * share).toFixed(digits)}%`;
}

export const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const title = (concept) => capital(concept.replaceAll("_", " "));
