from . import actor_networks as actor_networks
from . import effects as effects
