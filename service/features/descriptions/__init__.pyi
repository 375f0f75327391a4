from . import describe as describe
from . import frequencies as frequencies
from . import sequences as sequences
