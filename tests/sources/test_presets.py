import pytest

from memcal_tui.errors import Refusal
from memcal_tui.sources.presets import PRESETS

ACCOUNT = {"url": "https://matrix.example.org", "user": "robin"}


@pytest.mark.parametrize("recovery", [{}, {"recovery_key_command": ""}])
def test_an_optional_setting_may_be_left_out_or_empty(recovery):
    assert PRESETS["matrix-encrypted"].config("chat", ACCOUNT | recovery, None).settings == ACCOUNT


def test_any_other_that_is_empty_is_asked_for():
    with pytest.raises(Refusal, match=r"Add: --set user=\.\.\.$"):
        PRESETS["matrix-encrypted"].config("chat", ACCOUNT | {"user": ""}, None)
