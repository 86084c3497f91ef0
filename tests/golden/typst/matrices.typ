A matrix has a row for each neuron; $x$ holds $x_1$, $x_2$; $a^((1))$ holds OR, NAND.

#equations(
  ($z^((1))$, $= W^((1)) x + b^((1))$, $= mat(0.5, 0.5; −0.5, −0.5) dot mat(0; 1) + mat(−0.3; 0.8)$, $= mat(0.2; 0.3)$),
  ($a^((1))$, $= "step"(z^((1)))$, $= "step"(mat(0.2; 0.3))$, $= mat(1; 1)$),
  ($z^((2))$, $= W^((2)) a^((1)) + b^((2))$, $= mat(0.5, 0.5) dot mat(1; 1) − 0.8$, $= 0.2$),
  ($"AND"$, $= "step"(z^((2)))$, $= "step"(0.2)$, $= 1$),
)
