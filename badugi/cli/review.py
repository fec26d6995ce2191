"""``badugi review``: grade the decisions in hand histories and stories."""

import glob
import os
import textwrap
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import click

from badugi.cli.common import SHIPPED, json_option, note, print_json, say, style
from badugi.cli.input_warnings import shown_warnings
from badugi_game.notation.typed_text import count_of
from badugi_game.paths import user_path

if TYPE_CHECKING:
    from badugi.coaching.grading import Grade, Score
    from badugi.coaching.review_results import Review, ReviewedGame, ReviewedHand

_COLOURS = {"right": "green", "close": "cyan", "mistake": "yellow", "blunder": "red"}
_SOURCES = {"shipped": "the shipped strategy", "solved": "solved now", "cached": "a cached solve"}
_WIDTH = 100
_EXAMPLES = """\b
Examples:
  badugi review session.txt --top 10
  badugi review --seats 6 --hero bb --story "[642x] utg raises, bb calls / 1 1 [9642] / kbc"
"""


@click.command("review", epilog=_EXAMPLES)
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "--story", metavar="TEXT", help="A hand from memory: a history, with your hand in brackets as it changes."
)
@click.option("--seats", type=int, metavar="N", help="The seats in a story, from 3 to 8. Without it, heads-up.")
@click.option("--cap", type=int, metavar="N", help="The most bets in a round of a story. Without it, 5.")
@click.option(
    "-s",
    "--strategy",
    "strategies",
    metavar="FILE",
    multiple=True,
    help="A strategy or table for hands that the shipped ones do not cover. May be repeated.",
)
@click.option(
    "--hero", metavar="NAME", help="The player to grade, or in a story your seat. A recorded hand needs none."
)
@click.option("--ranges", metavar="FILE", help="Your own named starting ranges for pots, in place of the solved ones.")
@click.option("--top", type=click.IntRange(min=0), metavar="N", help="Print only the N costliest decisions.")
@click.option(
    "--skipped", "list_skipped", is_flag=True, help="List every hand skipped or graded in part, not only their counts."
)
@click.option("--preset", metavar="NAME", default="quick", help="How finely to solve: quick, standard or reference.")
@click.option("--iterations", type=int, metavar="N", help="Iterations of each solve, in place of the preset's.")
@click.option("--max-solves", type=click.IntRange(min=0), metavar="N", help="Make at most N new solves.")
@click.option("--threads", type=int, metavar="N", help="Threads to solve with. Without it, all cores.")
@json_option
def command(
    files: tuple[str, ...],
    story: str | None,
    seats: int | None,
    cap: int | None,
    strategies: tuple[str, ...],
    hero: str | None,
    ranges: str | None,
    top: int | None,
    list_skipped: bool,
    preset: str,
    iterations: int | None,
    max_solves: int | None,
    threads: int | None,
    as_json: bool,
) -> None:
    """Grade the hero's decisions in PHH, PokerStars, Full Tilt or Phenom hand histories, costliest first.

    A story, or a text file with one in each paragraph, is graded in playing order.

    A game that no strategy covers is solved first, and kept in a cache (BADUGI_CACHE names its folder).
    """
    from badugi.coaching.reviewing import review
    from badugi.strategy import load

    with shown_warnings() as of_ranges:
        result = review(
            [path for name in files for path in _expanded(name)],
            story=story,
            seats=seats,
            cap=cap,
            strategies=[load() if name == SHIPPED else name for name in strategies],
            hero=hero,
            ranges=ranges,
            preset=preset,
            iterations=iterations,
            threads=threads,
            max_solves=max_solves,
            progress=True,
        )
    if as_json:
        print_json(result.to_dict() | {"range_warnings": of_ranges["warnings"]})
    else:
        _print_decisions(result, top)
        _print_games(result)
        _print_hand_notes(result)
        _print_partial(result, list_skipped)
        _print_skipped(result, list_skipped)
        _print_totals(result)
    for warning in result.warnings:
        note(f"Warning: {_one_line(warning.text)}.")


def _expanded(name: str) -> list[str]:
    """Windows shells leave patterns such as ``*.txt`` to the program."""
    return [name] if os.path.exists(name) else sorted(glob.glob(str(user_path(name)))) or [name]


def _one_line(text: object) -> str:
    """`say` spells out other control characters. A line break in a file's text could pass for a line of ours."""
    return str(text).replace("\n", "\\n")


def _wrapped(text: str, indent: str = "") -> None:
    say(textwrap.fill(_one_line(text), _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False))


def _move(action: str, discard: tuple[str, ...] | None) -> str:
    from badugi_game.notation.history import action_words

    return action_words(action) + (f" [{' '.join(discard)}]" if discard else "")


def _print_decisions(result: "Review", top: int | None) -> None:
    decisions = result.decisions
    numbers = {game.id: number for number, game in enumerate(result.games, 1)}
    costliest = sorted(range(len(decisions)), key=lambda at: -decisions[at][1].loss_bb)[:top]
    story = None
    for hand, decision in (decisions[at] for at in sorted(costliest)):
        if hand.is_story and hand is not story:
            _print_story_heading(story := hand)
        _print_decision(hand, decision, numbers[hand.game_of(decision) or ""])
    if len(costliest) < len(decisions):
        say(f"Not shown: {count_of(len(decisions) - len(costliest), 'decision')}.\n")


def _print_story_heading(hand: "ReviewedHand") -> None:
    from badugi.coaching.review_files import STORY_FILE

    title = "The story" if hand.file == STORY_FILE else f"Story {hand.id} of {hand.file}"
    table = f"{hand.seats} seats, {hand.line}" if hand.seats else " against ".join(hand.names)
    say(style(_one_line(f"{title}: {table}. You are {hand.hero}."), bold=True))
    for each in hand.notes:
        _wrapped(each.text)
    if hand.partial:
        _wrapped(f"Only the first betting round is graded: {hand.partial.text}.")
    say()


def _print_decision(hand: "ReviewedHand", decision: "Grade", game_number: int) -> None:
    from badugi.advice import IN_THE_MIX

    verdict = style(f"{decision.loss_bb:5.2f} bb  {decision.verdict:<7}", fg=_COLOURS[decision.verdict])
    player = decision.seat if hand.is_story else f"hand {hand.id}, {hand.name_of(decision)}"
    place = f"{player}, game {game_number}"
    history = f", after {decision.full_history}" if decision.full_history else ""
    has_suits = len(decision.cards[0]) > 1
    cards = f"{' '.join(decision.cards)} ({decision.value})" if has_suits else decision.hand
    say(f"{verdict}  {cards}{history}  [{_one_line(place)}]")
    indent = " " * 10
    _wrapped(decision.situation, indent)
    if decision.discarded:
        _wrapped(f"thrown earlier: {' '.join(decision.discarded)}", indent)
    mix = sorted((each for each in decision.actions if each.probability >= IN_THE_MIX), key=lambda a: -a.probability)
    advice = ", ".join(f"{_move(a.action, a.discard)} {a.probability:.0%} ({a.ev_bb:+.2f})" for a in mix)
    _wrapped(f"played: {_move(decision.action, decision.discard)} ({decision.ev_bb:+.2f})   advice: {advice}", indent)
    if decision.notes:
        _wrapped(" ".join(["Rough values."] * decision.rough + [each.text for each in decision.notes]), indent)
    say()


def _print_games(result: "Review") -> None:
    for number, game in enumerate(result.games, 1):
        say(f"Game {number}: {game.text} ({count_of(game.hands, 'hand')})")
        if game.kind == "table":
            continue
        _wrapped(_accuracy(game), "  ")
        if game.ranges:
            ranges = " and ".join(f"{each.name} ({each.share:.1%} of hands)" for each in game.ranges)
            kind = "solved ranges of" if game.line else "assumed ranges"
            _wrapped(f"From the first draw on. The grades rest on the {kind} {ranges}.", "  ")
    if names := dict.fromkeys(game.name for game in result.games if game.kind == "table"):
        _wrapped(
            f"First rounds are graded by {' and '.join(names)}. The values of multiway and rare pots in them are "
            "estimates, and with more than two players no strategy is safe against all others."
        )
    if result.games:
        say()


def _accuracy(game: "ReviewedGame") -> str:
    source = f"Strategy: {_SOURCES.get(game.source, game.name)}"
    if game.exploitability_mbb is None:
        return f"{source}; its exploitability was not measured."
    figure = f"exploitable for {game.exploitability_mbb:.1f} mbb/hand after {game.iterations} iterations"
    if game.is_tilted:
        return (
            f"{source}; 'badugi exploitability --real-deck' measures its play. Its tables, which approximate the tilt, "
            f"are {figure}."
        )
    return f"{source}; {figure}."


def _print_hand_notes(result: "Review") -> None:
    """A story's notes stand under its heading."""
    counts = Counter(note.text for hand in result.hands if hand.code or not hand.is_story for note in hand.notes)
    for text, count in counts.most_common():
        _wrapped(f"In {count_of(count, 'hand')}: {text}")
    if counts:
        say()


def _print_partial(result: "Review", every_hand: bool) -> None:
    stops = [(hand, hand.partial.code, hand.partial.text) for hand in result.hands if hand.partial]
    if not all(hand.is_story for hand in result.hands):
        _print_by_code("Graded in the first betting round only", stops, every_hand)


def _print_skipped(result: "Review", every_hand: bool) -> None:
    stops = [(hand, hand.code, hand.reason or "") for hand in result.hands if hand.code]
    # A story is typed by hand, so each that is wrong must be mended.
    _print_by_code("Skipped", stops, every_hand or all(hand.is_story for hand, _, _ in stops))


def _print_by_code(title: str, stops: list[tuple["ReviewedHand", str, str]], every_hand: bool) -> None:
    by_code: dict[str, list[tuple[ReviewedHand, str]]] = defaultdict(list)
    for hand, code, reason in stops:
        by_code[code].append((hand, reason))
    if not by_code:
        return
    say(f"{title}:" if every_hand else f"{title} (--skipped lists each hand):")
    for code, hands in sorted(by_code.items(), key=lambda item: -len(item[1])):
        heading = f"{len(hands):>6,}  {code}"
        if every_hand:
            say(heading)
            for hand, reason in hands:
                say(_one_line(f"          hand {hand.id} of {hand.file}: {reason}"))
        else:
            reasons = list(dict.fromkeys(reason for _, reason in hands))
            say(_one_line(f"{heading:<28}{'such as: ' * (len(reasons) > 1)}{reasons[0]}"))
    say()


def _print_totals(result: "Review") -> None:
    counts, scores = result.counts, result.scores
    in_part = f" ({counts['partial']:,} in part)" if counts["partial"] else ""
    say(f"{count_of(counts['hands'], 'hand')}: {counts['graded']:,} graded{in_part}, {counts['skipped']:,} skipped.")
    for name, score in scores.items():
        say(f"{_one_line(name)}: {_score_words(score)}" if len(scores) > 1 else _score_words(score))
    if len(scores) > 1 and all(hand.is_story for hand in result.hands):  # one person, in several seats
        say(f"In all, {_score_words(result.score)}")
    if scores:
        say(f"Values are in big blinds from the decision on, in the {result.game}.")


def _score_words(score: "Score") -> str:
    return (
        f"{count_of(score.decisions, 'decision')}: {score.right:,} right, {score.close:,} close, "
        f"{count_of(score.mistake, 'mistake')}, {count_of(score.blunder, 'blunder')}. "
        f"Given up: {score.loss_bb:.2f} bb."
    )
