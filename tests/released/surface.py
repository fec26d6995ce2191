"""Collects what the package offers to programs: in Python, on the command line and in the study app.

A surface gives, for each subject, the facts that a caller may rely on and the things that a caller must supply. Most
facts are found by use. A type that is not exported goes by the way to it, as in ``Advice.actions[]``, so that it may be
renamed.
"""

import csv
import dataclasses
import inspect
import json
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

import click
import numpy as np
from click.testing import CliRunner
from starlette.testclient import TestClient

import badugi
from badugi.cli import main
from badugi.web.app import create_app

from .answers import DATA

WHOLE, SPOT = str(DATA / "whole.badugi"), str(DATA / "spot.badugi")
PAGES = ("/", "/explore", "/train", "/review", "/compare")
#: The classes that users construct. The others are only handed out, and may gain fields.
_CONSTRUCTED = ("Abstraction", "Rules")
#: As keys these are data: which of them appear depends on the decision.
_ACTIONS = {"fold", "check", "call", "bet", "raise", *(f"draw{count}" for count in range(5))}
_RIVER = {"oop": "badugi, 7 tri+", "ip": "badugi, 6 tri+", "pot": "6bb", "start": "bet4"}
_WAIT_SECONDS = 120


class Surface:
    def __init__(self):
        self.offers, self.requires = defaultdict(set), defaultdict(set)

    def add_keys(self, subject, data):
        self.offers[subject].update(_keys(data))

    def to_dict(self):
        return {
            subject: {"offers": sorted(self.offers[subject]), "requires": sorted(self.requires[subject])}
            for subject in sorted({*self.offers, *self.requires})
        }


def losses(released, today):
    """Whatever would break a program that was written for the `released` surface."""
    found = []
    for subject, was in released.items():
        if subject not in today:
            found.append(f"{subject} is gone")
            continue
        now = today[subject]
        found += [f"{subject} lost {fact}" for fact in was["offers"] if fact not in now["offers"]]
        found += [f"{subject} now requires {name}" for name in now["requires"] if name not in was["requires"]]
    return found


def _keys(data, path=""):
    if isinstance(data, Mapping):
        for key, item in data.items():
            inner = f"{path}.{'ACTION' if key in _ACTIONS else key}"
            yield f"key {inner}"
            yield from _keys(item, inner)
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _keys(item, f"{path}[]")


def _history(number, players, actions):
    """A PHH hand at cap 2, in which the hero has the best hand."""
    deals = [f"d dh p{at} {'As2h3d4c' if name == 'Hero' else '????????'}" for at, name in enumerate(players, 1)]
    fields = {
        "variant": "FB",
        "antes": [0] * len(players),
        "blinds_or_straddles": [1, 2, 0][: len(players)],
        "small_bet": 2,
        "big_bet": 4,
        "starting_stacks": [500] * len(players),
        "actions": deals + actions.split(", "),
        "players": players,
        "_cap": 2,
    }
    return (f"[{number}]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in fields.items())).encode()


_HEADS_UP = _history(
    1, ["Hero", "Villain"], "p2 cbr 4, p1 cc, p1 sd As2h3d4c, p2 sd, d dh p1 KdKhQsJc, p1 cc, p2 cbr 2, p1 f"
)
_NEEDS_SOLVE = _history(2, ["Small", "Hero", "Villain"], "p3 cbr 4, p1 f, p2 cc, p2 sd, p3 sd, p2 cc, p3 cbr 2, p2 f")
_MULTIWAY = _history(3, ["Hero", "B", "C"], "p3 cc, p1 cc, p2 cc, p1 sd, p2 sd, p3 sd, p1 cbr 2, p2 f, p3 f")
#: Graded hands, a skipped one and a warning, so that no list in a review is empty.
_FILES = {"hands.phhs": _HEADS_UP + _NEEDS_SOLVE + _MULTIWAY, "notes.txt": b"not a hand history"}


def _tiny():
    return {"abstraction": badugi.Abstraction.uniform(2, 0), "iterations": 1, "threads": 1}


def python_surface(folder):
    surface = Surface()
    add_names(surface)
    _add_passed_keywords(surface, badugi.spot, "spot()", {**_RIVER, **_tiny(), "cap": 1, "progress": False})
    _add_passed_keywords(surface, badugi.plan, "plan()", {**_tiny(), "cap": 1})
    add_objects(surface, _results(folder))
    return surface.to_dict()


def add_names(surface):
    for name in badugi.__all__:
        exported = getattr(badugi, name)
        surface.offers["badugi"].add(name)
        if not inspect.isclass(exported) or name in _CONSTRUCTED:
            _add_signature(surface, f"{name}()", exported)
        if inspect.isclass(exported):
            bases = [base for base in exported.__mro__[1:-1] if base.__module__ == "builtins" or _public_name(base)]
            surface.offers[name].update(f"base {base.__name__}" for base in bases)
            surface.requires[name].update(getattr(exported, "__abstractmethods__", ()))
            surface.offers[name].update(f"attribute {member}" for member in _members(exported))
    _add_signature(surface, "Bot.act()", badugi.Bot.act)


def _add_signature(surface, subject, function):
    offers = surface.offers[subject]
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if parameter.kind is parameter.VAR_POSITIONAL:
            offers.add(f"any number of arguments from position {position}")
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            offers.add(f"{name} at position {position}")
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            offers.add(f"keyword {name}")
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if parameter.default is parameter.empty and not is_variadic:
            surface.requires[subject].add(name)


def _add_passed_keywords(surface, function, subject, arguments):
    """A signature does not show which of `solve`'s keywords go through ``**options``, so each is tried."""
    function(**arguments)
    for name, parameter in inspect.signature(badugi.solve).parameters.items():
        with suppress(TypeError):
            function(**{name: parameter.default, **arguments})
            surface.offers[subject].add(f"keyword {name}")


def _public_name(kind):
    return next((name for name in badugi.__all__ if getattr(badugi, name) is kind), None)


def _members(kind):
    """The public names of a class, without those that it has from Python's own types."""
    names = {name for base in kind.__mro__ if base.__module__ != "builtins" for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        names.update(field.name for field in dataclasses.fields(kind))
    return {name for name in names if not name.startswith("_")}


def add_objects(surface, objects):
    """The attributes, methods and `to_dict` keys of `objects`, and of everything that they lead to."""
    seen = {}  # holds each object, so that its id is not used again

    def visit(value, way):
        kind = type(value)
        if isinstance(value, Mapping | list | tuple):
            for item in value.values() if isinstance(value, Mapping) else value:
                visit(item, f"{way}[]")
            return
        if kind.__module__ == "builtins" or isinstance(value, np.ndarray | np.generic):
            return
        subject = _public_name(kind) or way
        if (subject, id(value)) in seen:
            return
        seen[subject, id(value)] = value
        for name in _members(kind) | {name for name in getattr(value, "__dict__", ()) if not name.startswith("_")}:
            member = getattr(value, name)
            surface.offers[subject].add(f"attribute {name}")
            if not inspect.isroutine(member):
                visit(member, f"{subject}.{name}")
                continue
            _add_signature(surface, f"{subject}.{name}()", member)
            if name == "to_dict":
                surface.add_keys(f"{subject}.to_dict()", member())

    visit(objects, "")


def _results(folder):
    """An object of every exported class, with its optional parts filled."""
    whole, locked, told = badugi.load(WHOLE), badugi.load(SPOT), {}

    def keep(handed):
        told.setdefault(type(handed), handed)

    class Caller(badugi.Bot):
        def act(self, turn):
            keep(turn)
            return "call" if "call" in turn.actions else turn.actions[0]

    def passive(situation):
        keep(situation)
        return situation.actions[0]

    river = badugi.spot(**_RIVER, **_tiny(), cap=2, progress=False, callback=keep)
    locked_river = badugi.spot(**_RIVER, **_tiny(), cap=2, progress=False, locks="oop never bets")
    two_hands = badugi.spot("K32A, 32A", "T42A, 42A", pot="6bb", start="bet4", cap=1, progress=False, **_tiny())
    badugi.from_function(passive, like=river, whole_history=True).table()
    badugi.compare(Caller(), river, hands=100, threads=1)
    match = {"hands": 200, "decisions": 5, "threads": 1}
    return [
        whole,
        whole.query("As2h3dKd", "rc/11/kk", discarded="Qs"),
        badugi.Abstraction.lossless(),
        badugi.best_response(river, threads=1),
        badugi.chart(whole, "open"),
        badugi.chart(locked, "last-round", min_frequency=0.01),
        badugi.compare(locked, "always-call", **match),
        badugi.cross_table([river, "always-call", "always-raise"], **match),
        badugi.equity("As2h3dKd", "8c6d5hAc"),
        badugi.exploitability(locked, leaks=True, real_deck=True, hands=200, threads=1),
        badugi.export_efg(two_hands),
        badugi.lock_report(locked_river, river, threads=1),
        badugi.plan(cap=1, **_tiny()),
        badugi.range_report(whole, "rc/44"),
        badugi.rank_hands("As2h3dKd", "865A"),
        badugi.review(_FILES, strategies=whole, cache=folder / "cache", callback=keep, **_tiny()),
        *told.values(),
    ]


def command_surface(folder):
    surface = Surface()
    add_commands(surface)
    for name, content in _FILES.items():
        (folder / name).write_bytes(content)
    histories = [folder / name for name in _FILES]
    tiny = ["--buckets", 2, "--max-draws", 0, "--iterations", 1, "--threads", 1, "-o", folder / "out.badugi", "--force"]
    river = ["spot", "--oop", _RIVER["oop"], "--ip", _RIVER["ip"], "--pot", "6bb", "--from", "bet4", *tiny]
    match = ["--hands", 200, "--decisions", 5, "--threads", 1]
    runs = {
        "query": ["query", "As2h3dKd", "rc/11/kk", "--discarded", "Qs", "-s", WHOLE],
        "range": ["range", "rc/11", "-s", WHOLE],
        "range --chart": ["range", "--chart", "last-round", "--min-frequency", 0.01, "-s", SPOT],
        "hand": ["hand", "As2h3dKd", "865A"],
        "equity": ["equity", "As2h3dKd", "8c6d5hAc"],
        "solve": ["solve", "--cap", 1, *tiny],
        "solve --plan": ["solve", "--cap", 1, *tiny, "--plan"],
        "spot": [*river, "--lock", "oop never bets"],
        "spot --plan": [*river, "--plan"],
        "exploitability": ["exploitability", "-s", SPOT, "--leaks", "--real-deck", "--hands", 200, "--threads", 1],
        "compare A B": ["compare", SPOT, "always-call", *match],
        "compare A B C": ["compare", SPOT, "always-call", "always-raise", *match, "--no-aivat"],
        # With no solve the second hand is skipped, so a spot's ranges are left to `Review.to_dict`.
        "review": ["review", *histories, "-s", WHOLE, "--max-solves", 0],
    }
    for name, arguments in runs.items():
        surface.add_keys(f"badugi {name} --json", json.loads(_run(*arguments, "--json")))
    export = ["export", "rc/11", "-s", WHOLE, "--format"]
    surface.add_keys("badugi export --format json", json.loads(_run(*export, "json")))
    columns = next(csv.reader(_run(*export, "csv").splitlines()))
    surface.offers["badugi export --format csv"].update(f"column {name}" for name in columns)
    return surface.to_dict()


def _run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def add_commands(surface):
    root = click.Context(main, **main.context_settings)
    commands = {f"badugi {name}": main.get_command(root, name) for name in main.list_commands(root)}
    for subject, command in {"badugi": main, **commands}.items():
        offers, parameters = surface.offers[subject], command.get_params(click.Context(command, root))
        arguments = [each for each in parameters if isinstance(each, click.Argument)]
        for parameter in parameters:
            if parameter in arguments:
                names = [f"argument {arguments.index(parameter) + 1}"]
                offers.update(names)
            else:
                names = [*parameter.opts, *parameter.secondary_opts]
                offers.update(name if parameter.is_flag else f"{name} VALUE" for name in names)
            if parameter.multiple or parameter.nargs == -1:
                offers.update(f"{name} repeated" for name in names)
            if parameter.required:
                surface.requires[subject].add(names[0])


class _Browser:
    """Calls the study app, and notes each route's keys and parameters."""

    def __init__(self, surface, client):
        self.surface, self.client = surface, client

    def call(self, route, key=None, content=None, **parameters):
        response = self._send(route, key, content, parameters)
        assert response.is_success, f"{route}: {response.status_code} {response.text}"
        return response.json()

    def note(self, route, key=None, **parameters):
        view = self.call(route, key, **parameters)
        self.surface.add_keys(route, view)
        return view

    def note_parameters(self, route, key=None, content=None, *, names=None, **parameters):
        """The app ignores a parameter that it does not know, so one counts only if nonsense in it is refused."""
        for name in names or parameters:
            response = self._send(route, key, content, {**parameters, name: "nonsense"})
            if response.is_client_error:
                self.surface.offers[route].add(f"parameter {name}")
                self.surface.add_keys("a refusal", response.json())

    def wait(self, key, is_ready=lambda view: view["status"] != "running"):
        deadline = time.monotonic() + _WAIT_SECONDS
        while not is_ready(view := self.call("GET /api/reviews/{id}", key)):
            assert time.monotonic() < deadline, view
            time.sleep(0.02)
        return view

    def _send(self, route, key, content, parameters):
        method, path = route.split()
        return self.client.request(method, path.format(id=key), params=parameters, content=content)


def web_surface(folder):
    surface, strategies = Surface(), [badugi.load(WHOLE), badugi.load(SPOT)]

    def client(**options):
        app = create_app(strategies, review_options={**_tiny(), "cache": folder / "cache", **options})
        return TestClient(app, base_url="http://127.0.0.1")

    with client(iterations=1_000_000) as endless:
        _add_running_review(_Browser(surface, endless))
    with client() as quick:
        for page in PAGES:
            response = quick.get(page)
            if response.is_success and response.headers["content-type"].startswith("text/html"):
                surface.offers[f"GET {page}"].add("a page")
        browser = _Browser(surface, quick)
        _add_lookups(browser)
        _add_sessions(browser)
        _add_reviews(browser)
    return surface.to_dict()


def _add_lookups(browser):
    browser.note("GET /api/setup")
    lookups = {
        "GET /api/node": {"s": "whole", "h": "rc/44/kk"},
        "GET /api/advice": {"s": "whole", "h": "rc/44/kk", "hand": "As2h3dKd"},
        "GET /api/compare": {"a": "whole", "b": "rule-based", "h": "rc/11"},
    }
    for route, parameters in lookups.items():
        browser.note(route, **parameters)
        browser.note_parameters(route, **parameters)


def _add_sessions(browser):
    start, act, deal = "POST /api/sessions", "POST /api/sessions/{id}/act", "POST /api/sessions/{id}/deal"
    options = {"s": "whole", "seat": "oop", "drill": "hands", "seed": 1}
    browser.note_parameters(start, **options)
    view = browser.call(start, **options)
    key, views = view["id"], [view]
    # Calling down and throwing four cards soon brings mistakes with notes, whatever is dealt.
    while not _is_filled(view):
        assert len(views) < 200, "no hand with a draw and a mistake came up"
        table = view["table"]
        if table["is_over"]:
            view = browser.call(deal, key)
        elif table["is_draw"]:
            throw = {"action": "draw4", "discard": " ".join(table["cards"])}
            browser.note_parameters(act, key, **throw)
            view = browser.call(act, key, **throw)
        else:
            view = browser.call(act, key, action="call" if "call" in table["legal_actions"] else "check")
        views.append(view)
    for each in views[1:]:
        browser.surface.add_keys(act, each)
    browser.note("GET /api/sessions/{id}", key)
    # What lies deeper in a new hand depends on the cards.
    for route, fresh in ((start, views[0]), (deal, browser.call(deal, key))):
        browser.surface.add_keys(route, dict.fromkeys(fresh))


def _is_filled(session):
    """Whether a session has an entry in every list."""
    table = session["table"]
    has_notes = all(any(grade["notes"] for grade in grades) for grades in (session["mistakes"], table["grades"]))
    return table["is_over"] and table["discarded"] and has_notes


def _add_reviews(browser):
    start, review, body = "POST /api/reviews", "GET /api/reviews/{id}", b"".join(_FILES.values())
    upload = {"name": list(_FILES), "size": [len(content) for content in _FILES.values()]}
    browser.note_parameters(start, content=body, names=["size"], **upload)
    done = browser.wait(browser.call(start, content=body, **upload)["id"])
    browser.note(review, done["id"])
    browser.note_parameters(review, done["id"], page=1)
    if done["files"] == upload["name"]:
        browser.surface.offers[start].add("parameter name")
    other = browser.wait(browser.call(start, content=body, hero="Nobody", **upload)["id"])
    if other["counts"]["graded"] < done["counts"]["graded"]:
        browser.surface.offers[start].add("parameter hero")
    browser.client.post("/api/reviews", content=_FILES["notes.txt"])
    failed = browser.note("GET /api/reviews")["reviews"][0]
    browser.surface.add_keys(review, browser.wait(failed["id"]))
    browser.note("POST /api/reviews/{id}/stop", done["id"])


def _add_running_review(browser):
    started = browser.call("POST /api/reviews", content=_NEEDS_SOLVE)
    browser.surface.add_keys("POST /api/reviews", dict.fromkeys(started))
    browser.surface.add_keys("GET /api/reviews/{id}", browser.wait(started["id"], lambda view: view["progress"]))
    browser.call("POST /api/reviews/{id}/stop", started["id"])


COLLECTORS = {"python": python_surface, "commands": command_surface, "web": web_surface}
