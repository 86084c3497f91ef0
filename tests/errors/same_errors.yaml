inputs: [x]
outputs: [y]
defaults: {activation: sigmod}       # error at 'sigmod': unknown activation | 'sigmoid'
edges:
  - {from: x, to: y, weight: [1, 2]} # error at '[1, 2]': 2 weights for 1 edge
expect:
  - y = not z                        # error at 'z': no input or neuron 'z'
