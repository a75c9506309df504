"""The explorer in a real terminal, against a bare Textual app."""

import re
import statistics
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.data import FEATURES, create_numeric_file, create_ratings_file
from benchmarks.results import MLSCOPE, Case, Result, Run
from benchmarks.terminal import LEFT, RIGHT, Terminal, launch_program
from mlscope.content.concepts.library import get_concept_topics
from mlscope.labs.core.address import Address
from mlscope.labs.core.registry import list_lab_ids, load_lab_class
from mlscope.labs.core.view import open_view

STEP_PATTERN = re.compile(r"step (\d+) of (\w+)")
PROGRESS_PATTERN = re.compile(r"\d% .*cancels")
CARD_PATTERN = re.compile(r"\d+ to go")
DEFERRED_BYTES = "Computing…".encode()
QUESTION_TITLE = "Predict the next step"
REGRESSION_LABS = ("descent", "linear", "regularization")
KEY_REPEATS_PER_SECOND = 30
LINK_BYTES_PER_SECOND = 1e6 / 8

make_result = partial(Result, goal="within")


class Response(NamedTuple):
    """What one key made the program write."""

    milliseconds: float
    byte_count: int


class Baseline(NamedTuple):
    key_milliseconds: float
    megabytes: float


def iter_cases(run: Run) -> Iterator[Case]:
    for lab in list_lab_ids():
        yield f"{lab} keys", partial(measure_lab_keys, run, lab)
        if not run.quick:
            yield f"{lab} held", partial(measure_held_key, run, lab)
            if "holdout" in load_lab_class(lab).get_settings():
                yield f"{lab} large", partial(measure_large_fit, run, lab)
    yield "quiz", partial(measure_quiz, run)
    yield "pages", partial(measure_pages, run)
    yield "dialog", partial(measure_dialog, run)
    if not run.quick:
        yield "growth", partial(measure_memory_growth, run)


@contextmanager
def open_program(
    run: Run, command: list[str], ready_pattern: re.Pattern[str] = STEP_PATTERN
) -> Iterator[tuple[Terminal, float]]:
    """Yield a program that has gone idle, and the milliseconds until it matched the pattern."""
    with launch_program(command, run.create_environment()) as terminal:
        milliseconds = 1000 * (terminal.wait_until(ready_pattern.search) - terminal.started_at)
        terminal.read_output(0.5, idle_timeout=0.5)
        yield terminal, milliseconds


def time_launch(run: Run, command: list[str]) -> float:
    with launch_program(command, run.create_environment()) as terminal:
        return 1000 * (terminal.wait_until(STEP_PATTERN.search) - terminal.started_at)


def get_bare_command() -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("bare_app.py"))]


def measure_baseline(run: Run) -> Baseline:
    """Each case measures its own, since a virtual machine's speed drifts over minutes."""
    with open_program(run, get_bare_command()) as (terminal, _):
        key_milliseconds = get_median(time_keys(terminal, [RIGHT] * 20))
        return Baseline(key_milliseconds, terminal.get_resident_megabytes())


def time_keys(terminal: Terminal, keys: Iterable[str]) -> list[Response]:
    """Time each key to the last byte of its response. A key that writes nothing is left out.

    If a panel is deferred, the response ends with the first picture, which has its stand-in.
    """
    responses = []
    for key in keys:
        sent_at = terminal.send_keys(key)
        chunks = terminal.read_output(1, idle_timeout=0.08)
        while PROGRESS_PATTERN.search(terminal.get_text()) and perf_counter() < sent_at + 30:
            chunks += terminal.read_output(1, idle_timeout=0.08)
        if chunks:
            last = next((chunk for chunk in chunks if DEFERRED_BYTES in chunk.data), chunks[-1])
            milliseconds = 1000 * (last.arrived_at - sent_at)
            responses.append(Response(milliseconds, sum(len(chunk.data) for chunk in chunks)))
    return responses


def get_median(responses: list[Response]) -> float:
    return statistics.median(response.milliseconds for response in responses)


def get_95th_percentile(responses: list[Response]) -> float:
    times = [response.milliseconds for response in responses]
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def iter_step_keys(terminal: Terminal) -> Iterator[str]:
    """Yield arrows that run along the timeline and back, so that each one changes the step."""
    step, last_step = map(int, STEP_PATTERN.findall(terminal.get_text())[-1])
    return islice(cycle([RIGHT] * last_step + [LEFT] * last_step), step, None)


def summarize_keys(row: str, responses: list[Response], bare: Baseline) -> Iterator[Result]:
    result, bare_key = partial(make_result, "Keys", row), bare.key_milliseconds
    kilobytes = statistics.median(response.byte_count for response in responses) / 1000
    yield result("key", get_median(responses), bare_key, "ms", 5)
    yield result("key, 95th", get_95th_percentile(responses), bare_key, "ms", 10)
    yield result("written", kilobytes, None, "KB", 4)


def measure_lab_keys(run: Run, lab: str) -> Iterator[Result]:
    result, bare, command = partial(make_result, "Keys", lab), measure_baseline(run), [MLSCOPE, lab]
    with open_program(run, command) as (terminal, _):
        steps = time_keys(terminal, islice(iter_step_keys(terminal), 12 if run.quick else 24))
        changes = dict(islice(time_setting_changes(terminal, lab), 2 if run.quick else 6))
        questions = time_questions(terminal, 4 if run.quick else 8)
        terminal.read_output(0.7)
        cpu_seconds = terminal.get_cpu_seconds()
        idle_byte_count = sum(len(chunk.data) for chunk in terminal.read_output(1))
        cpu_seconds = terminal.get_cpu_seconds() - cpu_seconds
        megabytes = terminal.get_resident_megabytes()
    launches = [(time_launch(run, command), time_launch(run, get_bare_command())) for _ in range(3)]
    launch, bare_launch = map(min, zip(*launches, strict=True))
    yield result("launch", launch, bare_launch, "ms", 2)
    yield from summarize_keys(lab, steps, bare)
    if questions:
        yield result("question", get_median(questions), bare.key_milliseconds, "ms", 5)
    yield result("setting", get_median(list(changes.values())), bare.key_milliseconds, "ms", 15)
    name = max(changes, key=changes.__getitem__)
    slowest = changes[name].milliseconds
    yield result("slowest setting", slowest, bare.key_milliseconds, "ms", 15, variant=name)
    yield make_result("Resources", lab, "memory", megabytes, bare.megabytes, "MB", 2.5)
    yield make_result("Resources", lab, "idle output", idle_byte_count, None, "B", 0)
    # The kernel counts in ticks of 10 ms, and Textual's input thread earns one now and then.
    yield make_result("Resources", lab, "idle CPU", round(1000 * cpu_seconds), None, "ms", 10)


def time_setting_changes(terminal: Terminal, lab: str) -> Iterator[tuple[str, Response]]:
    """Move each setting in turn one value from its default."""
    for control in open_view(Address(lab)).controls:
        if control.values:
            key = "+" if control.get_adjacent_value(control.value, 1) != control.value else "-"
            yield from ((control.name, response) for response in time_keys(terminal, key))
        time_keys(terminal, ["0]"])


def time_questions(terminal: Terminal, step_count: int) -> list[Response]:
    """In ask mode, time each arrow that shows a question, and answer it with 1."""
    responses = []
    time_keys(terminal, ["ga"])
    for _ in range(step_count):
        response = time_keys(terminal, [RIGHT])
        if QUESTION_TITLE in (text := terminal.get_text()):
            responses += response
            time_keys(terminal, ["1\r" if "Answer:" in text else "1"])
    return responses


def measure_quiz(run: Run) -> Iterator[Result]:
    card_count = 6 if run.quick else 20
    command = [MLSCOPE, "quiz", "--new", str(card_count)]
    with open_program(run, command, CARD_PATTERN) as (terminal, _):
        responses = time_keys(terminal, " 3" * card_count)
    yield from summarize_keys("quiz", responses, measure_baseline(run))


def measure_pages(run: Run) -> Iterator[Result]:
    """Open concept after concept. Each page brings its lab, which may not yet be imported."""
    page_ids = list(get_concept_topics())[: 15 if run.quick else None]
    responses = []
    with open_program(run, [MLSCOPE]) as (terminal, _):
        for page_id in page_ids:  # By its id, since n stops at each topic's test.
            time_keys(terminal, [f":concept:{page_id}"])
            responses += time_keys(terminal, "\r")
    result = partial(make_result, "Whole app", "open a page")
    bare_key = measure_baseline(run).key_milliseconds
    yield result("median", get_median(responses), bare_key, "ms", 15)
    yield result("95th", get_95th_percentile(responses), bare_key, "ms", 15)


def measure_dialog(run: Run) -> Iterator[Result]:
    """Reopen the search dialog, and type in it."""
    with open_program(run, [MLSCOPE, "tree"]) as (terminal, _):
        time_keys(terminal, "/a\x7f\x7f")  # The first use builds the screen and the index.
        reopenings = time_keys(terminal, "/\x7f" * 8)[::2]
        characters = time_keys(terminal, "/gradient descent")[1:]
    bare_key = measure_baseline(run).key_milliseconds
    result = partial(make_result, "Whole app")
    yield result("reopen a dialog", "median", get_median(reopenings), bare_key, "ms", 15)
    yield result("type a character", "median", get_median(characters), bare_key, "ms", 8)


def measure_held_key(run: Run, lab: str) -> Iterator[Result]:
    """The link queues whatever it cannot yet carry, as ssh does, and never slows the writer."""
    with open_program(run, [MLSCOPE, lab]) as (terminal, _):
        chunks, started_at = [], perf_counter()
        for index, key in enumerate(islice(iter_step_keys(terminal), 5 * KEY_REPEATS_PER_SECOND)):
            due_at = started_at + index / KEY_REPEATS_PER_SECOND
            chunks += terminal.read_output(due_at - perf_counter())
            released_at = terminal.send_keys(key)
        chunks += terminal.read_output(0.3, idle_timeout=0.3)
    delivered_at = started_at
    for chunk in chunks:
        delivered_at = max(delivered_at, chunk.arrived_at) + len(chunk.data) / LINK_BYTES_PER_SECOND
    lag = 1000 * max(0, delivered_at - released_at)
    yield make_result("Resources", lab, "held key", lag, None, "ms", 150)


def measure_large_fit(run: Run, lab: str) -> Iterator[Result]:
    """Press Tab while a lab reads and fits 100,000 rows, and then quit."""
    is_ratings = lab == "recommender"
    path = create_ratings_file(run) if is_ratings else create_numeric_file(run)
    target = "rating" if is_ratings else "amount" if lab in REGRESSION_LABS else "label"
    features = [] if is_ratings else ["--features", ",".join(FEATURES)]
    command = [MLSCOPE, lab, "--data", str(path), "--target", target, *features]
    result, latencies = partial(make_result, "100,000 rows", lab), []
    with launch_program(command, run.create_environment()) as terminal:
        display_time = terminal.wait_until(
            lambda text: PROGRESS_PATTERN.search(text) or STEP_PATTERN.search(text)
        )
        yield result("progress or picture", display_time - terminal.started_at, None, "s", None)
        while (
            PROGRESS_PATTERN.search(text := terminal.get_text())
            and perf_counter() < display_time + 2.5
        ):
            sent_at, old_position = terminal.send_keys("\t"), find_focus(text)
            moved_at = terminal.wait_until(lambda text, old=old_position: find_focus(text) != old)
            latencies.append(1000 * (moved_at - sent_at))
        if latencies:
            yield result("key", statistics.median(latencies), None, "ms", 50)
            yield result("slowest key", max(latencies), None, "ms", 50)
        sent_at = terminal.send_keys("q")
        while terminal.process.poll() is None and perf_counter() < sent_at + 30:
            terminal.read_output(0.002)
        yield result("quit", 1000 * (perf_counter() - sent_at), None, "ms", 250)


def find_focus(text: str) -> int:
    """Return the position of the focused pane, which has the heavy border."""
    return text.find("┏")


def measure_memory_growth(run: Run) -> Iterator[Result]:
    """Press 5,000 keys in laps of every lab. The first lap pays for the imports."""
    lap = [
        key
        for lab in list_lab_ids()
        for key in (f":{lab}\r", *[RIGHT, RIGHT, LEFT] * 8, "+", *[LEFT, RIGHT] * 8, "-")
    ]
    with open_program(run, [MLSCOPE, "tree"]) as (terminal, _):
        megabytes = []
        for key in islice(cycle(lap), 5000):
            terminal.send_keys(key)
            terminal.read_output(0.05, idle_timeout=0.05 if key[0] in ":+-" else 0)
            megabytes.append(terminal.get_resident_megabytes())
    first_peak, last_peak = max(megabytes[: len(lap)]), max(megabytes[-len(lap) :])
    result = partial(make_result, "Whole app", "memory over 5,000 keys")
    yield result("peak", max(megabytes), measure_baseline(run).megabytes, "MB", 2.5)
    yield result("last lap / first", last_peak, first_peak, "MB", 1.1)
