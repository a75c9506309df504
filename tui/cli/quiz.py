"""`mlscope quiz`."""

from typing import Any

import click

from mlscope.labs.core.routing import Route
from mlscope.study.quiz import QuizOptions
from mlscope.tui import terminal
from mlscope.tui.app import MlscopeApp
from mlscope.tui.cli.completion import complete_topics
from mlscope.tui.cli.options import ascii_option, core_option
from mlscope.tui.lifecycle import run_app
from mlscope.tui.rendering.theme import Theme
from mlscope.tui.screens.quiz import QuizScreen
from mlscope.tui.start import build_app


@click.command("quiz")
@click.option(
    "--topic",
    "--deck",
    "deck",
    metavar="NAME",
    shell_complete=complete_topics,
    help="Only one topic, or one of your decks.",
)
@core_option
@click.option("--cram", is_flag=True, help="Every card, weakest first. No schedule changes.")
@click.option(
    "--new",
    "new_per_day",
    metavar="N",
    type=click.IntRange(0),
    help="The daily limit on new cards, for this run.",
)
@ascii_option
def start_quiz(**quiz_options: Any) -> None:
    """Study the cards that are due, and some new ones."""
    app = build_quiz_app(terminal.detect_theme(), QuizOptions(**quiz_options))
    run_app(app, alternative="To revise without one, try `mlscope sheet`.")


def build_quiz_app(theme: Theme, options: QuizOptions) -> MlscopeApp:
    """Return the app with the quiz screen above the explorer."""
    app = build_app(Route(None, None), theme)
    app.state.begin_standalone_quiz()
    # The quiz is loaded here, so that an unknown deck is refused before the app runs.
    app.state.pause_quiz(QuizScreen.load_quiz(app.state, options))
    app.initial_screens.append(lambda: QuizScreen(app.state, theme))
    return app
