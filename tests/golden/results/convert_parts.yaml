net: half_adder
inputs: [a, b]
outputs: [sum, carry]
defaults: {activation: step}
nodes:
  n: {bias: 3}
  sum.nand1: {bias: 3, part: sum}
  sum.nand2: {bias: 3, part: sum}
  carry: {bias: 3}
  sum: {bias: 3}
edges:
  - {from: [a, b], to: n, weight: -2}
  - {from: [a, n], to: sum.nand1, weight: -2}
  - {from: [b, n], to: sum.nand2, weight: -2}
  - {from: n, to: carry, weight: -4}
  - {from: [sum.nand1, sum.nand2], to: sum, weight: -2}
expect:
  - sum = a xor b
  - carry = a and b
