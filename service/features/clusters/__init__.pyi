from . import cluster as cluster
from . import distances as distances
from . import mixture as mixture
