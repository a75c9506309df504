"""Regenerate the manual's reference tables from the code. Each lies between two HTML comments."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from mlscope import algorithms
from mlscope.labs.core.reference import describe_lab
from mlscope.labs.core.registry import list_lab_ids, load_lab_class
from mlscope.labs.core.settings import format_setting
from mlscope.labs.core.supervised_lab import SupervisedLab
from mlscope.tui.cli.root import COMMANDS, load_command
from mlscope.tui.screens.explorer_keys import describe_explorer_keys

DOCS_DIRECTORY = Path(__file__).parents[1]
GENERATED_BLOCK = re.compile(r"<!-- generated: (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def format_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (columns, *rows)]
    lines.insert(1, " | ".join("---" for _ in columns))
    return "".join(f"| {line} |\n" for line in lines)


def format_code(words: Iterable[str], separator: str = " ") -> str:
    return separator.join(f"`{word}`" for word in words if word)


def build_key_table() -> str:
    rows = []
    for title, descriptions in describe_explorer_keys().items():
        rows.append((f"**{title}**", ""))
        rows += [(format_code(keys.split()), text) for keys, text in descriptions.items()]
    return format_table(["Key", "Does"], rows)


def build_command_table() -> str:
    rows = []
    for name in COMMANDS:
        command = load_command(name)
        subcommands = command.commands if isinstance(command, click.Group) else {"": command}
        for subcommand_name, subcommand in subcommands.items():
            usage = subcommand.collect_usage_pieces(click.Context(subcommand))[1:]
            words = " ".join(filter(None, [name, subcommand_name, *usage]))
            rows.append((format_code([words]), subcommand.get_short_help_str(200)))
    return format_table(["`mlscope …`", "Does"], rows)


def build_flag_table() -> str:
    show = load_command("show")
    records = filter(None, (flag.get_help_record(click.Context(show)) for flag in show.params))
    return format_table(
        ["Flag", "Means"], [(format_code([flag]), help) for flag, help in records if help]
    )


def build_shared_setting_table() -> str:
    rows = [
        (format_code([name]), setting.describe_values(), setting.description)
        for name, setting in SupervisedLab.get_settings().items()
    ]
    return format_table(["Setting", "Takes", "Means"], rows)


def build_lab_sections() -> str:
    sections = []
    for lab in map(describe_lab, list_lab_ids()):
        declared_settings = load_lab_class(lab["id"]).get_settings()
        rows = [
            (
                format_code([setting["name"]]),
                format_code([format_setting(setting["default"])]),
                setting["takes"],
                setting["about"],
            )
            for setting in lab["settings"]
            if declared_settings[setting["name"]] not in SupervisedLab.get_settings().values()
        ]
        settings = format_table(["Setting", "Default", "Takes", "Means"], rows)
        sections.append(f"## {lab['id']}\n\n{lab['about']}\n\n{settings}")
    return "\n".join(sections)


def build_estimator_table() -> str:
    names_by_parameters: dict[str, list[str]] = {}
    for name in sorted(algorithms.__all__):
        if dataclasses.is_dataclass(estimator_class := getattr(algorithms, name)):
            parameters = ", ".join(field.name for field in dataclasses.fields(estimator_class))
            names_by_parameters.setdefault(parameters, []).append(name)
    return format_table(
        ["Class", "Parameters"],
        [
            (format_code(names, ", "), parameters)
            for parameters, names in names_by_parameters.items()
        ],
    )


BUILDERS = {
    "keys": build_key_table,
    "commands": build_command_table,
    "flags": build_flag_table,
    "shared": build_shared_setting_table,
    "labs": build_lab_sections,
    "estimators": build_estimator_table,
}


def regenerate_tables(page: str) -> str:
    return GENERATED_BLOCK.sub(
        lambda match: f"<!-- generated: {match[1]} -->\n{BUILDERS[match[1]]()}<!-- end -->", page
    )


if __name__ == "__main__":
    for path in DOCS_DIRECTORY.glob("*.md"):
        path.write_text(regenerate_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
