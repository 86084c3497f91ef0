#fitted-table(
  align: (right, right, right, right,), rule: 2,
  [$i_1$], [$i_2$], [$o_1$], [$o_2$],
  [$0.05$], [$0.1$], [$0.7514$], [$0.7729$],
)
