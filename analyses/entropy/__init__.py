"""How predictable the next state is, and how long it takes to get from one state to another."""
