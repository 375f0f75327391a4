from . import load as load
