from . import app as app
from . import db as db
from . import demo as demo
from . import export as export
from . import graph as graph
from . import library as library
from . import reporting as reporting
from . import serve as serve
