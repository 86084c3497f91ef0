The gradient of $f$. Each neuron has a sum $z$, and $δ = frac(∂ f, ∂ z)$.

#equations(
  ($"square"(n)$, $= n^2$),
  ($"square"'(n)$, $= 2 n$),
)

Given: $x = 2$, $y = −1$.

#block(sticky: true, above: 1.8em, strong[Forward])

#equations(
  ($q$, $= w x + y^2$, $= 0.5 dot 2 + (−1)^2$, $= 2$),
  ($z_r$, $= w_1^((2,0)) x + w^((2)) q + b^((2))$, $= −2 dot 2 + 1 dot 2 + 1$, $= −1$),
  ($r$, $= "square"(z_r)$, $= "square"(−1)$, $= 1$),
  ($f$, $= "max"(y, 0) + frac(r, q)$, $= "max"(−1, 0) + frac(1, 2)$, $= 0.5$),
)

#block(sticky: true, above: 1.8em, strong[Backward])

#equations(
  ($δ_r$, $= frac(∂ f, ∂ r) dot frac(∂ r, ∂ z_r)$, $= frac(1, q) dot 2 dot z_r$, $= frac(1, 2) dot 2 dot (−1)$, $= −1$),
  ($frac(∂ f, ∂ q)$, $= −frac(r, q^2) + w^((2)) dot δ_r$, $= −frac(1, 2^2) + 1 dot (−1)$, $= −1.25$),
  ($frac(∂ q, ∂ w)$, $= x$, $= 2$),
  ($frac(∂ q, ∂ x)$, $= w$, $= 0.5$),
  ($frac(∂ q, ∂ y)$, $= 2 y$, $= 2 dot (−1)$, $= −2$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the weights])

#equations(
  ($frac(∂ f, ∂ w)$, $= frac(∂ f, ∂ q) dot frac(∂ q, ∂ w)$, $= −1.25 dot 2$, $= −2.5$),
  ($frac(∂ f, ∂ w_1^((2,0)))$, $= δ_r dot x$, $= −1 dot 2$, $= −2$),
  ($frac(∂ f, ∂ w^((2)))$, $= δ_r dot q$, $= −1 dot 2$, $= −2$),
  ($frac(∂ f, ∂ b^((2)))$, $= δ_r$, $= −1$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the inputs])

#equations(
  ($frac(∂ f, ∂ x)$, $= w_1^((2,0)) dot δ_r + frac(∂ f, ∂ q) dot frac(∂ q, ∂ x)$, $= −2 dot (−1) − 1.25 dot 0.5$, $= 1.375$),
  ($frac(∂ f, ∂ y)$, $= (y > 0) + frac(∂ f, ∂ q) dot frac(∂ q, ∂ y)$, $= (−1 > 0) − 1.25 dot (−2)$, $= 2.5$),
)
