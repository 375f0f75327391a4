"""What the explorer may ask about the result on its screen, in plain words, and the answers."""
