A matrix has a row for each neuron; $x$ holds $x_1$, $x_2$; $a^((1))$ holds $h_1$, $h_2$, $h_3$; $y$ holds $hat(y)_1$, $hat(y)_2$.

The cross-entropy loss is $E = "sum"(−t ⊙ "log"(y))$, where $t$ is the target. $δ^((l))$ stands for $frac(∂ E, ∂ z^((l)))$, and ⊙ multiplies entry by entry. At an output the logarithm cancels the activation's slope, which leaves the output minus its target.

#block(sticky: true, above: 1.8em, strong[Forward])

#equations(
  ($z^((1))$, $= W^((1)) x + b^((1))$, $= mat(0.3, −0.1; −1.2, 0.4; 0.5, 0.8) dot mat(1 std.hide(.0); −0.5) + mat(0.1; −0.2; 0.3)$, $= mat(0.45; −1.6 std.hide(0); 0.4 std.hide(0))$),
  ($a^((1))$, $= "sigmoid"(z^((1)))$, $= "sigmoid"(mat(0.45; −1.6 std.hide(0); 0.4 std.hide(0)))$, $≈ mat(0.6106; 0.1680; 0.5987)$),
  ($z^((2))$, $= W^((2)) a^((1)) + b^((2))$, $≈ mat(0.5, −0.3, 0.9; −0.7, 0.2, 0.4) dot mat(0.6106; 0.1680; 0.5987) + mat(0.05; −0.05)$, $≈ mat(0.8437; −0.2044)$),
  ($y$, $= "softmax"(z^((2)))$, $≈ "softmax"(mat(0.8437; −0.2044))$, $≈ mat(0.7404; 0.2596)$),
  ($E$, $= "sum"(−t ⊙ "log"(y))$, $≈ "sum"(−mat(0; 1) ⊙ "log"(mat(0.74041; 0.25959)))$, $≈ 1.3487$),
)

#block(sticky: true, above: 1.8em, strong[Backward])

#equations(
  ($δ^((2))$, $= y − t$, $≈ mat(0.7404; 0.2596) − mat(0; 1)$, $≈ mat(0.7404; −0.7404)$),
  ($frac(∂ E, ∂ a^((1)))$, $= scripts(W^((2)))^(top) δ^((2))$, $≈ mat(0.5, −0.7; −0.3, 0.2; 0.9, 0.4) dot mat(0.7404; −0.7404)$, $≈ mat(0.8885; −0.3702; 0.3702)$),
  ($"sigmoid"'(z^((1)))$, $= a^((1)) ⊙ (1 − a^((1)))$, $≈ mat(0.6106; 0.1680; 0.5987) ⊙ (1 − mat(0.6106; 0.1680; 0.5987))$, $≈ mat(0.2378; 0.1398; 0.2403)$),
  ($δ^((1))$, $= frac(∂ E, ∂ a^((1))) ⊙ "sigmoid"'(z^((1)))$, $≈ mat(0.88850; −0.37021; 0.37021) ⊙ mat(0.23776; 0.13976; 0.24026)$, $≈ mat(0.2112 std.hide(0); −0.05174; 0.08895)$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the weights])

#equations(
  ($frac(∂ E, ∂ W^((1)))$, $= δ^((1)) x^(top)$, $≈ mat(0.2112 std.hide(0); −0.05174; 0.08895) dot mat(1, −0.5)$, $≈ mat(0.2112 std.hide(0), −0.1056 std.hide(0); −0.05174, 0.02587; 0.08895, −0.04447)$),
  ($frac(∂ E, ∂ b^((1)))$, $= δ^((1))$, $≈ mat(0.2112 std.hide(0); −0.05174; 0.08895)$),
  ($frac(∂ E, ∂ W^((2)))$, $= δ^((2)) scripts(a^((1)))^(top)$, $≈ mat(0.7404; −0.7404) dot mat(0.6106, 0.1680, 0.5987)$, $≈ mat(0.4521, 0.1244, 0.4433; −0.4521, −0.1244, −0.4433)$),
  ($frac(∂ E, ∂ b^((2)))$, $= δ^((2))$, $≈ mat(0.7404; −0.7404)$),
)

#block(sticky: true, above: 1.8em, strong[Gradient by the inputs])

#equations(
  ($frac(∂ E, ∂ x)$, $= scripts(W^((1)))^(top) δ^((1))$, $≈ mat(0.3, −1.2, 0.5; −0.1, 0.4, 0.8) dot mat(0.2112 std.hide(0); −0.05174; 0.08895)$, $≈ mat(0.1699 std.hide(0); 0.02934)$),
)

#block(sticky: true, above: 1.8em, strong[Update, with $η = 0.1$])

#equations(
  ($W^((1))$, $← W^((1)) − η dot frac(∂ E, ∂ W^((1)))$, $≈ mat(0.3, −0.1; −1.2, 0.4; 0.5, 0.8) − 0.1 dot mat(0.2112 std.hide(0), −0.1056 std.hide(0); −0.05174, 0.02587; 0.08895, −0.04447)$, $≈ mat(0.2789, −0.08944; −1.1948, 0.3974 std.hide(0); 0.4911, 0.8044 std.hide(0))$),
  ($b^((1))$, $← b^((1)) − η dot frac(∂ E, ∂ b^((1)))$, $≈ mat(0.1; −0.2; 0.3) − 0.1 dot mat(0.2112 std.hide(0); −0.05174; 0.08895)$, $≈ mat(0.07888; −0.1948 std.hide(0); 0.2911 std.hide(0))$),
  ($W^((2))$, $← W^((2)) − η dot frac(∂ E, ∂ W^((2)))$, $≈ mat(0.5, −0.3, 0.9; −0.7, 0.2, 0.4) − 0.1 dot mat(0.4521, 0.1244, 0.4433; −0.4521, −0.1244, −0.4433)$, $≈ mat(0.4548, −0.3124, 0.8557; −0.6548, 0.2124, 0.4443)$),
  ($b^((2))$, $← b^((2)) − η dot frac(∂ E, ∂ b^((2)))$, $≈ mat(0.05; −0.05) − 0.1 dot mat(0.7404; −0.7404)$, $≈ mat(−0.02404; 0.02404)$),
)
