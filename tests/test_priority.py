from concurrent.futures import ThreadPoolExecutor

import pytest

from memcal_tui import priority


class Time:
    """Stands in for the `time` module: sleeping moves the clock, and work is set by the test."""

    now = worked = 0.0

    def monotonic(self):
        return self.now

    def thread_time(self):
        return self.worked

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.parametrize(
    ("background", "waited_on", "work", "pause"),
    [(True, True, 0.01, 0.08), (True, True, 5, 0.2), (True, False, 5, 0), (False, True, 5, 0)],
)
def test_only_background_work_pauses_and_never_for_long(
    monkeypatch, background, waited_on, work, pause
):
    time = Time()
    monkeypatch.setattr(priority, "time", time)
    monkeypatch.setattr(priority, "_expected_until", 60 * waited_on)

    def job():
        if background:
            priority.work_in_background()
        time.worked += work
        priority.stand_back()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(job).result()
    assert time.now == pytest.approx(pause, abs=0.003)
