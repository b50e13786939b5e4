import pytest


@pytest.fixture(params=["anthropic", "openai"])
def provider(request, nights):
    nights.choose(request.param)
    return request.param
