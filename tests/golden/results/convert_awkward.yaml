net: "50% a_b"
inputs: ["a|b", "=1+1"]
outputs: ["<b>&y"]
nodes:
  ? ["a|b", "=1+1"]
  : {values: [-2, 1/3]}
  "h:1": {activation: leaky_relu, slope: 0.1, bias: 0.001}
  "<b>&y": {activation: step_ge, threshold: -1/7}
edges:
  - {from: "a|b", to: "h:1", weight: -2/3}
  - {from: "=1+1", to: "h:1", weight: 0.10}
  - {from: "a|b", to: "<b>&y", weight: 1}
  - {from: "h:1", to: "<b>&y", weight: -12345.678}
