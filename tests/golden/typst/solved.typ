#equations(
  ($y$, $= "step"(2 x_1 − 2 x_2 − 1)$),
)
