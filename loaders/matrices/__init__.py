"""Square tables of numbers between states: the weights of a network, or the costs of substitutions."""
