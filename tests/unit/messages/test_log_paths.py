import pytest

from bgplan.failures import EpisodeFailed
from bgplan.messages.log_paths import path_for_log
from bgplan.messages.reading import read_message


@pytest.mark.parametrize("key", ["Mina kills him", "MINA", "미나", "text.Mina", "Mina " * 100])
@pytest.mark.parametrize("members", ['"KEY": 1, "KEY": 2', '"KEY": NaN', '"KEY": {"text": 1e999}'])
def test_a_key_that_the_sender_made_up_is_not_logged(key, members):
    body = '{"scenes": [{"shots": [{"extra": {' + members.replace("KEY", key) + "}}]}]}"
    with pytest.raises(EpisodeFailed) as raised:
        read_message(body.encode())
    assert [path_for_log(error.path) for error in raised.value.errors] == ["$.scenes[0].shots[0].extra.*"]


@pytest.mark.parametrize(
    "path", ["$", "$.scenes[12].shots[0].loc", "$.corrections[3].value", "$.plan.floor_plans[0].id", "$.revision"]
)
def test_a_path_of_our_own_fields_is_logged_whole(path):
    assert path_for_log(path) == path
