inputs: [x]
nodes:
  y:
    bias: ?  # error at '?': not valid YAML | unknown
