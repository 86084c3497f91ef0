A net of shape 5-1-1, with $5 dot 1 + 2 dot 1$ \= 7 weights and $1 + 1$ \= 2 biases: 9 numbers in all.

#equations(
  ($f_1 (z)$, $= frac(z^2, 2)$),
  ($σ$, $= f_1 (x_(i j)^((2)) + 2 dot α_("οut") + 3 dot "#x @y // $z$" + 1 times 10^(30) dot hat(y)_1 − d + 1 times 10^(−30))$),
  ($"- 1. *y*"$, $= "step"(x_(i j)^((2)) + σ − 1\/3)$),
)

On inputs of 0 and 1, it computes:

- OR: \"\- 1. \*y\*\" = a or b or \"\#x \@y \/\/ \$z\$\" or c or d
