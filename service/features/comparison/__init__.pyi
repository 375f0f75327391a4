from . import among as among
from . import changes as changes
from . import compare as compare
from . import stored as stored
