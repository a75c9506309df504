"""Helpers that open labs, write tables, and check pages and scripts."""

import runpy
from functools import lru_cache
from unittest.mock import patch

from mlscope.content.atomic_write import write_files
from mlscope.content.concepts.library import load_page
from mlscope.labs.core import view as view_module
from mlscope.labs.core.address import Address
from mlscope.labs.core.settings import ChoiceSetting
from mlscope.labs.core.view import open_view
from mlscope.tui.exports import build_export_files


def open_test_view(address):
    """Open an address as `show` does."""
    return open_view(Address.parse(address), otherwise="last")


def use_new_run_cache(max_size=1):
    """Return a context manager, inside which `open_view` has an empty cache of runs."""
    return patch.object(
        view_module, "_run_lab", lru_cache(max_size)(view_module._run_lab.__wrapped__)
    )


def iter_variants(lab):
    """Yield the lab as it opens, and with each other option of each fixed choice."""
    view = open_test_view(lab)
    yield (address := view.address.replace_step(None))
    for control in view.controls:
        setting = view.lab.get_settings()[control.name]
        if isinstance(setting, ChoiceSetting) and not callable(setting.options):
            for option in sorted(set(control.values) - {control.value}):
                yield address.set(control.name, option)


def sample_steps(view):
    last_step = view.lab.last_step
    return sorted({0, min(1, last_step), last_step // 2, last_step})


def get_panel(view, title):
    return next(panel for panel in view.scene.panels if panel.title == title)


def write_table(directory, text):
    """Write a table, and return the `data=…` part of an address for it."""
    path = directory / "table.csv"
    path.write_text(text, encoding="utf-8")
    return str(Address("", {"data": str(path)})).removeprefix(":")


def assert_page_contains(concept, *phrases):
    """Assert that a page holds phrases, which the test makes from numbers that it worked out."""
    body = " ".join(load_page(concept).body.split())
    for phrase in phrases:
        assert phrase in body, f"{concept} does not say {phrase!r}"


def assert_script_matches(address, directory, capsys, exact=False):
    """Export and run the scikit-learn script, and compare what it prints with the lab."""
    view = open_test_view(address)
    script = view.lab.build_script(view.step)
    write_files(build_export_files(view, "script", directory / "model.py"), overwrite=True)
    runpy.run_path(str(directory / "model.py"))
    printed = dict(line.split() for line in capsys.readouterr().out.splitlines())
    metrics = open_view(view.address.replace_step(script.step)).scene.metrics
    assert printed
    for name, value in printed.items():
        tolerance = 1e-6 * max(1, abs(metrics[name])) + (0 if exact else script.tolerance)
        assert abs(float(value) - metrics[name]) <= tolerance, (name, value, metrics[name])
