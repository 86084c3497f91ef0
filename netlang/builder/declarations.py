"""What must hold of a net's name, title, params, inputs and outputs before a pass can run."""

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.sets import ENDS, Names, Sets, check_text, span_of, spell_out
from netlang.errors import error
from netlang.ir.network import Symbol
from netlang.ir.quoting import in_source


def with_params_listed(definition: st.Definition) -> st.Definition:
    params: list[st.Param] = []
    for (members,) in definition.every(st.Params):
        params += (st.Param(st.Name(name, members.span), None) for name in spell_out(members))
        limits.PARAMS.check(len(params), members.span)
    return definition._replace(statements=(*definition.statements, *params))


def check_declarations(definition: st.Definition, sets: Sets, findings: Findings) -> None:
    params, titles = definition.every(st.Param), definition.every(st.Title)
    for text, span in (definition.name, *titles, *(param.name for param in params)):
        check_text(text, span)
    for title in titles[1:]:
        findings.twice("the title", title.span, titles[0].span)
    findings.each_once("'{}'", [param.name for param in params])
    for name, value in params:
        if isinstance(value, Symbol):
            hint = "to share a number, use the same name in both places"
            findings.error(f"the value of '{name.text}' must be a number", name.span, hint)
    inputs, outputs = (sets.layers.get(end, ()) for end in ENDS)
    if not inputs:
        findings.error("this net has no inputs", definition.name.span, "list them: input x1, x2")
    if not outputs:
        findings.error("this net has no outputs", definition.name.span, "list them: output y")
    if not (inputs and outputs):
        findings.raise_errors()
    limits.INPUTS.check(len(inputs), sets.places[inputs[-1]])
    if both := sets.first_input(outputs):
        hint = f"an output is a neuron, so feed one from it: {in_source(both)} -> y"
        span = sets.declared["output"][0].layer.span
        raise error(f"'{both}' is both an input and an output", span, hint)


def check_targets(names: Names, written: st.Set, sets: Sets, findings: Findings) -> None:
    if fed := sets.first_input(names):
        hint = "inputs only send values, so arrows lead from them: x1 -> y"
        findings.error(f"an edge leads into the input '{fed}'", span_of(written), hint)
