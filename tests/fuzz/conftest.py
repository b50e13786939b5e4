import pytest

from tests.support.fuzzing import Fuzzer


@pytest.fixture
def fuzzer(request, tmp_path):
    return Fuzzer(request.node.name, tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """What a fuzzer has gathered fails its test."""
    result = yield
    if fuzzer := pyfuncitem.funcargs.get("fuzzer"):
        fuzzer.finish()
    return result
