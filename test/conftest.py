import pytest

pytest.register_assert_rewrite("support")


def pytest_unconfigure(config):
    """Closes the output with one plain line of totals."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None:
        return
    passed, failed, errors, skipped = (len(reporter.stats.get(outcome, []))
                                       for outcome in ("passed", "failed", "error", "skipped"))
    if skipped:
        reporter.write_line(f"{skipped} skipped, for the reasons above")
    reporter.write_line(f"{passed} passed, {failed + errors} failed")
