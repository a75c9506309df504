"""Conditions on a lab state, such as `recall >= 0.9 and precision > 0.6`. None is run as code.

A name is a metric, a setting, `step`, `steps` or `caption`. `at(rate=0.1, step=3).cost` reads a
name in a neighboring state.
"""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from mlscope.content.errors import UserError, find_name
from mlscope.labs.core.settings import format_setting
from mlscope.labs.core.view import View, open_view

MAX_CONDITION_LENGTH = 500
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: lambda a, b: float(a) + float(b),
    ast.Sub: lambda a, b: float(a) - float(b),
    ast.Mult: lambda a, b: float(a) * float(b),
    ast.Div: lambda a, b: float(a) / float(b) if b else math.nan,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda value, decimals=0: round(float(value), decimals),
    "undefined": math.isnan,
}


def evaluate_condition(condition: str, view: View) -> bool:
    try:
        return bool(_evaluate_node(_parse_condition(condition), view))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise _make_condition_error(condition) from error


def split_condition(condition: str) -> list[str]:
    """Return the operands of the outermost `and`, or else the whole condition."""
    match _parse_condition(condition):
        case ast.BoolOp(ast.And(), operands):
            return [ast.unparse(operand) for operand in operands]
    return [condition]


def list_condition_names(condition: str, include_neighbors: bool = False) -> list[str]:
    """Return the metrics and settings that a condition reads, and optionally those in `at`."""
    nodes = list(ast.walk(_parse_condition(condition)))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]
    if include_neighbors:
        names += [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        names += [node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg]
    return list(dict.fromkeys(names))


def _parse_condition(condition: str) -> ast.expr:
    if len(condition) > MAX_CONDITION_LENGTH:
        raise UserError(f"A condition has at most {MAX_CONDITION_LENGTH} characters.")
    try:
        return ast.parse(condition.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise _make_condition_error(condition) from error


def _make_condition_error(condition: str) -> UserError:
    return UserError(
        f"The condition {condition[:80]!r} cannot be checked. Write one like 'recall >= 0.9'."
    )


def _evaluate_node(node: ast.expr, view: View) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return resolve_name(name, view)
        case ast.BoolOp(op, values):
            join = all if isinstance(op, ast.And) else any
            return join(_evaluate_node(value, view) for value in values)
        case ast.UnaryOp(op, operand):
            return OPERATORS[type(op)](_evaluate_node(operand, view))
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](_evaluate_node(left, view), _evaluate_node(right, view))
        case ast.Compare(left, ops, rights):
            operands = [_evaluate_node(operand, view) for operand in (left, *rights)]
            comparisons = zip(ops, operands, operands[1:], strict=False)
            return all(_compare_values(op, a, b) for op, a, b in comparisons)
        case ast.Call(ast.Name(name), arguments, []):
            return FUNCTIONS[name](*(_evaluate_node(argument, view) for argument in arguments))
        case ast.Attribute(ast.Call(ast.Name("at"), [], changes), name):
            address = view.address
            for change in changes:
                address = address.set(
                    str(change.arg), format_setting(_evaluate_node(change.value, view))
                )
            return resolve_name(name, open_view(address, clamp=True))
    raise ValueError(node)


def _compare_values(op: ast.cmpop, a: Any, b: Any) -> bool:
    if None in (a, b) and not isinstance(op, ast.Eq | ast.NotEq):
        return False  # A limit of none has no size.
    return OPERATORS[type(op)](a, b)


def resolve_name(name: str, view: View) -> Any:
    lab = view.lab
    known = {"step": view.step, "steps": lab.last_step, "caption": view.scene.caption}
    known |= view.scene.metrics
    deferred = view.scene.deferred_metrics
    name = find_name(name, [*known, *deferred, *lab.get_settings()], "metric or setting")
    if name in deferred:
        return deferred[name]()
    return known[name] if name in known else getattr(lab, name)
