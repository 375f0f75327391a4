from . import discover as discover
from . import lag as lag
