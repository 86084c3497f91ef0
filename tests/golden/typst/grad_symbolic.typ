The cross-entropy loss is $E = sum (−t dot "log"(o))$, over each output $o$ and its target $t$. Each neuron has a sum $z$, and $δ = frac(∂ E, ∂ z)$. At an output the logarithm cancels the activation's slope, which leaves the output minus its target.

#block(sticky: true, above: 1.8em, strong[Forward])

#equations(
  ($z_(h_1)$, $= w_11^((1)) x_1 + w_12^((1)) x_2 + b_1^((1))$),
  ($h_1$, $= "sigmoid"(z_(h_1))$),
  ($z_(h_2)$, $= w_21^((1)) x_1 + w_22^((1)) x_2 + b_2^((1))$),
  ($h_2$, $= "sigmoid"(z_(h_2))$),
  ($z_(h_3)$, $= w_31^((1)) x_1 + w_32^((1)) x_2 + b_3^((1))$),
  ($h_3$, $= "sigmoid"(z_(h_3))$),
  ($z_(hat(y)_1)$, $= w_11^((2)) h_1 + w_12^((2)) h_2 + w_13^((2)) h_3 + b_1^((2))$),
  ($z_(hat(y)_2)$, $= w_21^((2)) h_1 + w_22^((2)) h_2 + w_23^((2)) h_3 + b_2^((2))$),
  ($hat(y)_1$, $= frac("exp"(z_(hat(y)_1)), "exp"(z_(hat(y)_1)) + "exp"(z_(hat(y)_2)))$),
  ($hat(y)_2$, $= frac("exp"(z_(hat(y)_2)), "exp"(z_(hat(y)_1)) + "exp"(z_(hat(y)_2)))$),
  ($E$, $= −t_1 dot "log"(hat(y)_1) − t_2 dot "log"(hat(y)_2)$),
)

#block(sticky: true, above: 1.8em, strong[Backward])

#equations(
  ($δ_(hat(y)_1)$, $= hat(y)_1 − t_1$),
  ($δ_(hat(y)_2)$, $= hat(y)_2 − t_2$),
  ($δ_(h_1)$, $= frac(∂ E, ∂ h_1) dot frac(∂ h_1, ∂ z_(h_1))$, $= (w_11^((2)) dot δ_(hat(y)_1) + w_21^((2)) dot δ_(hat(y)_2)) dot h_1 dot (1 − h_1)$),
  ($δ_(h_2)$, $= frac(∂ E, ∂ h_2) dot frac(∂ h_2, ∂ z_(h_2))$, $= (w_12^((2)) dot δ_(hat(y)_1) + w_22^((2)) dot δ_(hat(y)_2)) dot h_2 dot (1 − h_2)$),
  ($δ_(h_3)$, $= frac(∂ E, ∂ h_3) dot frac(∂ h_3, ∂ z_(h_3))$, $= (w_13^((2)) dot δ_(hat(y)_1) + w_23^((2)) dot δ_(hat(y)_2)) dot h_3 dot (1 − h_3)$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the weights])

#equations(
  ($frac(∂ E, ∂ w_11^((1)))$, $= δ_(h_1) dot x_1$),
  ($frac(∂ E, ∂ w_12^((1)))$, $= δ_(h_1) dot x_2$),
  ($frac(∂ E, ∂ b_1^((1)))$, $= δ_(h_1)$),
  ($frac(∂ E, ∂ w_21^((1)))$, $= δ_(h_2) dot x_1$),
  ($frac(∂ E, ∂ w_22^((1)))$, $= δ_(h_2) dot x_2$),
  ($frac(∂ E, ∂ b_2^((1)))$, $= δ_(h_2)$),
  ($frac(∂ E, ∂ w_31^((1)))$, $= δ_(h_3) dot x_1$),
  ($frac(∂ E, ∂ w_32^((1)))$, $= δ_(h_3) dot x_2$),
  ($frac(∂ E, ∂ b_3^((1)))$, $= δ_(h_3)$),
  ($frac(∂ E, ∂ w_11^((2)))$, $= δ_(hat(y)_1) dot h_1$, $= (hat(y)_1 − t_1) dot h_1$),
  ($frac(∂ E, ∂ w_12^((2)))$, $= δ_(hat(y)_1) dot h_2$, $= (hat(y)_1 − t_1) dot h_2$),
  ($frac(∂ E, ∂ w_13^((2)))$, $= δ_(hat(y)_1) dot h_3$, $= (hat(y)_1 − t_1) dot h_3$),
  ($frac(∂ E, ∂ b_1^((2)))$, $= δ_(hat(y)_1)$, $= hat(y)_1 − t_1$),
  ($frac(∂ E, ∂ w_21^((2)))$, $= δ_(hat(y)_2) dot h_1$, $= (hat(y)_2 − t_2) dot h_1$),
  ($frac(∂ E, ∂ w_22^((2)))$, $= δ_(hat(y)_2) dot h_2$, $= (hat(y)_2 − t_2) dot h_2$),
  ($frac(∂ E, ∂ w_23^((2)))$, $= δ_(hat(y)_2) dot h_3$, $= (hat(y)_2 − t_2) dot h_3$),
  ($frac(∂ E, ∂ b_2^((2)))$, $= δ_(hat(y)_2)$, $= hat(y)_2 − t_2$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the inputs])

#equations(
  ($frac(∂ E, ∂ x_1)$, $= w_11^((1)) dot δ_(h_1) + w_21^((1)) dot δ_(h_2) + w_31^((1)) dot δ_(h_3)$),
  ($frac(∂ E, ∂ x_2)$, $= w_12^((1)) dot δ_(h_1) + w_22^((1)) dot δ_(h_2) + w_32^((1)) dot δ_(h_3)$),
)
