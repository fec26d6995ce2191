// The frame around the pages: the top bar, links, keys and redrawing.

import { ApiError, lookUp } from "./api.js";
import * as compare from "./compare.js";
import { el } from "./dom.js";
import * as explore from "./explore.js";
import * as review from "./review.js";
import { PAGES, changed, currentPage, go, link, params } from "./router.js";
import * as train from "./train.js";
import { chooseLanguage, errorBox, t } from "./words.js";

const VIEWS = { explore, train, review, compare };
const page = document.getElementById("page");
/** Where each page was left, so that its tab leads back there. */
const lastViews = {};
let latestDraw = 0;

function topBar(language) {
  const tabs = PAGES.map((name) =>
    el(
      "a",
      {
        href: link(name, lastViews[name]),
        "data-key": `tab-${name}`,
        "aria-current": name === currentPage() ? "page" : null,
      },
      t(`page.${name}`),
    ),
  );
  const [other, label] = language === "ja" ? ["en", "English"] : ["ja", "日本語"];
  return [
    el(
      "a.brand",
      { href: link("explore") },
      el("img", { src: "/static/icon.svg", alt: "" }),
      el("span", "Badugi Solver"),
    ),
    el("nav.tabs", { "aria-label": t("pages") }, tabs),
    el("a.language", { href: changed({ lang: other }), lang: other, "data-key": "language" }, label),
  ];
}

async function content() {
  try {
    return await VIEWS[currentPage()].render(params(), await lookUp("setup"));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return el(".panel.failure", errorBox(error), el("a.button", { href: link(currentPage()) }, t("startOver")));
  }
}

async function draw() {
  const ticket = ++latestDraw;
  const language = chooseLanguage(params().lang);
  page.setAttribute("aria-busy", "true");
  const view = await content();
  if (ticket !== latestDraw) return;
  // Only keyboard users get their focus back: after a mouse click, Enter should be free for the page's own use.
  const focused = document.querySelector(":focus-visible")?.dataset.key;
  lastViews[currentPage()] = params();
  document.title = `${t(`page.${currentPage()}`)} · Badugi Solver`;
  document.getElementById("top").replaceChildren(...topBar(language));
  page.replaceChildren(el("h1.unseen", t(`page.${currentPage()}`)), view);
  page.setAttribute("aria-busy", "false");
  if (focused) document.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  page.querySelectorAll(".crumbs").forEach((crumbs) => (crumbs.scrollLeft = crumbs.scrollWidth));
  page.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]");
  if (!anchor || anchor.target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (anchor.pathname !== location.pathname) scrollTo(0, 0);
  go(anchor.href);
});

// A key presses whichever control lists it in `aria-keyshortcuts`.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input, select, textarea"))
    return;
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  if (key === " " || (key === "Enter" && event.target.closest("a, button:not(.card), summary"))) return;
  const control = page.querySelector(`[aria-keyshortcuts~="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  // While the next view loads, the controls on screen belong to a decision that has passed.
  if (page.getAttribute("aria-busy") === "false") control.click();
});

addEventListener("popstate", draw);
addEventListener("redraw", draw);
draw();
