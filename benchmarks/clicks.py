"""How long a click in the explorer takes, in Chromium: ``python -m benchmarks.clicks``.

A fresh server is walked along random lines, each action taken as often as the strategy takes it. A click is timed in
the page until the frame after its answer is drawn. The pointer never rests on a tile, so nothing is fetched ahead.
"""

import random
import re
import shutil
import subprocess
import sys

import click
import numpy as np
from playwright.sync_api import Page, sync_playwright

from badugi.cli.common import SHIPPED, load_strategy, print_json
from badugi.strategy import core_of

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_TIMED_CLICK = """selector => new Promise(done => {
    const start = performance.now();
    const finish = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    const drawn = new MutationObserver(() => (drawn.disconnect(), finish()));
    drawn.observe(document.getElementById("page"), { childList: true });
    document.querySelector(selector).click();
})"""


def _walk(page: Page, address: str, name: str, n_clicks: int) -> list[float]:
    strategy, rng, times = load_strategy(name), random.Random(0), list[float]()
    while len(times) < n_clicks:
        # Loading the page again empties its store of answers.
        page.goto(address)
        page.locator(".tile").first.wait_for()
        state = core_of(strategy).start
        while True:
            shares = strategy.table(state.history).frequencies
            state = state.play(*rng.choices(list(shares), list(shares.values())))
            if state.is_over:
                break
            times.append(page.evaluate(_TIMED_CLICK, f".tile[data-action={state.actions[-1]}]"))
    return times


@click.command(help=__doc__)
@click.option("-s", "--strategy", "name", metavar="FILE", default=SHIPPED)
@click.option("--clicks", type=click.IntRange(1), default=200)
def main(name: str, clicks: int) -> None:
    if (chromium := shutil.which("chromium")) is None:
        raise click.ClickException("there is no chromium on PATH")
    command = [sys.executable, "-m", "badugi", "serve", "-s", name, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            if not server.stdout or not (address := re.search(r"http://\S+", server.stdout.readline())):
                raise click.ClickException("the study app did not start")
            browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
            times = _walk(browser.new_page(viewport={"width": 1440, "height": 900}), address[0], name, clicks)
        finally:
            server.terminate()
    median, slow, slowest = np.percentile(times, [50, 95, 100]).round()
    print_json({"clicks": len(times), "median_ms": median, "p95_ms": slow, "max_ms": slowest})


if __name__ == "__main__":
    main()
