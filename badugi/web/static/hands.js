// The 1,092 hand values, arranged by size, top card and next card, and sums over them.

export const RANKS = "A23456789TJQK";

function rankSets(size, below) {
  if (size === 0) return [""];
  return [...RANKS.slice(0, below)].flatMap((top, rank) => rankSets(size - 1, rank).map((rest) => top + rest));
}

/** Each value's name, best first, as in the server's tables. */
export const VALUES = [4, 3, 2, 1].flatMap((size) => rankSets(size, RANKS.length));

/** The values of one size that start with `ranks`. Its `id`, such as `86**` or `7*x`, goes in addresses. */
function gather(depth) {
  const groups = new Map();
  VALUES.forEach((name, value) => {
    const ranks = name.slice(0, depth);
    const id = ranks.padEnd(name.length, "*").padEnd(4, "x");
    if (!groups.has(id)) groups.set(id, { id, ranks, size: name.length, values: [] });
    groups.get(id).values.push(value);
  });
  return [...groups.values()];
}

export const SIZES = gather(0);
export const ROWS = gather(1);
export const CELLS = gather(2);
export const SINGLES = gather(4);
export const EVERYTHING = { values: VALUES.map((_, value) => value) };

export function findGroup(id) {
  return CELLS.find((group) => group.id === id) ?? ROWS.find((group) => group.id === id);
}

export function shareOf(range, group) {
  return group.values.reduce((sum, value) => sum + range[value], 0);
}

/** The mean of `figures` over a group's hands in `range`; over all of them alike if the range has none. */
export function meanOf(figures, range, group) {
  const share = shareOf(range, group);
  const weight = (value) => (share ? range[value] / share : 1 / group.values.length);
  return group.values.reduce((sum, value) => sum + figures[value] * weight(value), 0);
}

export function mixOf(node, group) {
  return node.probabilities.map((chances) => meanOf(chances, node.range, group));
}

/** A group's share of the acting player's range, its action mix, its value under that mix, and its equity. */
export function summarise(node, group) {
  const mean = (figures) => meanOf(figures, node.range, group);
  return {
    share: shareOf(node.range, group),
    mix: mixOf(node, group),
    value: mean(node.value_bb),
    equity: mean(node.equity),
  };
}
