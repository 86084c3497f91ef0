inputs: [x]
ouputs: [y]                          # error at 'ouputs': unknown key | did you mean 'outputs'
title:                               # error at 'title': has no value
nodes:
  h1: {bias: 1}
  h1: {bias: 2}                      # error at 'h1': 'h1' is given twice
  h2: {bias: 1/0}                    # error at '1/0': divides by zero
  h3: 5                              # error at '5': expected 'key: value' lines
  h4: {bias: [1, 2x]}                # error at '2x': but found '2x'
edges:
  - {from: x, weight: 1}             # error at '{from': needs a 'from' and a 'to'
expect:
  - y = x & x                        # error at '&': cannot read '&' | 'and'
