"""``badugi review``: grade the decisions in hand histories."""

import glob
import os
import textwrap
from collections import defaultdict
from typing import TYPE_CHECKING

import click

from badugi.cli.common import json_option, load_strategy, note, print_json, say, style
from badugi.cli.input_warnings import shown_warnings
from badugi_game.notation.typed_text import count_of
from badugi_game.paths import user_path

if TYPE_CHECKING:
    from badugi.coaching.grading import Grade, Score
    from badugi.coaching.review_results import Review, ReviewedGame, ReviewedHand

_COLOURS = {"right": "green", "close": "cyan", "mistake": "yellow", "blunder": "red"}
_SOURCES = {"shipped": "the shipped strategy", "solved": "solved now", "cached": "a cached solve"}
_WIDTH = 100


@click.command("review", epilog="Example: badugi review session.txt --top 10")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "-s",
    "--strategy",
    "strategies",
    metavar="FILE",
    multiple=True,
    help="A strategy for hands that the shipped one does not cover, in place of a solve. May be repeated.",
)
@click.option("--hero", metavar="NAME", help="The player to grade. Without it, the one whose cards were dealt face up.")
@click.option("--ranges", metavar="FILE", help="Your own named starting ranges for pots from fuller tables.")
@click.option("--top", type=click.IntRange(min=0), metavar="N", help="Print only the N costliest decisions.")
@click.option("--skipped", "list_skipped", is_flag=True, help="List every skipped hand, not only their counts.")
@click.option("--preset", metavar="NAME", default="quick", help="How finely to solve: quick, standard or reference.")
@click.option("--iterations", type=int, metavar="N", help="Iterations of each solve, in place of the preset's.")
@click.option("--max-solves", type=click.IntRange(min=0), metavar="N", help="Make at most N new solves.")
@click.option("--threads", type=int, metavar="N", help="Threads to solve with. Without it, all cores.")
@json_option
def command(
    files: tuple[str, ...],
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

    A game that no strategy covers is solved first, and kept in a cache (BADUGI_CACHE names its folder).
    """
    from badugi.coaching.reviewing import review

    with shown_warnings() as of_ranges:
        result = review(
            [path for name in files for path in _expanded(name)],
            strategies=[load_strategy(name) for name in strategies],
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
    for hand, decision in decisions[:top]:
        _print_decision(hand, decision, numbers[hand.game or ""])
    if top is not None and len(decisions) > top:
        say(f"Not shown: {count_of(len(decisions) - top, 'decision')}.\n")


def _print_decision(hand: "ReviewedHand", decision: "Grade", game_number: int) -> None:
    from badugi.advice import IN_THE_MIX

    verdict = style(f"{decision.loss_bb:5.2f} bb  {decision.verdict:<7}", fg=_COLOURS[decision.verdict])
    place = f"hand {hand.id}, {hand.name_of(decision)}, game {game_number}"
    history = f", after {decision.history}" if decision.history else ""
    say(f"{verdict}  {' '.join(decision.cards)} ({decision.value}){history}  [{_one_line(place)}]")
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
        _wrapped(_accuracy(game), "  ")
        if game.ranges:
            ranges = " and ".join(f"{each.name} ({each.share:.1%} of hands)" for each in game.ranges)
            _wrapped(f"From the first draw on. The grades rest on the assumed ranges {ranges}.", "  ")
    if result.games:
        say()


def _accuracy(game: "ReviewedGame") -> str:
    source = f"Strategy: {_SOURCES.get(game.source, game.name)}"
    if game.exploitability_mbb is None:
        return f"{source}; its exploitability was not measured."
    figure = f"exploitable for {game.exploitability_mbb:.1f} mbb/hand after {game.iterations} iterations"
    if game.is_tilted:
        return (
            f"{source}; 'badugi exploitability --real-deck' measures its play. Its tables, which average the tilt, "
            f"are {figure}."
        )
    return f"{source}; {figure}."


def _print_skipped(result: "Review", every_hand: bool) -> None:
    by_code: dict[str, list[ReviewedHand]] = defaultdict(list)
    for hand in result.hands:
        if hand.code:
            by_code[hand.code].append(hand)
    if not by_code:
        return
    say("Skipped:" if every_hand else "Skipped (--skipped lists each hand):")
    for code, hands in sorted(by_code.items(), key=lambda item: -len(item[1])):
        heading = f"{len(hands):>6,}  {code}"
        if every_hand:
            say(heading)
            for hand in hands:
                say(_one_line(f"          hand {hand.id} of {hand.file}: {hand.reason}"))
        else:
            alike = len({hand.reason for hand in hands}) == 1
            say(_one_line(f"{heading:<28}{'' if alike else 'such as: '}{hands[0].reason}"))
    say()


def _print_totals(result: "Review") -> None:
    counts, scores = result.counts, result.scores
    say(f"{count_of(counts['hands'], 'hand')}: {counts['graded']:,} graded, {counts['skipped']:,} skipped.")
    for name, score in scores.items():
        say(f"{_one_line(name)}: {_score_words(score)}" if len(scores) > 1 else _score_words(score))
    if scores:
        say(f"Values are in big blinds from the decision on, in the {result.game}.")


def _score_words(score: "Score") -> str:
    return (
        f"{count_of(score.decisions, 'decision')}: {score.right:,} right, {score.close:,} close, "
        f"{count_of(score.mistake, 'mistake')}, {count_of(score.blunder, 'blunder')}. "
        f"Given up: {score.loss_bb:.2f} bb."
    )
