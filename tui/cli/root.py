"""The root Click group. It imports a command's module only when that command is run."""

import gc
import os
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

import click
from click.shell_completion import CompletionItem

from mlscope.content.errors import UserError
from mlscope.tui.cli.completion import complete_routes
from mlscope.tui.rendering.characters import ASCII_VARIABLE

COMMANDS = {
    "concepts": ("list_concepts", "List the concepts, by topic."),
    "data": ("describe_data", "Show how a table is read, or list the built-in ones."),
    "exam": ("start_exam", "Sit a timed mock exam, or print one."),
    "exercises": ("manage_exercises", "Write the algorithms yourself, and have them checked."),
    "explain": ("explain_concept", "Print a concept's page."),
    "handout": ("manage_handouts", "Check a handout, submit your answers, or grade a class."),
    "labs": ("list_labs", "List the labs and their settings."),
    "notes": ("manage_notes", "Add your own notes and cards, list them, or remove them."),
    "open": ("open_explorer", "Open the explorer."),
    "predict": ("predict_rows", "Predict each row of a file, with a lab's model."),
    "progress": ("print_progress", "Print your mastery, weak concepts and coming reviews."),
    "quiz": ("start_quiz", "Study the cards that are due, and some new ones."),
    "sheet": ("print_sheet", "Print each concept's one sentence and formula."),
    "show": ("show_scene", "Print one scene of a lab."),
}
"""By module name, the command's function and the first sentence of its docstring, for `--help`."""

EXAMPLES = """\b
Examples:
  mlscope                          open the explorer where you left it
  mlscope entropy                  read a concept beside its lab
  mlscope descent:rate=1.1,step=3  open a lab at an address
  mlscope tree --data my.csv --target species
  mlscope handout.md               open a page of your own
  mlscope show tree --set max_depth=2 --format json
  mlscope data my.csv              see how a table is read
  mlscope notes add deck.txt       add your own cards
  mlscope exercises watch          write the algorithms yourself
  mlscope exam --count 10          sit a timed mock exam
  mlscope quiz --core --cram       drill the short path for an interview

For the explorer's flags, see `mlscope open --help`. Every command takes --ascii,
and obeys NO_COLOR.

\b
For completion in bash (zsh and fish are alike), put this in ~/.bashrc:
  eval "$(_MLSCOPE_COMPLETE=bash_source mlscope)"
"""


class RootGroup(click.Group):
    """A lazy group whose default command is `open`, so that `mlscope tree` opens a lab."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, COMMANDS[name][1]) for name in self.list_commands(ctx)])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--ascii" in args:
            os.environ[ASCII_VARIABLE] = "1"
            args = [argument for argument in args if argument != "--ascii"]
        first_argument = args[0] if args else ""
        if first_argument == "help":
            return self.parse_args(ctx, [*args[1:], "--help"])
        if first_argument not in (*COMMANDS, "--help", "-h", "--version"):
            if not ctx.resilient_parsing:
                reject_mistyped_command(first_argument)
            args = ["open", *args] if args or not ctx.resilient_parsing else args
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and convert Click's usage errors to one-line `UserError`s."""
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if isinstance(error, click.exceptions.NoArgsIsHelpError):
                raise
            if isinstance(error, click.NoSuchOption) and error.option_name == "--format":
                raise UserError("--format follows a command that prints, such as `show`.") from None
            message = error.format_message()
            if not message.endswith((".", "?", "?)")):
                message += "."
            raise UserError(f"{message} See `{(error.ctx or ctx).command_path} --help`.") from None

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        # Group.shell_complete would import every matching command to read its summary.
        commands = [
            CompletionItem(name, help=summary)
            for name, (_, summary) in COMMANDS.items()
            if name.startswith(incomplete)
        ]
        options = click.Command.shell_complete(self, ctx, incomplete)
        routes = complete_routes(ctx, self.params[0], incomplete)
        return [*commands, *options, *map(CompletionItem, routes)]


def load_command(name: str) -> click.Command:
    function_name, _ = COMMANDS[name]
    command = resolve_name(f"mlscope.tui.cli.{name}:{function_name}")
    if not gc.isenabled():  # See main().
        gc.freeze()
        gc.enable()
    return command


def reject_mistyped_command(argument: str) -> None:
    """Raise `UserError` if `argument` is close to a command's name, before it is taken as a lab."""
    matches = get_close_matches(argument, [*COMMANDS, "--version"], n=1, cutoff=0.75)
    if matches and argument.lstrip("-").isalpha():
        raise UserError(f"There is no command {argument!r}. Did you mean {matches[0]!r}?")


@click.group(
    cls=RootGroup,
    epilog=EXAMPLES,
    subcommand_metavar="[LAB|CONCEPT|ADDRESS|HANDOUT | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mlscope", message="mlscope %(version)s")
def mlscope() -> None:
    """Learn classical machine learning, with the algorithm running beside the notes."""
