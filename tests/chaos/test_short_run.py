from tests.chaos.run import run
from tests.chaos.scenarios import SHORT


def test_a_short_run_of_faults_loses_nothing_and_dead_letters_only_bad_episodes(tmp_path):
    ledger = run(SHORT, seed=1, logs=tmp_path)

    assert not ledger.failures(), f"{ledger}\nThe workers' logs are in {tmp_path}"
    assert ledger.outcomes.repeats(), "no repeat came, so nothing compared one with its plan"
