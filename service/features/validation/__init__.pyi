from . import assess as assess
from . import bootstrap as bootstrap
from . import centrality_intervals as centrality_intervals
from . import dropping as dropping
from . import reliability as reliability
