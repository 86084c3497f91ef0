"""The panels that are words and numbers: the table, the working and the checks."""

from fractions import Fraction

from netlang.claims.check import Verdict
from netlang.commands import table as commands
from netlang.errors import counted, error, listing
from netlang.ir.network import Network
from netlang.ir.rows import row_count
from netlang.maths.numbers import simplest, spell
from netlang.options.computing import CheckOptions, TableOptions
from netlang.page.lesson import Trial
from netlang.page.protocol import Check, Checks, Table, Trace
from netlang.write import spelling

MOST_TABLE_ROWS, MOST_CHECKED_ROWS = 512, 2**16
MOST_TABULATED = 8  # neurons, for the hidden ones to have columns too
MOST_TERMS = 10_000  # in the working
PROOF_SECONDS = 2


def table(trial: Trial) -> Table:
    trial.require_running()
    network = trial.network
    if network.delays:
        return {"html": trial.run().html(), "rows": [], "current": -1}
    if network.real_inputs:
        raise error(f"no table can list every real value of {listing(network.real_inputs)}")
    if row_count(network) > MOST_TABLE_ROWS:
        inputs = counted(len(network.inputs), "input")
        raise error(f"the table of these {inputs} has over {MOST_TABLE_ROWS} rows")
    found = commands.table(network, TableOptions(all=len(network.neurons) <= MOST_TABULATED))
    rows = [[simplest(Fraction(x)) for x in row[: len(network.inputs)]] for row in found]
    return {
        "html": found.html(),
        "rows": [dict(zip(network.input_names, map(spell, row), strict=True)) for row in rows],
        "current": rows.index(trial.rows[0]) if trial.rows[0] in rows else -1,
    }


def terms(network: Network) -> int:
    """In the working of one row."""
    return sum(1 + len(neuron.sources) for neuron in network.neurons)


def trace(trial: Trial) -> Trace:
    trial.require_running()
    count = len(trial.rows) * terms(trial.network)
    if count > MOST_TERMS:
        raise error(f"the working has {count:,} terms, and the page shows {MOST_TERMS:,}")
    return {"html": trial.run(trace=True).html()}


def checks(trial: Trial) -> Checks:
    trial.require_running()
    network = trial.network
    if not network.expectations:
        raise error("this net expects nothing", hint="add a line such as: expect y = x1 and x2")
    has_rule = any(each.inputs is None for each in network.expectations)
    if has_rule and not network.real_inputs and row_count(network) > MOST_CHECKED_ROWS:
        message = f"nothing is checked here, since there are over {MOST_CHECKED_ROWS:,} rows"
        raise error(message, hint="run 'netlang check' on the file")
    verdicts = commands.check(network, CheckOptions(time_limit=PROOF_SECONDS)).verdicts
    return {"checks": [_check(verdict, network) for verdict in verdicts]}


def _check(verdict: Verdict, network: Network) -> Check:
    claim = spelling.expectation(verdict.expectation)
    if verdict.doubt:
        tried = f"It holds at {counted(verdict.doubt.sampled, 'sampled point')}."
        return {
            "state": "unknown",
            "text": f"{claim} is not proved: {verdict.doubt.reason}. {tried}",
        }
    if not verdict.failed:
        return {"state": "holds", "text": f"{claim} holds"}
    where = ""
    if verdict.rows > 1:
        rows = counted(verdict.rows, "step" if network.delays else "row")
        where = f" on {verdict.failed:,} of {rows}"
    elif verdict.expectation.inputs is None:
        values = verdict.failures[0].evaluation.values
        where = " at " + ", ".join(
            f"{x} = {spell(simplest(Fraction(values[x])))}" for x in network.input_names
        )
    return {"state": "fails", "text": f"{claim} fails{where}"}
