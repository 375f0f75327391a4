from . import flow as flow
from . import funnel as funnel
from . import times as times
