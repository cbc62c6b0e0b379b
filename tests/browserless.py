"""A visitor that sends the page's events as a browser would, without the cost of one."""

import json
import uuid
from functools import cache

import httpx2


@cache
def _layout(url):
    config = httpx2.get(f"{url}/config").json()
    props = {each["id"]: each["props"] for each in config["components"]}
    events = {each["id"]: each for each in config["dependencies"]}
    for event in events.values():
        # Several triggers reach their handler through one step in the browser.
        if (before := events.get(event["trigger_after"])) and not before["backend_fn"]:
            event["targets"] = before["targets"]
    return props, [each for each in events.values() if each["backend_fn"]]


def _lines(stream):
    """The client's own `iter_lines` stops at 1 MB, and a chart can be more."""
    rest = b""
    for chunk in stream.iter_bytes():
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole


class Browserless:
    """Widgets are named by their `elem_id`."""

    def __init__(self, url):
        self._props, self._events = _layout(url)
        self._ids = {props["elem_id"]: id_ for id_, props in self._props.items() if props.get("elem_id")}
        self._values = {}
        self._session = uuid.uuid4().hex
        self._client = httpx2.Client(base_url=f"{url}/gradio_api", timeout=600, verify=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.close()

    def __getitem__(self, name):
        return self._value(self._ids[name])

    def __setitem__(self, name, value):
        self._values[self._ids[name]] = value

    def upload(self, path):
        reply = self._client.post("/upload", files={"files": (path.name, path.read_bytes())})
        assert reply.status_code == 200, reply.text
        return {"path": reply.json()[0], "orig_name": path.name, "meta": {"_type": "gradio.FileData"}}

    def type(self, text, at=0):
        """What the Split tab shows for `text`."""
        asked = {"session": self._session, "text": text, "tokenizers": self["picker"], "options": [], "at": at}
        body = {"session_hash": self._session, "component_id": self._ids["splits"], "fn_name": "draw", "data": asked}
        reply = self._client.post("/component_server/", json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def choose(self, *specs):
        """Set the tokenizers, and wait for them to load."""
        self["picker"] = list(specs)
        self.fire("picker", "change", "choices")

    def fire(self, widget, action, shows, data=None):
        """Run the event that `action` on `widget` sets off and that writes to `shows`. Gives what that then holds."""
        for _ in self.watch(widget, action, shows, data):
            pass
        return self[shows]

    def watch(self, widget, action, shows, data=None):
        """The same, yielding at each update."""
        target = [self._ids[widget], action]
        event = next(each for each in self._events if target in each["targets"] and self._ids[shows] in each["outputs"])
        yield from self._run(event, data)
        for later in self._events:
            if later["trigger_after"] == event["id"]:
                yield from self._run(later, None)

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
        reply = self._client.post("/queue/join" if event["queue"] else "/run/predict", json=body)
        assert reply.status_code == 200, reply.text
        if not event["queue"]:
            yield self._apply(event, reply.json()["data"])
            return
        with self._client.stream("GET", "/queue/data", params={"session_hash": self._session}) as stream:
            for message in (json.loads(line[5:]) for line in _lines(stream) if line.startswith(b"data:")):
                if "output" in message:
                    assert message["success"], message
                    yield self._apply(event, message["output"]["data"])
                if message["msg"] == "process_completed":
                    return

    def _apply(self, event, values):
        for id_, value in zip(event["outputs"], values, strict=False):
            if not (isinstance(value, dict) and value.get("__type__") == "update"):
                self._values[id_] = value
            elif "value" in value:
                self._values[id_] = value["value"]
