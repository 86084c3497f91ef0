"""Whether training met its aim, and if not, what stood in the way."""

from netlang.errors import Diagnostic
from netlang.ir.network import Network
from netlang.training import causes
from netlang.training.history import History
from netlang.training.recipe import Recipe
from netlang.training.scoring import Score
from netlang.training.train import is_perceptron, meets_expectations

_NEVER = "so the rule would never stop"


def failure(
    written: Network, trained: Network, history: History, recipe: Recipe, has_data: bool
) -> Diagnostic | None:
    """Only open-ended training has an aim. Running out of updates is in itself no failure."""
    if not recipe.is_open_ended:
        return None
    if history.obstacle == "inseparable":
        message, hint = (
            f"no weights separate these rows, {_NEVER}",
            "'netlang solve' gives the proof",
        )
    elif history.obstacle == "unbiased":
        message = f"without a bias no weights separate these rows, {_NEVER}"
        hint = causes.missing_biases(written) or ""
    elif history.obstacle == "constrained":
        message = f"with these numbers frozen or shared no weights separate these rows, {_NEVER}"
        hint = causes.shared_name(written) or "freeze less, or give each place its own number"
    elif history.obstacle == "circling":
        message, hint = "the weights go round in a circle", "try a smaller --rate, or freeze less"
    elif meets_expectations(trained):
        return None
    elif history.obstacle == "slow":
        message = "training has not ended after millions of updates"
        hint = "give --epochs, or another --rate"
    else:
        message = "the loss has settled, but the expectations do not hold"
        hint = _remedy(written, recipe, has_data)
    return Diagnostic(message, hint=hint, severity="failed")


def _remedy(written: Network, recipe: Recipe, has_data: bool) -> str:
    found = [] if is_perceptron(written) else causes.of_descent(written)
    if has_data:
        found.append("it learnt from the data alone, so see that the expectations agree with that")
    if found:
        return ". Also, ".join(found)
    if written.is_sketch or recipe.shuffle:
        return "try another --seed or --rate, or more hidden neurons"
    return "try another --rate or more hidden neurons, or write ? for numbers to draw at random"


def doubts(written: Network, trained: Network, fit: Score | None) -> list[Diagnostic]:
    """What may have held back a run that did not fail, and yet left rows wrong."""
    found = causes.of_descent(written)
    if not found or (fit.accuracy == 1 if fit else meets_expectations(trained)):
        return []
    return [Diagnostic(cause, severity="note") for cause in found]
