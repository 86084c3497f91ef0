#block(sticky: true, above: 1.8em, strong[step 1])

#equations(
  ($h_1$, $= "step"(1 dot 1 + 1 dot 1 + 1 dot 0 − 0.5)$, $= "step"(1.5)$, $= 1$),
  ($h_2$, $= "step"(1 dot 1 + 1 dot 1 + 1 dot 0 − 1.5)$, $= "step"(0.5)$, $= 1$),
  ($h_3$, $= "step"(1 dot 1 + 1 dot 1 + 1 dot 0 − 2.5)$, $= "step"(−0.5)$, $= 0$),
  ($y$, $= "step"(1 dot 1 − 1 dot 1 + 1 dot 0 − 0.5)$, $= "step"(−0.5)$, $= 0$),
)

#block(sticky: true, above: 1.8em, strong[step 2])

#equations(
  ($h_1$, $= "step"(1 dot 0 + 1 dot 1 + 1 dot 1 − 0.5)$, $= "step"(1.5)$, $= 1$),
  ($h_2$, $= "step"(1 dot 0 + 1 dot 1 + 1 dot 1 − 1.5)$, $= "step"(0.5)$, $= 1$),
  ($h_3$, $= "step"(1 dot 0 + 1 dot 1 + 1 dot 1 − 2.5)$, $= "step"(−0.5)$, $= 0$),
  ($y$, $= "step"(1 dot 1 − 1 dot 1 + 1 dot 0 − 0.5)$, $= "step"(−0.5)$, $= 0$),
)

#block(sticky: true, above: 1.8em, strong[step 3])

#equations(
  ($h_1$, $= "step"(1 dot 0 + 1 dot 0 + 1 dot 1 − 0.5)$, $= "step"(0.5)$, $= 1$),
  ($h_2$, $= "step"(1 dot 0 + 1 dot 0 + 1 dot 1 − 1.5)$, $= "step"(−0.5)$, $= 0$),
  ($h_3$, $= "step"(1 dot 0 + 1 dot 0 + 1 dot 1 − 2.5)$, $= "step"(−1.5)$, $= 0$),
  ($y$, $= "step"(1 dot 1 − 1 dot 0 + 1 dot 0 − 0.5)$, $= "step"(0.5)$, $= 1$),
)
