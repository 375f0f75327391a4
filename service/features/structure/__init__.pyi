from . import centrality as centrality
from . import cliques as cliques
from . import communities as communities
from . import edge_betweenness as edge_betweenness
from . import prune as prune
from . import summary as summary
