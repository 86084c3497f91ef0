from fractions import Fraction

from netlang.batch.program import over_one_denominator  # noqa: F401
from netlang.maths.arithmetic import Real as Result  # noqa: F401
from netlang.maths.arithmetic import real


def result(top, scale, unit, name):
    return top if scale is None else real(Fraction(top, scale))
