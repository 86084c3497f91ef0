#equations(
  ($y$, $= "sign"(2 dot 0 + 1 dot 1 − 1)$, $= "sign"(0)$, $= −1$, [#h(1em) (a tie)]),
)
