from . import stored as stored
from . import watch as watch
