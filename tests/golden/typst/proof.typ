No weights exist. $y$ fires when $w_0 + w_1 x_1 + w_2 x_2 > 0$.

#fitted-table(
  align: (left, left, left,), rule: 0,
  [input], [wanted], [so],
  [$(0, 1)$], [$y$ fires], [$w_0 + w_2 > 0$],
  [$(1, 0)$], [$y$ fires], [$w_0 + w_1 > 0$],
  [$(0, 0)$], [$y$ is silent], [$w_0 ≤ 0$],
  [$(1, 1)$], [$y$ is silent], [$w_0 + w_1 + w_2 ≤ 0$],
)

The firing rows add up to $2 w_0 + w_1 + w_2 > 0$. \
The silent rows add up to $2 w_0 + w_1 + w_2 ≤ 0$. \
Both cannot be true.
