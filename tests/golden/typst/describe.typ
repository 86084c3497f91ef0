A net of shape 2-2-1, with $2 dot 2 + 2 dot 1$ \= 6 weights and $2 + 1$ \= 3 biases: 9 numbers in all.

#equations(
  ($h_1$, $= "relu"(x_1 + x_2 + 0)$),
  ($h_2$, $= "relu"(x_1 + x_2 − 1)$),
  ($y$, $= "linear"(h_1 − 2 h_2 + 0)$),
)

On inputs of 0 and 1, it computes:

- XOR: y = x1 xor x2
