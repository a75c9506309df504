"""An exercise, and the source files that are derived from its solution."""

import ast
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

EXERCISES_DIRECTORY = Path(__file__).parent
STUB_STATEMENT = "raise NotImplementedError"


@dataclass(frozen=True)
class Mistake:
    """A common mistake, written as a replacement of `old` by `new` in the solution's source."""

    old: str
    new: str
    message: str


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    topic: str
    concept: str
    statement: str
    """Markdown."""
    hints: tuple[str, ...]
    """From the vaguest to the most specific."""
    mistakes: tuple[Mistake, ...]
    labs: tuple[str, ...]
    """The labs for which the solution is the textbook version of a step."""
    has_variable_shape: bool
    """Whether valid results can differ in shape, as trees do."""

    @property
    def package_name(self) -> str:
        return self.id.replace("-", "_")

    @cached_property
    def module_source(self) -> str:
        """The text of `solution.py`, which may import the solutions of earlier exercises."""
        return read_solution_module(self.package_name)

    @cached_property
    def definition(self) -> ast.FunctionDef:
        return parse_definition(self.module_source)

    @property
    def function_name(self) -> str:
        return self.definition.name

    @property
    def parameter_names(self) -> list[str]:
        return [parameter.arg for parameter in self.definition.args.args]

    @property
    def function_source(self) -> str:
        """The solution's function alone, without imports or helper functions."""
        return extract_function(self.module_source)

    @property
    def helper_sources(self) -> list[str]:
        """The solutions of the earlier exercises that this one calls."""
        return collect_dependencies(self.module_source)[1]

    def locate_variables(self) -> dict[str, int]:
        """Return, for each variable, the index of a line in `function_source`.

        That is the line that last assigns it or, for a parameter, the first line that reads it.
        """
        nodes = [node for node in ast.walk(self.definition) if isinstance(node, ast.Name)]
        line_numbers: dict[str, int] = {}
        for node in sorted(nodes, key=lambda node: node.lineno):
            if node.id in self.parameter_names:
                line_numbers.setdefault(node.id, node.lineno)
            elif isinstance(node.ctx, ast.Store):
                line_numbers[node.id] = node.lineno
        return {name: number - self.definition.lineno for name, number in line_numbers.items()}

    @property
    def solution(self) -> str:
        """The source of a self-contained file that passes."""
        return self.build_file(self.function_source)

    @property
    def stub(self) -> str:
        """The solution with its body removed. The signature and the docstring remain."""
        docstring = self.definition.body[0]
        lines = self.module_source.splitlines()[self.definition.lineno - 1 : docstring.end_lineno]
        return self.build_file("\n".join([*lines, f"    {STUB_STATEMENT}"]))

    def build_file(self, function_source: str) -> str:
        """Return a module with `function_source` and a copy of each function that it builds on."""
        imports, helpers = collect_dependencies(self.module_source)
        blocks = ["\n\n".join(sorted({"import numpy as np", *imports})), function_source]
        if helpers:
            blocks += [
                "# Given, from earlier exercises. You may replace these with your own.",
                *helpers,
            ]
        return "\n\n\n".join(blocks) + "\n"


def read_solution_module(package_name: str) -> str:
    return (EXERCISES_DIRECTORY / package_name / "solution.py").read_text(encoding="utf-8")


def parse_definition(source: str) -> ast.FunctionDef:
    (definition,) = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return definition


def extract_function(source: str) -> str:
    definition = parse_definition(source)
    return "\n".join(source.splitlines()[definition.lineno - 1 : definition.end_lineno])


def collect_dependencies(source: str) -> tuple[list[str], list[str]]:
    """Return a solution's library imports, and the source of every solution that it imports."""
    imports, helpers = [], []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").endswith(".solution"):
            helper_source = read_solution_module(str(node.module).split(".")[-2])
            nested_imports, nested_helpers = collect_dependencies(helper_source)
            imports += nested_imports
            helpers += [extract_function(helper_source), *nested_helpers]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(ast.unparse(node))
    return imports, list(dict.fromkeys(helpers))
