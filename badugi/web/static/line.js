// The line of play: a breadcrumb of what happened, the situation now, and the actions that lead on.

import { el, textForm } from "./dom.js";
import { changed, go } from "./router.js";
import { actionName, bb, percent, seatName, situation, t } from "./words.js";

const KEYS = { fold: "F", check: "K C X", call: "C", bet: "B R", raise: "R B", draw0: "0 P" };

export function keysOf(action) {
  return KEYS[action] ?? action.at(-1);
}

/** Every action so far, by stage. With `linked`, each leads back to the decision at which it was taken. */
export function breadcrumb(state, linked = true) {
  const stages = new Map();
  const add = (stage, crumb) => stages.set(stage, [...(stages.get(stage) ?? []), crumb]);
  const seat = (index) => el("small", { title: seatName(state, index) }, state.seats[index].toUpperCase());
  state.steps.forEach((step, index) => {
    const back = {
      href: changed({ h: step.history }),
      "aria-keyshortcuts": index === state.steps.length - 1 ? "Backspace" : null,
    };
    const words = [el(`span.edge.paint.${step.action}`), seat(step.seat), actionName(step.action)];
    add(step.stage, linked ? el("a.crumb", back, words) : el("span.crumb", words));
  });
  if (!state.is_over)
    add(state.stage, el("span.crumb.now", { "aria-current": "step" }, seat(state.player), t("toAct")));
  const groups = [...stages].map(([stage, crumbs]) =>
    el("li", el("span.stage", t(`stage.${stage}`)), el("div", crumbs)),
  );
  return el("ol.crumbs", { "aria-label": t("line") }, groups);
}

export function lineBar(state, ...choosers) {
  const typed = textForm("history", t("line.type"), state.history, "rc/21/kb", t("go"), (h) => go(changed({ h })));
  return el(
    "section.panel.line",
    breadcrumb(state),
    el(".choosers", choosers, el(".field", el("span", t("line")), typed)),
  );
}

export function stat(label, figure) {
  return el(".stat", el("span", label), el("strong", figure));
}

export function headline(state, ...stats) {
  const title = state.is_over ? t("over") : t("seatToAct", { seat: seatName(state, state.player) });
  return el(
    ".headline",
    el("div", el("h2", title), el("p.situation", situation(state))),
    el(
      ".stats",
      stat(t("pot"), bb(state.pot_bb)),
      state.to_call_bb > 0 && !state.is_over && stat(t("toCall"), bb(state.to_call_bb)),
      stats,
    ),
  );
}

/** A tile for each action, with its frequency in each of `mixes`. `prepare` may fetch what a tile leads to. */
export function actionTiles(state, mixes, prepare) {
  const tiles = state.actions.map((action, index) =>
    el(
      `a.tile.paint.${action}${mixes.some((mix) => mix[index] >= 0.0005) ? "" : ".unplayed"}`,
      {
        href: changed({ h: state.next[index] }),
        "data-action": action,
        "data-key": `action-${index}`,
        "aria-keyshortcuts": keysOf(action),
        onpointerenter: () => prepare(state.next[index]).catch(() => {}),
      },
      el("span.name", actionName(action), el("kbd", keysOf(action)[0])),
      el(
        "span.figures",
        mixes.map((mix, side) => el("strong", mixes.length > 1 && el("small", "AB"[side]), percent(mix[index]))),
      ),
    ),
  );
  return el(".tiles", tiles);
}

export function handOver(state) {
  return el("section.panel.ended", headline(state), el("a.button", { href: changed({ h: null }) }, t("startOver")));
}
