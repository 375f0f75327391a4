"""Descriptions of a stored network's data: its size, the frequencies of its states, and its sequences."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
