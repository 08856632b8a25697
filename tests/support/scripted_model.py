"""A Responses endpoint on loopback (HTTP, SSE and WebSocket) that plays a script to a real SDK.

    script = [search("cancel an invoice"), call("billing.void_invoice", number="F-19"), say("Done.")]
    with ScriptedModel(script) as model:
        model.openai().responses.create(...)        # or give `model.url` to anything as its base URL
    assert model.finished and model.prefix_is_stable

A turn of the script is one step or a list of them. A step is an output item, or a function of the
`Context` that returns one. What the model API refuses gets a 400, is noted in `refused` and uses no turn.
"""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count, pairwise

import openai
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from tests.support.model_rules import Refusal, check_request, loaded_entries
from tests.support.services import serving

_ID_PREFIXES = {"tool_search_call": "tsc", "function_call": "fc", "custom_tool_call": "ctc", "message": "msg"}
_NO_USAGE = {
    "input_tokens": 0,
    "output_tokens": 0,
    "total_tokens": 0,
    "input_tokens_details": {"cached_tokens": 0},
    "output_tokens_details": {"reasoning_tokens": 0},
}


@dataclass
class Context:
    """All that the model sees on one turn, including what `previous_response_id` stands for."""

    body: dict
    items: list

    @property
    def tools(self):
        return self.body.get("tools") or []

    @property
    def callable(self):
        """Each function that is eager or loaded, by path or flat name, as `(namespace, entry)`."""
        found = {}
        for entries, loaded in [(self.tools, False), (loaded_entries(self.items), True)]:
            for entry in entries:
                namespace = entry["name"] if entry["type"] == "namespace" else None
                for member in entry["tools"] if namespace else [entry]:
                    if "name" in member and (loaded or not member.get("defer_loading")):
                        found[".".join(filter(None, [namespace, member["name"]]))] = (namespace, member)
        return found

    @property
    def text(self):
        """The model's own items have ids, and an SDK gives their keys back in another order."""
        items = (json.dumps(item, sort_keys="id" in item) for item in self.items)
        return "".join([json.dumps([self.body.get("instructions"), self.tools]), *items])

    @property
    def results(self):
        kinds = ("function_call_output", "custom_tool_call_output")
        return [item["output"] for item in self.items if item.get("type") in kinds]


def say(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "role": "assistant", "status": "completed", "content": content}


def say_results(context):
    """Ends a conversation by repeating what every function returned."""
    return say(" | ".join(map(str, context.results)))


def search(goal=None, **arguments):
    """A client-executed search; a lone `goal` goes under the first argument that the request declares."""

    def step(context):
        declared = [tool for tool in context.tools if tool["type"] == "tool_search"]
        if not declared or declared[0].get("execution") != "client":
            raise Refusal("The script searches, but no client-executed tool_search is declared.")
        wanted = dict(arguments)
        if goal is not None:
            name, schema = next(iter(declared[0]["parameters"]["properties"].items()))
            wanted[name] = [goal] if schema.get("type") == "array" else goal
        return {"type": "tool_search_call", "execution": "client", "status": "completed", "arguments": wanted}

    return step


def call(path, text=None, /, **arguments):
    """Calls a function that the model can see, under its path or flat name. `text` is the raw input."""

    def step(context):
        visible = context.callable
        found = visible.get(path) or visible.get(path.replace(".", "__"))
        if not found:
            raise Refusal(f"The script calls {path}, but only {sorted(visible)} are loaded.")
        namespace, entry = found
        item = blind_call(entry["name"], text, **arguments)
        if entry["type"] == "custom":
            item = {"type": "custom_tool_call", "name": entry["name"], "input": text}
        namespace = namespace or (entry.get("defer_loading") and entry["name"])
        return item | {"namespace": namespace} if namespace else item

    return step


def blind_call(path, text=None, /, **arguments):
    """Calls a function whether or not it is loaded, as models sometimes do."""
    namespace, _, name = path.rpartition(".")
    text = json.dumps(arguments) if text is None else text
    item = {"type": "function_call", "name": name, "arguments": text, "status": "completed"}
    return item | {"namespace": namespace} if namespace else item


class ScriptedModel:
    def __init__(self, script=(), *, refuse_repeated_namespace=False):
        self.refuse_repeated_namespace = refuse_repeated_namespace
        routes = [
            Route("/v1/responses", self._http, methods=["POST"]),
            WebSocketRoute("/v1/responses", self._ws),
        ]
        self.app = Starlette(routes=routes)  # Other providers' routes can be added before it starts.
        self._ids = count(1)
        self._running = ExitStack()
        self.play(script)

    def play(self, script):
        """Starts afresh, so that one running endpoint serves many conversations."""
        self.script = list(script)
        self.contexts = []  # One for each accepted request.
        self.refused = []
        self.stored = {}  # Response id -> its whole context and output. Clear it to make ids expire.
        self._issued = {}
        return self

    def __enter__(self):
        self.url = self._running.enter_context(serving(self.app)) + "/v1"
        return self

    def __exit__(self, *_):
        self._running.close()

    def openai(self):
        return self._running.enter_context(
            openai.OpenAI(base_url=self.url, api_key="scripted", max_retries=0)
        )

    def async_openai(self):
        return openai.AsyncOpenAI(base_url=self.url, api_key="scripted", max_retries=0)

    @property
    def finished(self):
        return not self.script and not self.refused

    @property
    def prefix_is_stable(self):
        """Whether each request's instructions, tools and items began with the last one's, byte for byte."""
        texts = [context.text for context in self.contexts]
        return len(texts) > 1 and all(after.startswith(before) for before, after in pairwise(texts))

    def _respond(self, body, on_connection):
        previous = body.get("previous_response_id")
        known = self.stored | on_connection
        if previous and previous not in known:
            raise Refusal(f"Previous response with id '{previous}' not found.", "previous_response_not_found")
        given = body.get("input") or []
        given = [{"role": "user", "content": given}] if isinstance(given, str) else given
        context = Context(body, known.get(previous, []) + given)
        check_request(context.tools, context.items, self._issued, self.refuse_repeated_namespace)
        if not self.script:
            raise Refusal("The script has no turn left.")
        steps = self.script[0] if isinstance(self.script[0], list) else [self.script[0]]
        output = [self._issue(step(context) if callable(step) else step) for step in steps]
        del self.script[0]
        self.contexts.append(context)
        response_id = f"resp_{next(self._ids)}"
        kept = on_connection if body.get("store") is False else self.stored
        kept[response_id] = context.items + output
        return {
            "id": response_id,
            "object": "response",
            "created_at": 0,
            "model": body.get("model"),
            "status": "completed",
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": _NO_USAGE,
        }

    def _issue(self, item):
        number = next(self._ids)
        item = {"id": f"{_ID_PREFIXES.get(item['type'], 'item')}_{number}"} | item
        if item["type"].endswith("_call"):
            item = {"call_id": f"call_{number}"} | item
            self._issued[item["call_id"]] = item
        return item

    def _error(self, refusal):
        self.refused.append(refusal.message)
        return {
            "type": "invalid_request_error",
            "code": refusal.code,
            "message": refusal.message,
            "param": None,
        }

    async def _http(self, request):
        body = await request.json()
        try:
            response = self._respond(body, {})
        except Refusal as refusal:
            return JSONResponse({"error": self._error(refusal)}, 400)
        if not body.get("stream"):
            return Response(json.dumps(response), media_type="application/json")
        lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(response))
        return Response("".join(lines), media_type="text/event-stream")

    async def _ws(self, socket):
        await socket.accept()
        on_connection = {}
        async for body in socket.iter_json():
            try:
                if body.get("type") != "response.create" or body.keys() & {"stream", "background"}:
                    raise Refusal("Expected response.create, without stream or background.")
                events = _events(self._respond(body, on_connection))
            except Refusal as refusal:
                events = [{"type": "error", "status": 400, "error": self._error(refusal)}]
            for event in events:
                await socket.send_text(json.dumps(event))


def _events(response):
    events = [{"type": "response.created", "response": response | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(response["output"]):
        empty, progress = _progress(item)
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | empty})
        events += [event | {"output_index": index, "item_id": item["id"]} for event in progress]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": response})
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def _progress(item):
    """What an item lacks when it is announced, and the events that fill it in."""
    match item["type"]:
        case "tool_search_call":
            return {"arguments": {}, "status": "in_progress"}, []
        case "function_call":
            return {"arguments": "", "status": "in_progress"}, [
                {"type": "response.function_call_arguments.delta", "delta": item["arguments"]},
                {"type": "response.function_call_arguments.done", "arguments": item["arguments"]},
            ]
        case "message":
            part = item["content"][0]
            events = [
                {"type": "response.content_part.added", "part": part | {"text": ""}},
                {"type": "response.output_text.delta", "delta": part["text"], "logprobs": []},
                {"type": "response.output_text.done", "text": part["text"], "logprobs": []},
                {"type": "response.content_part.done", "part": part},
            ]
            return {"content": [], "status": "in_progress"}, [
                event | {"content_index": 0} for event in events
            ]
    return {}, []
