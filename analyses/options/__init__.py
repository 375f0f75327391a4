"""The options of each analysis, declared once. These modules import no numerics, so `--help` is quick."""
