Fitting $y$ to 3 rows: $X w = t$, with the unknowns $w = (w_0, w_1)$. \
A row of $X$ holds what each is multiplied by, and $t$ holds the targets.

#equations(
  ($X$, $= mat(1, 0; 1, 1; 1, 2)$),
  ($t$, $= mat(1 std.hide(.0); 2 std.hide(.0); 4.5)$),
)

The sum of the squared residuals is least where $X^(top) X w = X^(top) t$, the normal equations.

#equations(
  ($X^(top) X$, $= mat(3, 3; 3, 5)$),
  ($X^(top) t$, $= mat(7.5; 11 std.hide(.0))$),
)

They have one solution, which leaves the residuals $r$.

#equations(
  ($w$, $= scripts((X^(top) X))^(-1) dot X^(top) t$, $= mat(0.75; 1.75)$),
  ($r$, $= t − X w$, $= mat(0.25; −0.5 std.hide(0); 0.25)$),
  ($r^(top) r$, $= 0.375$),
)

#equations(
  ($y$, $= 1.75 x + 0.75$),
)
