net: softmax
inputs: [x1, x2]
layers:
  hidden: [h1, h2]
outputs: [y1, y2]
defaults: {activation: tanh}
nodes:
  h1: {bias: 0.1}
  h2: {bias: -0.2}
  y1: {bias: 0, label: cat}
  y2: {bias: 0, label: dog}
  ? [y1, y2]
  : {activation: softmax}
edges:
  - from: [x1, x2]
    to: [h1, h2]
    weight:
      - [0.3, -0.1]
      - [-1.2, 0.4]
  - from: [h1, h2]
    to: [y1, y2]
    weight:
      - [0.5, -0.3]
      - [-0.7, 0.2]
expect:
  - 1, -0.5 -> 0, 1 within 0.9
