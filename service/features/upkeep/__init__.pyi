from . import refresh as refresh
