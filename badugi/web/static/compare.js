// Compare: two strategies at the same decision, with the hands that they play differently marked.

import { ApiError, lookUp, orError } from "./api.js";
import { announce, el, panel, select, table } from "./dom.js";
import { footnote, revealed, strategyOptions } from "./explore.js";
import { mixBar, rangeGrid } from "./grid.js";
import { CELLS, EVERYTHING, SINGLES, findGroup, meanOf, mixOf, shareOf } from "./hands.js";
import { actionTiles, handOver, headline, lineBar, stat } from "./line.js";
import { changed, go, link } from "./router.js";
import { errorBox, groupName, mixWords, percent, situation, strategyName, t } from "./words.js";

/** A cell is marked when the two take different actions with at least this share of its hands. */
const MARKED = 0.2;
const LISTED = 10;

/** Only hands that both strategies bring here can be played differently; they weigh the mean of their two shares. */
function differences({ a, b, difference }) {
  const common = a.range.map((share, value) => (share > 0 && b.range[value] > 0 ? (share + b.range[value]) / 2 : 0));
  return (group) => {
    const share = shareOf(common, group);
    return { share, gap: share ? meanOf(difference, common, group) : 0 };
  };
}

function side(letter, node, differ, chosen) {
  const { actions, history } = node.state;
  const look = (group) => {
    const [mix, { gap }] = [mixOf(node, group), differ(group)];
    const words = `${mixWords(actions, mix)} · ${t("compare.gap")} ${percent(gap, 0)}`;
    return { actions, mix, words, mark: gap >= MARKED };
  };
  return panel(
    "side",
    [el("span.badge", letter), strategyName(node.strategy)],
    el("a.quiet", { href: link("explore", { s: node.strategy.key, h: history }) }, t("openInExplorer")),
    rangeGrid({ key: letter, range: node.range, look, chosen, hint: t("compare.hint", { share: percent(MARKED, 0) }) }),
    node.is_assumed && el("ul.notes", el("li", t("compare.assumed"))),
  );
}

function differenceTable({ a, b }, differ, chosen) {
  const weight = (group) => differ(group).share * differ(group).gap;
  const groups = chosen
    ? chosen.values.map((value) => SINGLES[value])
    : CELLS.filter((cell) => weight(cell) > 0)
        .sort((x, y) => weight(y) - weight(x))
        .slice(0, LISTED);
  const rows = groups.map((group) => {
    const { share, gap } = differ(group);
    const plays = [a, b].map((node) => {
      const [mix, own] = [mixOf(node, group), shareOf(node.range, group)];
      const { actions } = node.state;
      return el(
        "td.wide",
        own ? [mixBar(actions, mix), el("small", mixWords(actions, mix))] : el("small", t("notInRange")),
      );
    });
    const name = chosen ? groupName(group) : el("a", { href: changed({ open: group.id }) }, groupName(group));
    const mark = el(gap >= MARKED ? "td.differs" : "td", share ? percent(gap, 0) : "–");
    return el("tr", el("th", { scope: "row" }, name), plays, el("td", share ? percent(share, 2) : "–"), mark);
  });
  return panel(
    "details",
    chosen ? groupName(chosen) : t("compare.largest"),
    chosen && el("a.quiet", { href: changed({ open: null }), "aria-keyshortcuts": "Escape" }, t("close")),
    rows.length
      ? table("values.pairs", [t("hand"), "A", "B", t("share"), t("compare.gap")], rows)
      : el("p.hint", t("compare.same")),
  );
}

export async function render(given, setup) {
  const [a, b] = [given.a ?? setup.strategies[0].key, given.b ?? setup.rival];
  const pair = await orError(lookUp("compare", { a, b, h: given.h }));
  const options = strategyOptions(setup.strategies, ...(pair.a ? [pair.a.strategy, pair.b.strategy] : []));
  const choosers = Object.entries({ a, b }).map(([name, key]) =>
    select(name, `${t("strategy")} ${name.toUpperCase()}`, options, key, (other) => go(changed({ [name]: other }))),
  );
  if (pair instanceof ApiError) {
    const restart = el("a.button", { href: link("compare", given.h ? { a, b } : {}) }, t("startOver"));
    return el(".panel.failure", el(".choosers", choosers), errorBox(pair), restart);
  }
  const { state } = pair.a;
  announce(situation(state));
  if (state.is_over) return el(".stack", lineBar(state, choosers), handOver(state));

  const [differ, chosen] = [differences(pair), findGroup(given.open)];
  const mixes = [pair.a, pair.b].map((node) => mixOf(node, EVERYTHING));
  return el(
    ".stack",
    lineBar(state, choosers),
    el(
      "section.panel.acting",
      headline(state, stat(t("compare.gap"), percent(differ(EVERYTHING).gap))),
      pair.rule_differences.length > 0 &&
        el("ul.notes", el("li", t("compare.rules", { rules: pair.rule_differences.join(", ") }))),
      actionTiles(state, mixes, (h) => lookUp("compare", { a, b, h })),
    ),
    el(".sides", side("A", pair.a, differ, chosen), side("B", pair.b, differ, chosen)),
    revealed(differenceTable(pair, differ, chosen), chosen),
    footnote(pair.a.strategy, pair.b.strategy),
  );
}
