"""The lab state that the user has requested, and the newest one that has loaded."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Lock

from mlscope.content.errors import UserError
from mlscope.labs.core.address import Address, Step
from mlscope.labs.core.compare import compare_views
from mlscope.labs.core.progress import progress_listener
from mlscope.labs.core.registry import load_lab_class
from mlscope.labs.core.settings import ChoiceSetting, SettingControl
from mlscope.labs.core.view import View, get_run_key, move_to_step, open_view, validate_address

MAX_PAUSE_SECONDS = 1.0
MAX_PREFETCH_SECONDS = 0.1
"""After a slower load the next step is not prefetched, since any other key would wait for it."""
EXTRA_PANEL_IDS = ("why", "compare")
"""The panels that `r`, `i` and `p` add. They are numbered after the lab's own."""


class LoadCancelled(BaseException):
    """Not an Exception, so that no handler in a lab or a file reader can swallow it."""


@dataclass(eq=False)
class LoadRequest:
    addresses: tuple[Address, ...]
    """The requested state, and then its fallbacks."""
    pinned: Address | None
    defers_panels: bool = True
    created_at: float = field(default_factory=time.monotonic)
    progress: tuple[str, float] = ("Working", 0)
    """The activity and the fraction done. The worker thread writes this and the fields below."""
    view: View | None = None
    panel_ids: list[str] = field(default_factory=list)
    rejection: UserError | None = None
    """Why the address before the one that loaded was refused."""
    error: Exception | None = None
    load_seconds: float = 0

    @property
    def is_finished(self) -> bool:
        return bool(self.view or self.error)


class LabController:
    def __init__(self, address: Address) -> None:
        self.pinned: Address | None = None
        self.panel_ids: list[str] = []
        """The ids of the view's panels, in the order of their number keys."""
        self.request: LoadRequest | None = None
        self.background_request: LoadRequest | None = None
        """The view's deferred panels, or else the step that the user is likely to request next."""
        self.prepares_question = False
        """Whether the worker also builds a view's question, which may compute the next round."""
        self.ui_idle = Event()
        """A run pauses at its progress reports while this is clear, so that keys stay fast."""
        self.ui_idle.set()
        self._lock = Lock()
        self._direction = 1
        self._accepted_request: LoadRequest | None = None
        self._previous_request: LoadRequest | None = None
        """The one accepted before, so that ← after → needs no worker."""
        self.open_address(address)

    @property
    def view(self) -> View | None:
        return self._accepted_request.view if self._accepted_request else None

    @property
    def is_loading(self) -> bool:
        return self.request is not None

    @property
    def is_working(self) -> bool:
        """Whether a worker thread is, or soon will be, running a lab."""
        request = self.request or self.background_request
        return self._lock.locked() or bool(request and not request.is_finished)

    def open_address(self, address: Address, *fallbacks: Address) -> None:
        """Request a state, or else the first of `fallbacks` that is valid."""
        self.address = validate_address(address)
        if self.pinned and self.pinned.lab != self.address.lab:
            self.pinned = None
        request = LoadRequest((self.address, *fallbacks), self.pinned)
        for known in (self.background_request, self._previous_request):
            if known and (known.addresses, known.pinned) == (request.addresses, self.pinned):
                request, known.created_at = known, request.created_at
                break
        self.request, self.background_request = request, None

    def request_deferred_panels(self) -> None:
        """Load the view again in the background, with all its panels built."""
        background = self.background_request
        if not self.is_loading and (background is None or background.defers_panels):
            self.background_request = LoadRequest((self.address,), self.pinned, defers_panels=False)

    def go_to_step(self, step: Step) -> None:
        fallbacks = self.request.addresses[1:] if self.request else ()
        self.open_address(*(move_to_step(each, step) for each in (self.address, *fallbacks)))

    def step_by(self, count: int) -> None:
        view, step = self.view, self.address.step
        self._direction = 1 if count > 0 else -1
        if view is None or view.address.lab != self.address.lab:  # The last step is not yet known.
            if step != "last":
                self.go_to_step(max(0, (step or 0) + count))
            return
        step = step if isinstance(step, int) else view.step
        position: float = min(step, view.lab.last_step)
        if self.address == view.address:
            position = view.lab.get_timeline_position(step)
        origin = math.floor(position) if count > 0 else math.ceil(position)
        target = max(0, min(origin + count, view.lab.last_step))
        if (target - position) * count > 0:
            self.go_to_step(target)

    def set_value(self, name: str, value: str) -> None:
        """Change a setting. Those that it invalidates, such as a node, return to their defaults."""
        address = self.address.set(name, value)
        self.open_address(address, remove_dependent_settings(address).set(name, value))

    def adjust_value(self, control: SettingControl, direction: int) -> None:
        pending_values = self.address.values if self.is_loading else {}
        value = pending_values.get(control.name, control.value)
        if (new_value := control.get_adjacent_value(value, direction)) != value:
            self.set_value(control.name, new_value)

    def toggle_pin(self) -> None:
        self.pinned = None if self.pinned else self.address.without("panel")
        self.open_address(self.address.without("panel"))

    def cancel(self) -> None:
        """Return to the loaded view at once. The worker stops at its next progress report."""
        if (loaded := self._accepted_request) and loaded.view:
            self.address, self.pinned = loaded.view.address, loaded.pinned
            self.request, self.background_request = loaded, None

    def load(self, request: LoadRequest) -> None:
        """Fill in `request`, unless a newer one supersedes it. Call this from a worker thread."""
        is_background = request is self.background_request
        if is_background:
            self.ui_idle.wait(MAX_PAUSE_SECONDS)
        run_key = get_run_key(request.addresses[0])

        def listen(activity: str, fraction: float) -> None:
            self.ui_idle.wait(MAX_PAUSE_SECONDS)
            # A newer request for the same run lets a foreground one finish, and reuses the result.
            newest = self.background_request or self.request
            if newest is None or (
                newest is not request
                and (is_background or get_run_key(newest.addresses[0]) != run_key)
            ):
                raise LoadCancelled
            newest.progress = activity, fraction

        with self._lock:
            if request is not (self.background_request or self.request) or request.is_finished:
                return
            token = progress_listener.set(listen)
            try:
                _load_view(request, self.prepares_question)
            except LoadCancelled:
                pass
            except Exception as error:
                request.error = error
            finally:
                progress_listener.reset(token)

    def accept(self, request: LoadRequest) -> None:
        """Take the result of the newest request, which has finished."""
        self.request = self.background_request = None
        if (view := request.view) is None:
            if not request.defers_panels:
                self.background_request = request  # So that it is not retried at this step.
            if self.view and isinstance(request.error, UserError):
                self.address = self.view.address
            return
        self._previous_request, self._accepted_request = self._accepted_request, request
        # An extra panel that was already there keeps its number when the other one is added.
        extra_ids = [id for id in (*self.panel_ids, *EXTRA_PANEL_IDS) if id in EXTRA_PANEL_IDS]
        visible_ids = {panel.id for panel in view.scene.panels}
        self.panel_ids = list(dict.fromkeys(request.panel_ids + extra_ids))
        self.panel_ids = [id for id in self.panel_ids if id in visible_ids]
        # A step beyond this run's end is kept, for a later run that reaches it.
        step = self.address.step
        is_beyond_end = isinstance(step, int) and step > view.step
        self.address = view.address.replace_step(step if is_beyond_end else view.step)
        if view.lab.last_step and request.load_seconds < MAX_PREFETCH_SECONDS:
            self._prefetch_next_step(view)

    def _prefetch_next_step(self, view: View) -> None:
        """Request the next step in the user's direction, or the only neighbor at either end."""
        step = view.step + self._direction
        if not 0 <= step <= view.lab.last_step:
            step = view.step - self._direction
        self.background_request = LoadRequest((move_to_step(self.address, step),), self.pinned)


def remove_dependent_settings(address: Address) -> Address:
    """Return `address` without the settings whose valid values depend on the table or the run."""
    settings = load_lab_class(address.lab).get_settings()
    return address.without(
        *(
            name
            for name, setting in settings.items()
            if setting.view or (isinstance(setting, ChoiceSetting) and callable(setting.options))
        )
    )


def _load_view(request: LoadRequest, prepares_question: bool) -> None:
    started_at = time.monotonic()
    open_requested_view = partial(
        open_view, clamp=True, defer=request.defers_panels and not request.pinned
    )
    *preferred, last = {str(address): address for address in request.addresses}.values()
    for address in preferred:
        try:
            view = open_requested_view(address)
            break
        except UserError as error:
            request.rejection = error
    else:
        address, view = last, open_requested_view(last)
    request.panel_ids = [panel.id for panel in view.scene.panels if panel.id not in EXTRA_PANEL_IDS]
    if request.pinned:
        pinned_view = open_view(request.pinned.replace_step(address.step), clamp=True)
        view = compare_views(pinned_view, view)
    if prepares_question:
        with suppress(Exception):  # It is raised again, and reported, when the question is asked.
            _ = view.question
    request.load_seconds, request.view = time.monotonic() - started_at, view
