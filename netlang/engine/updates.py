"""The updates. Each moves a weight w, given its gradient g, by some assignments in their order.

The Greek letters are constants. Any other variable starts at 0, and keeps its value from one
update to the next.
"""

from netlang.maths.formula import Formula, Variable, apply, substituted

Update = dict[str, Formula]
w, g, step, v, m, k, m_hat, v_hat = map(Variable, ("w", "g", "Δ", "v", "m", "k", "m̂", "v̂"))
rate, momentum, decay, beta1, beta2, epsilon = map(Variable, ("η", "μ", "λ", "β1", "β2", "ε"))

DESCENT: Update = {"Δ": rate * g, "w": w - step}
MOMENTUM: Update = {"Δ": rate * g, "v": step + momentum * v, "w": w - v}
ADAM: Update = {
    "k": k + 1,  # it counts the updates
    "m": beta1 * m + (1 - beta1) * g,  # the running means of g and g²
    "v": beta2 * v + (1 - beta2) * g**2,
    "m̂": m / (1 - beta1**k),
    "v̂": v / (1 - beta2**k),
    "Δ": rate * m_hat / (apply("sqrt", v_hat) + epsilon),
    "w": w - step,
}


def with_decay(update: Update) -> Update:
    decayed = {name: substituted(formula, {"g": Variable("g̃")}) for name, formula in update.items()}
    return {"g̃": g + decay * w} | decayed


def descended(weight: Formula, eta: Formula, gradient: Formula) -> Formula:
    """`DESCENT` in one formula: w − η·g."""
    meant = {w.name: weight, rate.name: eta, g.name: gradient}
    return substituted(substituted(DESCENT["w"], {step.name: DESCENT["Δ"]}), meant)
