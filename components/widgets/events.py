"""How the page's events are wired, so that every result follows its inputs.

A handler takes a `Visit`, and then its inputs by name. It returns new values by component. An error of ours becomes a
notice beside its control, and the inputs stay as they are. The browser's half is `static/results.js`.

`Events` has one method for each kind of event:

- `call` answers at once.
- `view` keeps a result up to date while its tab is open.
- `action` makes a result when asked, and withdraws it when its inputs change.
- `task` changes the workspace, and goes on if the page is closed.
- `hand_over` has the browser save or copy a text.
"""

import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr
from gradio.events import Dependency
from pydantic import BaseModel, Field, ValidationError

from tokenloupe.errors import TokenloupeError
from tokenloupe.output.html import problem_html, progress_html

from ..services import Services
from ..visit import Updates, Visit

_TICK_SECONDS = 0.4
_CANCEL = '<button type="button" class="tl-button" data-cancel="{}">Cancel</button>'
_AFTER_THIS_UPDATE = "new Promise(resolve => setTimeout(resolve))"

Handler = Callable[..., Updates]
Named = Mapping[str, Any]
"""Components, by the name of the handler's argument that gets each one's value."""


class Stamp(BaseModel):
    """What the browser puts on each request."""

    key: str = Field(max_length=100, repr=False)
    page: str = Field(default="", max_length=100)
    """Tells apart the pages that one browser has open."""
    ticket: int = 0
    """Rises each time that a result is asked for, or its inputs change."""


class Events:
    def __init__(self, services: Services, active_tab: gr.Textbox) -> None:
        self._services = services
        self._active_tab = active_tab
        self._stamp = gr.Textbox(visible=False, elem_id="stamp")

    def call(
        self,
        triggers: Sequence[Any],
        handler: Handler,
        inputs: Named,
        outputs: Sequence[Any],
        *,
        problems: gr.HTML | None = None,
        with_data: bool = False,
        queue: bool = True,
    ) -> Dependency:
        """A quick answer. With `with_data`, the handler also gets `event`, the data that its trigger sent."""

        def respond(event: gr.EventData, stamp: str, *values: Any) -> object:
            arguments = _arguments(inputs, values, event if with_data else None)
            try:
                visit = self._visit(_read_stamp(stamp))
                with visit.interruptible():
                    updates = handler(visit, **arguments)
            except TokenloupeError as error:
                if problems is None:
                    raise gr.Error(str(error), print_exception=False) from None
                return {problems: problem_html(str(error))}
            if not outputs and problems is None:
                return None
            return updates or gr.skip()

        # Triggers that fire together slip past `always_last`: each would send a half-updated page.
        start = triggers[0] if len(triggers) == 1 else after_update(triggers).then
        return self._wire(start, respond, "", list(inputs.values()), [*outputs, problems], with_data, queue=queue)

    def view(
        self,
        tab: str,
        triggers: Sequence[Any],
        handler: Handler,
        inputs: Named,
        results: Sequence[Any],
        *,
        status: gr.HTML | None = None,
        also: Sequence[Any] = (),
    ) -> Dependency:
        """A result that is drawn again at each trigger while `tab` is open, and is marked as busy until then.

        Progress and errors go to `status`, or else to the first result. `also` are other outputs.
        """

        def draw(visit: Visit, active_tab: str, **arguments: Any) -> Updates:
            return handler(visit, **arguments) if active_tab == tab else {}

        name = results[0].elem_id
        begun = in_browser(triggers, _marking(name, results, "busy"))
        return self._stream(begun.then, name, draw, {"active_tab": self._active_tab, **inputs}, results, status, also)

    def action(
        self,
        trigger: Any,
        handler: Handler,
        inputs: Named,
        results: Sequence[Any],
        *,
        status: gr.HTML,
        withdrawn_by: Sequence[Any],
    ) -> Dependency:
        """A result that is made when asked for, and is withdrawn at any of `withdrawn_by`, even on its way."""
        name = results[0].elem_id
        withdraw = _marking(name, results, "withdrawn")
        in_browser(withdrawn_by, withdraw)
        return self._stream(in_browser([trigger], withdraw).then, name, handler, inputs, results, status, ())

    def task(
        self,
        trigger: Any,
        handler: Handler,
        inputs: Named,
        outputs: Sequence[Any] = (),
        *,
        status: gr.HTML,
        with_data: bool = False,
    ) -> Dependency:
        """Work that changes the workspace. It goes on if the page does not, and every page then catches up."""
        name = str(status.elem_id)

        def work(visit: Visit, arguments: dict[str, Any]) -> Updates:
            with visit.workspace.working():
                return handler(visit, **arguments)

        def respond(event: gr.EventData, stamp: str, *values: Any) -> Iterator[Updates]:
            running = self._running(name, stamp)
            arguments = _arguments(inputs, values, event if with_data else None)
            future = running.start(partial(work, running.visit, arguments))
            yield from running.follow(future, status)
            try:
                yield {status: ""} | future.result()
            except TokenloupeError as error:
                yield {status: problem_html(str(error))}

        done = self._wire(trigger, respond, name, list(inputs.values()), [*outputs, status], with_data, is_task=True)
        in_browser([done.then], "() => tokenloupe.catchUp()")
        return done

    def hand_over(
        self, trigger: Any, make: Callable[..., dict[str, str]], inputs: Named, how: str, *, with_data: bool = False
    ) -> None:
        """Pass a text to the browser without writing it to disk. `how` is `save` or `copy`."""
        parcel = gr.JSON(visible=False)

        def pack(visit: Visit, **arguments: Any) -> Updates:
            try:
                return {parcel: make(visit, **arguments)}
            except TokenloupeError as error:
                return {parcel: {"problem": str(error)}}

        packed = self.call([trigger], pack, inputs, [parcel], with_data=with_data)
        in_browser([packed.success], f"parcel => tokenloupe.{how}(parcel)", [parcel])

    def _stream(
        self,
        start: Any,
        name: str,
        handler: Handler,
        inputs: Named,
        results: Sequence[Any],
        status: gr.HTML | None,
        also: Sequence[Any],
    ) -> Dependency:
        """Send progress and then the result, with the ticket that tells the browser whether it is still wanted."""
        answered = gr.Number(visible=False, precision=0)
        notices = status or results[0]
        blank = {result: _blank(result) for result in results}

        def respond(event: gr.EventData, stamp: str, *values: Any) -> Iterator[Updates]:
            running = self._running(name, stamp)
            future = running.start(partial(handler, running.visit, **_arguments(inputs, values, None)))
            try:
                yield from running.follow(future, notices)
            finally:
                running.visit.stop("The page was closed.")
            # On a slow line Gradio loses a generator's earlier updates, so this last one holds the whole result.
            last: Updates = {answered: running.stamp.ticket}
            if status:
                last[status] = ""
            try:
                last |= future.result()
            except TokenloupeError as error:
                if not running.is_replaced:
                    last |= {result: copy(value) for result, value in blank.items()}  # Gradio consumes an update.
                    last[notices] = problem_html(str(error))
            yield last

        done = self._wire(start, respond, name, list(inputs.values()), [*results, *also, notices, answered], False)
        in_browser([done.then], f"ticket => tokenloupe.answered('{name}', ticket)", [answered])
        return done

    def _wire(
        self,
        start: Any,
        respond: Callable[..., object],
        name: str,
        inputs: list[Any],
        outputs: Sequence[Any],
        with_data: bool,
        *,
        is_task: bool = False,
        queue: bool = True,
    ) -> Dependency:
        event: Dependency = start(
            respond,
            [self._stamp, *inputs],
            list(dict.fromkeys(filter(None, outputs))),
            queue=queue,
            js=f"(_, ...values) => [tokenloupe.stamp('{name}', {json.dumps(is_task)}), ...values]",
            # The default loses the last keystrokes. A trigger that carries data of its own must never be dropped.
            trigger_mode="multiple" if with_data else "always_last",
            show_progress="hidden",
            show_progress_on=[],  # Even hidden, each output's progress costs the browser a search of the whole page.
            api_visibility="private",
            concurrency_limit=None,
        )
        return event

    def _visit(self, stamp: Stamp) -> Visit:
        return Visit(self._services, self._services.workspaces.open(stamp.key), stamp.key)

    def _running(self, name: str, stamp: str) -> "_Running":
        read = _read_stamp(stamp)
        return _Running(self._visit(read), name, read)


def in_browser(triggers: Sequence[Any], js: str, inputs: Sequence[Any] = (), outputs: Sequence[Any] = ()) -> Dependency:
    """An event that sends no request."""
    # `gr.on` does not take a `.then`.
    start = triggers[0] if len(triggers) == 1 else partial(gr.on, list(triggers))
    event: Dependency = start(
        None, list(inputs), list(outputs), js=js, api_visibility="private", show_progress="hidden"
    )
    return event


def after_update(triggers: Sequence[Any]) -> Dependency:
    """An event whose `then` runs once every component of the update that fired a trigger has its new value."""
    return in_browser(triggers, f"() => {_AFTER_THIS_UPDATE}")


def changes(*components: Any) -> list[Any]:
    return [component.change for component in components]


def show_by_choice(triggers: Sequence[Any], choice: gr.Radio, parts: Mapping[Any, Sequence[str]]) -> None:
    """Show each of `parts` only while `choice` has one of that part's values."""
    values = json.dumps(list(parts.values()))
    updates = f"{values}.map(own => ({{ __type__: 'update', visible: own.includes(chosen) }}))"
    in_browser([choice.change, *triggers], f"chosen => {updates}", [choice], list(parts))


@dataclass(frozen=True)
class _Running:
    """A handler on a thread of its own, so that the page can show its progress and stop it."""

    visit: Visit
    name: str
    stamp: Stamp

    @property
    def is_replaced(self) -> bool:
        return self.stamp.ticket < self.visit.workspace.newest_tickets.get((self.stamp.page, self.name), 0)

    @property
    def is_cancelled(self) -> bool:
        return self.stamp.ticket == self.visit.workspace.cancelled_tickets.get((self.stamp.page, self.name))

    def start(self, work: Callable[[], Updates]) -> Future[Updates]:
        future: Future[Updates] = Future()

        def run() -> None:
            try:
                with self.visit.interruptible():
                    updates = work()
                future.set_result(updates)
            except BaseException as error:  # noqa: BLE001 (raised again where the result is taken)
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future

    def follow(self, future: Future[Updates], status: object) -> Iterator[Updates]:
        """Yield the progress at each tick, which is also when Gradio notices that the page has gone."""
        while not wait([future], timeout=_TICK_SECONDS).done:
            if self.is_replaced or self.is_cancelled:
                self.visit.stop("This was cancelled.")
            updates = self.visit.so_far
            self.visit.so_far = {}
            progress = progress_html(*self.visit.stage or ("Working", None))
            yield {status: f'<div class="tl-working">{progress}{_CANCEL.format(self.name)}</div>'} | updates


def _marking(name: str, results: Sequence[Any], mark: str) -> str:
    """A script that marks the results as "busy" or "withdrawn", and takes a new ticket for them."""
    ids = json.dumps([result.elem_id for result in results])
    return f"() => {{ tokenloupe.outdate('{name}', {ids}, '{mark}'); return {_AFTER_THIS_UPDATE}; }}"


def _blank(result: Any) -> object:
    return "" if isinstance(result, gr.HTML) else gr.update(visible=False)


def _read_stamp(stamp: str | None) -> Stamp:
    try:
        return Stamp.model_validate_json(stamp or "")
    except ValidationError:
        return Stamp(key="")


def _arguments(inputs: Named, values: Sequence[Any], event: gr.EventData | None) -> dict[str, Any]:
    arguments = dict(zip(inputs, values, strict=True))
    if event is not None:
        arguments["event"] = event
    return arguments
