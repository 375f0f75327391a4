from . import change_points as change_points
from . import trend as trend
