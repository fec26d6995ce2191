// A whole range at a glance: a staircase for each size of hand, with a row per top card and a column per next card.

import { arrowKeys, el } from "./dom.js";
import { CELLS, ROWS, SIZES, shareOf } from "./hands.js";
import { backdrop, heatColour, isLight } from "./painting.js";
import { changed } from "./router.js";
import { actionName, groupName, mixWords, percent, t } from "./words.js";

const LEAST_FILL = 0.06;

/** An action mix as stripes, always from the most passive action on the left. */
export function mixBar(actions, mix) {
  const words = mixWords(actions, mix);
  const stripes = actions.map(
    (action, index) => mix[index] >= 0.002 && el(`span.paint.${action}`, { style: { "flex-grow": mix[index] * 100 } }),
  );
  return el("span.mix", { role: "img", "aria-label": words, title: words }, stripes);
}

export function actionTag(action) {
  return el("span.action-tag", el(`span.swatch.paint.${action}`), actionName(action));
}

export function heatLegend(low, high) {
  const background = `linear-gradient(90deg, ${[0, 0.25, 0.5, 0.75, 1].map(heatColour)})`;
  return el("span.scale", low, el("span", { style: { background } }), high);
}

function caption(whole, share, { actions, mix, level, words }) {
  const summary = mix ? mixBar(actions, mix) : level !== undefined && el("span.quiet", words);
  return el(".caption", el("h3", t(`size.${whole.size}`)), el("strong", percent(share)), share > 0 && summary);
}

/**
 * `look(group)` gives a group's `words` and its paint: `{actions, mix}`, or a `level` from 0 to 1 with a `figure` to
 * print, or neither for the weight alone. It may add a `mark`. With `linked`, cells have labels and open on a click.
 * `chosen` is the open group, and `held` the value of the user's hand.
 */
export function rangeGrid({ key, range, look, sized = true, linked = true, chosen, held, hint = "" }) {
  const heaviest = Math.max(...CELLS.map((cell) => shareOf(range, cell)));
  const readout = el("p.readout", hint);
  const closed = changed({ open: null });
  const prefix = `${closed}${closed.includes("?") ? "&" : "?"}open=`;

  function control(classes, group, share, words, [row, column], ...label) {
    const about = share ? [t("ofRange", { share: percent(share, 2) }), words] : [t("notInRange")];
    const node = el(`${linked ? "a" : "span"}.${classes.filter(Boolean).join(".")}`, label);
    node.setAttribute("aria-label", [groupName(group), ...about].filter(Boolean).join(" · "));
    if (!linked) return Object.assign(node, { role: "img" });
    Object.assign(node.dataset, { group: group.id, key: `${key}-${group.id}`, row, column });
    node.href = group === chosen ? closed : prefix + group.id;
    if (group === chosen) node.setAttribute("aria-current", true);
    return node;
  }

  function cell(group, place) {
    const share = shareOf(range, group);
    const { words, figure, mark, ...paint } = share ? look(group) : {};
    // The square root keeps the rare strong hands visible beside the common weak ones.
    const fill = share && (sized ? Math.max(Math.sqrt(share / heaviest), LEAST_FILL) : Infinity);
    const kinds = [
      "cell",
      !share && "absent",
      mark && "marked",
      group.values.includes(held) && "held",
      isLight(paint.level) && "light",
    ];
    const label = linked && [group.ranks, figure && el("small", figure)];
    return { node: control(kinds, group, share, words, place, label), fill, ...paint };
  }

  function staircase(whole) {
    const { size } = whole;
    const [cells, items] = [[], []];
    ROWS.filter((row) => row.size === size).forEach((row, index) => {
      const groups = CELLS.filter((group) => group.size === size && group.ranks[0] === row.ranks);
      const painted = groups.map((group, column) => cell(group, size > 1 ? [index, column + 1] : [0, index]));
      if (size > 1) items.push(control(["row-name"], row, shareOf(range, row), look(row).words, [index, 0], row.ranks));
      cells.push(...painted);
      items.push(...painted.map(({ node }) => node));
    });
    const share = shareOf(range, whole);
    const stairs = el(
      `.stairs.size-${size}${share ? "" : ".empty"}`,
      { role: "group", "aria-label": t(`size.${size}`) },
      caption(whole, share, look(whole)),
      el(".steps", backdrop(cells), items),
    );
    return linked
      ? arrowKeys(
          stairs,
          items,
          items.find((item) => item.dataset.group === chosen?.id),
        )
      : stairs;
  }

  const show = ({ target }) =>
    (readout.textContent = target.closest(".cell, .row-name")?.ariaLabel ?? readout.textContent);
  const listeners = { onpointerover: show, onfocusin: show, onpointerleave: () => (readout.textContent = hint) };
  return el(".range", el(".staircases", listeners, SIZES.map(staircase)), readout);
}
