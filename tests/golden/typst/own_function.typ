The gradient of $σ$. Each neuron has a sum $z$, and $δ = frac(∂ σ, ∂ z)$.

#equations(
  ($f_1 (z)$, $= frac(z^2, 2)$),
  ($f'_1 (z)$, $= z$),
)

Given: $x_(i j)^((2)) = 1$, $α_("οut") = 1$, $"#x @y // $z$" = 1$, $hat(y)_1 = 0$, $d = 1$.

#block(sticky: true, above: 1.8em, strong[Forward])

#equations(
  ($z_σ$, $= w_1^((1)) x_(i j)^((2)) + w_2^((1)) dot α_("οut") + w_3^((1)) dot "#x @y // $z$" + w_4^((1)) hat(y)_1 + w_5^((1)) d + b^((1))$, $= 1 dot 1 + 2 dot 1 + 3 dot 1 + 1 times 10^(30) dot 0 − 1 dot 1 + 1 times 10^(−30)$, $≈ 5.0000$),
  ($σ$, $= f_1 (z_σ)$, $≈ f_1 (5.0000)$, $≈ 12.5000$),
)

#block(sticky: true, above: 1.8em, strong[Backward])

#equations(
  ($δ_σ$, $= frac(∂ σ, ∂ z_σ)$, $= z_σ$, $≈ 5.0000$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the weights])

#equations(
  ($frac(∂ σ, ∂ w_1^((1)))$, $= δ_σ dot x_(i j)^((2))$, $≈ 5.0000 dot 1$, $≈ 5.0000$),
  ($frac(∂ σ, ∂ w_2^((1)))$, $= δ_σ dot α_("οut")$, $≈ 5.0000 dot 1$, $≈ 5.0000$),
  ($frac(∂ σ, ∂ w_3^((1)))$, $= δ_σ dot "#x @y // $z$"$, $≈ 5.0000 dot 1$, $≈ 5.0000$),
  ($frac(∂ σ, ∂ w_4^((1)))$, $= δ_σ dot hat(y)_1$, $≈ 5.0000 dot 0$, $≈ 0$),
  ($frac(∂ σ, ∂ w_5^((1)))$, $= δ_σ dot d$, $≈ 5.0000 dot 1$, $≈ 5.0000$),
  ($frac(∂ σ, ∂ b^((1)))$, $= δ_σ$, $≈ 5.0000$),
  ($frac(∂ σ, ∂ w_1^((2,0)))$, $= 0$),
  ($frac(∂ σ, ∂ w^((2)))$, $= 0$),
  ($frac(∂ σ, ∂ b^((2)))$, $= 0$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the inputs])

#equations(
  ($frac(∂ σ, ∂ x_(i j)^((2)))$, $= w_1^((1)) dot δ_σ$, $≈ 1 dot 5.0000$, $≈ 5.0000$),
  ($frac(∂ σ, ∂ α_("οut"))$, $= w_2^((1)) dot δ_σ$, $≈ 2 dot 5.0000$, $≈ 10.0000$),
  ($frac(∂ σ, ∂ "#x @y // $z$")$, $= w_3^((1)) dot δ_σ$, $≈ 3 dot 5.0000$, $≈ 15.0000$),
  ($frac(∂ σ, ∂ hat(y)_1)$, $= w_4^((1)) dot δ_σ$, $≈ 1 times 10^(30) dot 5.0000$, $≈ 5.0000 times 10^(30)$),
  ($frac(∂ σ, ∂ d)$, $= w_5^((1)) dot δ_σ$, $≈ −1 dot 5.0000$, $≈ −5.0000$),
)
