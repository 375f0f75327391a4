from . import build as build
from . import matrix as matrix
