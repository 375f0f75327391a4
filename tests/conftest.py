import pytest
from hypothesis import settings

from support.shared import with_source

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def case(request):
    return with_source(*request.param)
