# The net of xor.net, as YAML. h1 is AND and h2 is OR, so y says "one of them, but not both".
net: xor
inputs: [x1, x2]
outputs: [y]
defaults: {activation: sigmoid}
nodes:
  h1: {bias: -30}
  h2: {bias: -10}
  y: {bias: -30}
edges:
  - {from: [x1, x2], to: [h1, h2], weight: 20}
  - {from: h1, to: y, weight: -60}
  - {from: h2, to: y, weight: 60}
expect:
  - y = x1 xor x2
