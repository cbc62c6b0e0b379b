"""A visitor that sends the page's events as a browser would, without the cost of one."""

import json
import time
import uuid
from functools import cache

import httpx2


@cache
def _layout(url):
    """Each widget's properties by its id, and the events that reach the server."""
    config = httpx2.get(f"{url}/config", timeout=600).json()
    props = {widget["id"]: widget["props"] for widget in config["components"]}
    events = {event["id"]: event for event in config["dependencies"]}
    for event in events.values():
        # Several triggers reach their handler through one step in the browser.
        before = events.get(event["trigger_after"])
        if before and not before["backend_fn"]:
            event["targets"] = before["targets"]
    return props, [event for event in events.values() if event["backend_fn"]]


def _lines(stream):
    """The client's own `iter_lines` stops at 1 MB, and a chart can be more."""
    rest = b""
    for chunk in stream.iter_bytes():
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole


def _messages(stream):
    for line in _lines(stream):
        if line.startswith(b"data:"):
            yield json.loads(line.removeprefix(b"data:"))


class Browserless:
    """Widgets are named by their `elem_id`."""

    def __init__(self, url, key=None):
        """With another's `key`, it is a second page in the same browser."""
        self._props, self._events = _layout(url)
        self._url = url
        self._ids = {}
        for id_, props in self._props.items():
            if props.get("elem_id"):
                self._ids[props["elem_id"]] = id_
        self._values = {}
        self._session = uuid.uuid4().hex
        self.key = key or uuid.uuid4().hex
        self["stamp"] = json.dumps({"key": self.key})
        # The server closes a connection after five idle seconds, and a request that is sent just then is lost.
        limits = httpx2.Limits(keepalive_expiry=1)
        self._client = httpx2.Client(base_url=f"{url}/gradio_api", timeout=600, verify=False, limits=limits)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.close()

    def __getitem__(self, name):
        return self._value(self._ids[name])

    def __setitem__(self, name, value):
        self._values[self._ids[name]] = value

    def send(self, *paths, is_project=False):
        """Announce files and send them, with no event. Gives the server's answer: their `paths`, or a `problem`."""
        files = [(path.name, path.stat().st_size) for path in paths]
        announcement = {"key": self.key, "files": files, "is_project": is_project}
        answer = self._client.post(f"{self._url}/upload", json=announcement).json()
        for path, id_ in zip(paths, answer.get("paths", ()), strict=False):
            self._client.put(f"{self._url}/upload", params={"path": id_}, content=path.read_bytes()).raise_for_status()
        return answer

    def upload(self, widget, shows, *paths):
        """Choose files with an upload button. Gives its refusal, or else what `shows` then holds."""
        answer = self.send(*paths, is_project="data-project" in self[widget])
        if "problem" in answer:
            return answer["problem"]
        status = self.fire(widget, "upload", shows, answer)
        self.catch_up()
        return status

    def use_corpus(self, *paths):
        """Gives the problem, if there is one."""
        return self.upload("corpus-files", "corpus-status", *paths)

    def save_project(self):
        """Gives the file's bytes."""
        (event,) = (event for event in self._events if [self._ids["project-save"], "submit"] in event["targets"])
        list(self._run(event, {"settings": {"corpus": self["corpus"]}}))
        return self.download(self._value(event["outputs"][0]))

    def download(self, token):
        return self._client.get(f"{self._url}/download/{token}").raise_for_status().content

    def press(self, widget, action, data=None):
        """Run an event whose outputs do not matter."""
        for event in self._events:
            if [self._ids[widget], action] in event["targets"]:
                list(self._run(event, data))

    def correct(self, word, gap):
        """Cut a word of the chosen corpus in the Train tab's list. Gives the list's answer."""
        edit = {"id": uuid.uuid4().hex, "action": "cut", "word": word, "gap": gap}
        return self._call("checking", "exchange", {"key": self.key, "corpus": self["corpus"], "edits": [edit]})

    def catch_up(self):
        """Select what is new in the workspace, and unselect what has gone."""
        if not self["revision"]:
            self["revision"] = "none:0:0"
        return self.fire("presence", "input", "belongings")

    def pulse(self):
        return self._call("presence", "pulse", {"key": self.key})

    def wait_for_job(self):
        """Gives what the Train tab then says."""
        while self.pulse()["working"]:
            time.sleep(0.1)
        self.catch_up()
        return self.show("train", "train-status") + self["train-finding"]

    def show(self, tab, result):
        """Open a tab, and give one of its results."""
        self["active"] = tab
        return self.fire(f"refresh-{tab}", "change", result)

    def type(self, text, at=0):
        """What the Split tab shows for `text`."""
        asked = {"key": self.key, "text": text, "tokenizers": self["picker"], "options": [], "at": at}
        return self._call("splits", "draw", asked)

    def choose(self, *specs):
        """Set the tokenizers, and wait for them to load."""
        self["picker"] = list(specs)
        self.fire("picker", "change", "picker-problems")

    def fire(self, widget, action, shows, data=None):
        """Run the event that `action` on `widget` sets off and that writes to `shows`. Gives what that then holds."""
        for _ in self.watch(widget, action, shows, data):
            pass
        return self[shows]

    def watch(self, widget, action, shows, data=None):
        """The same, yielding at each update."""
        event = self._find_event(widget, action, shows)
        yield from self._run(event, data)
        for later in self._events:
            if later["trigger_after"] == event["id"]:
                yield from self._run(later, None)

    def _find_event(self, widget, action, shows):
        target = [self._ids[widget], action]
        for event in self._events:
            if target in event["targets"] and self._ids[shows] in event["outputs"]:
                return event
        raise LookupError(f"No {action} event of {widget} writes to {shows}.")

    def _call(self, widget, function, data):
        body = {"session_hash": self._session, "component_id": self._ids[widget], "fn_name": function, "data": data}
        return self._post("/component_server/", json=body)

    def _post(self, route, **content):
        reply = self._client.post(route, **content)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def _value(self, id_):
        return self._values.get(id_, self._props[id_].get("value"))

    def _run(self, event, data):
        body = {
            "fn_index": event["id"],
            "session_hash": self._session,
            "data": [self._value(id_) for id_ in event["inputs"]],
            "event_data": data,
            "simple_format": True,
        }
        if not event["queue"]:
            reply = self._post("/run/predict", json=body)
            yield self._apply(event, reply["data"])
            return
        self._post("/queue/join", json=body)
        with self._client.stream("GET", "/queue/data", params={"session_hash": self._session}) as stream:
            for message in _messages(stream):
                if "output" in message:
                    assert message["success"], message
                    yield self._apply(event, message["output"]["data"])
                if message["msg"] == "process_completed":
                    return

    def _apply(self, event, values):
        for id_, value in zip(event["outputs"], values, strict=False):
            is_update = isinstance(value, dict) and value.get("__type__") == "update"
            if not is_update:
                self._values[id_] = value
            elif "value" in value:
                self._values[id_] = value["value"]
