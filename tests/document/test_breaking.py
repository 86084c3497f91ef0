"""Where an equation breaks, measured here in letters."""

import pytest

from netlang.document.breaking import Breakable, broken
from netlang.maths.formula import Variable, apply

a, b, c, d = map(Variable, ("aaa", "bbb", "ccc", "ddd"))


def lines(sides, room):
    steps = [[f"= {Breakable(marks=True).write(side)}"] for side in sides]
    return [line.texts[0].strip() for line in broken(steps, len, room, indent=0)]


def test_a_result_stays_by_its_numbers():
    assert lines([a + b, c + d, 7], 25) == ["= aaa + bbb", "= ccc + ddd = 7"]


def test_a_sum_breaks_between_its_terms_before_their_factors():
    assert lines([apply("+", a * b, c * d)], 17) == ["= aaa·bbb", "+ ccc·ddd"]


def test_brackets_are_kept_whole_if_they_can_be():
    assert lines([a * apply("f", b + c)], 15) == ["= aaa", "·f(bbb + ccc)"]


def test_brackets_are_opened_if_they_must_be():
    assert lines([apply("f", apply("+", a, b, c))], 15) == ["= f(aaa + bbb", "+ ccc)"]


@pytest.mark.parametrize("room", range(1, 40))
def test_nothing_is_lost_at_any_width(room):
    side = apply("+", a * apply("max", b - c, d), (a + b) ** 2, c / d)
    whole = f"= {Breakable().write(side)}"
    assert "".join(lines([side], room)).replace(" ", "") == whole.replace(" ", "")
