"""The shipped strategy answers as it did. Unlike the rest of the data, shipped.json is replaced along with it."""

import pytest

import badugi

from . import answers

RELEASED = answers.read("shipped.json")


def test_the_rules_and_the_record_are_read():
    answers.check_description(badugi.load(), RELEASED)


@pytest.mark.parametrize("case", RELEASED["cases"], ids=answers.label)
def test_the_answer_is_the_same(case):
    answers.check(badugi.load(), case)
