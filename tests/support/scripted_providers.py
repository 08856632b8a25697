"""`ScriptedModel` with two more endpoints, Chat Completions and Anthropic Messages, playing the same scripts.

A request is checked by its own API's rules and then shown to the script's steps as Responses items.
"""

import json
import re
from collections import Counter
from functools import partial
from itertools import pairwise

from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support import scripted_model
from tests.support.model_rules import Refusal
from tests.support.oracle import refusals
from tests.support.scripted_model import Context, ScriptedModel, search

_PROPERTY_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_BLOCK_KEYS = {
    "text": {"text", "citations"},
    "image": {"source"},
    "tool_use": {"id", "name", "input", "caller"},
    "tool_result": {"tool_use_id", "content", "is_error"},
    "tool_reference": {"tool_name"},
    "tool_addition": {"tool"},
}


def call(*path_and_text, **arguments):
    """As pydantic-ai records of the live API, what `additional_tools` added is called in its own namespace."""

    def step(context):
        item = scripted_model.call(*path_and_text, **arguments)(context)
        declared = any(tool.get("name") == item["name"] for tool in context.tools)
        return item if declared else {"namespace": item["name"]} | item

    return step


def find(goal):
    """Searches in whichever way the request offers."""

    def step(context):
        native = any(tool["type"] == "tool_search" for tool in context.tools)
        return (search(goal) if native else call("toolsearch", goal=goal))(context)

    return step


class ScriptedProviders(ScriptedModel):
    def __init__(self, script=()):
        super().__init__(script)
        for path, read, write in [
            ("/v1/chat/completions", _read_chat, _write_chat),
            ("/v1/messages", _read_anthropic, _write_anthropic),
        ]:
            self.app.routes.append(Route(path, partial(self._serve, read, write), methods=["POST"]))

    @property
    def only_grows(self):
        """Whether each request's tools began with the last one's, and its items too, byte for byte."""
        texts = [(json.dumps(c.tools)[:-1], json.dumps(c.items)[:-1]) for c in self.contexts]
        return all(b.startswith(a) for pair in pairwise(texts) for a, b in zip(*pair, strict=True))

    async def _serve(self, read, write, request):
        body = await request.json()
        try:
            context = read(body)
            if not self.script:
                raise Refusal("The script has no turn left.")
            steps = self.script[0] if isinstance(self.script[0], list) else [self.script[0]]
            output = [self._issue(step(context) if callable(step) else step) for step in steps]
        except Refusal as refusal:
            return JSONResponse({"type": "error", "error": self._error(refusal)}, 400)
        del self.script[0]
        self.contexts.append(context)
        texts = [item["content"][0]["text"] for item in output if item["type"] == "message"]
        calls = [item for item in output if item["type"] == "function_call"]
        return JSONResponse({"id": output[0]["id"], "model": body["model"]} | write(texts, calls))


def _require(holds, message):
    if not holds:
        raise Refusal(message)


def _check_functions(entries):
    repeated = [name for name, uses in Counter(entry["name"] for entry in entries).items() if uses > 1]
    _require(not repeated, f"Tool names must be unique: {repeated}.")
    for fault in refusals(entries):
        raise Refusal(fault)


def _result(output):
    return {"type": "function_call_output", "output": output}


def _read_chat(body):
    tools = body.get("tools", [])
    _require(len(tools) <= 128, f"Invalid 'tools': at most 128, but got {len(tools)}.")
    for tool in tools:
        _require(tool.keys() == {"type", "function"}, f"Unknown parameter in {tool}.")
        known = {"name", "description", "parameters", "strict"}
        _require(tool["function"].keys() <= known, f"Unknown parameter in {tool}.")
    entries = [{"type": "function", "strict": False} | tool["function"] for tool in tools]
    _check_functions(entries)
    items, waiting = [], set()
    for message in body["messages"]:
        if message["role"] == "tool":
            _require(message["tool_call_id"] in waiting, "A tool message must follow its tool call.")
            _require(isinstance(message["content"], str), "A tool message holds only text.")
            waiting.remove(message["tool_call_id"])
            items.append(_result(message["content"]) | {"as_sent": message})
        else:
            _require(not waiting, f"These tool calls have no tool message: {waiting}.")
            waiting = {tool_call["id"] for tool_call in message.get("tool_calls") or ()}
            items.append(message)
    _require(not waiting, f"These tool calls have no tool message: {waiting}.")
    return Context(body | {"tools": entries}, items)


def _write_chat(texts, calls):
    message = {"role": "assistant", "content": "".join(texts) or None}
    if calls:
        message["tool_calls"] = [
            {
                "id": c["call_id"],
                "type": "function",
                "function": {"name": c["name"], "arguments": c["arguments"]},
            }
            for c in calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    return {"object": "chat.completion", "created": 1, "choices": [choice], "usage": usage}


def _property_keys(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    for child in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _property_keys(child)


def _anthropic_entry(tool):
    known = {"name", "description", "input_schema", "defer_loading", "cache_control"}
    _require(tool.keys() <= known, f"Extra inputs are not permitted: {tool.keys() - known}.")
    _require(not (tool.get("defer_loading") and "cache_control" in tool), "A deferred tool cannot be cached.")
    for key in _property_keys(tool["input_schema"]):
        _require(_PROPERTY_KEY.fullmatch(key), f"The property key {key!r} does not match the pattern.")
    described = {key: tool[key] for key in ("name", "description", "defer_loading") if key in tool}
    return {"type": "function", "parameters": tool["input_schema"], "strict": False} | described


def _checked_blocks(content):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    _require(blocks, "Content must not be empty.")
    for block in blocks:
        _require(
            block.keys() <= {"type"} | _BLOCK_KEYS.get(block["type"], set()), f"Extra inputs in {block}."
        )
        _require(block.get("text") != "", "Text blocks must not be empty.")
    return blocks


def _read_anthropic(body):
    entries = [_anthropic_entry(tool) for tool in body["tools"]]
    _check_functions(entries)
    _require(
        not all(entry.get("defer_loading") for entry in entries), "At least one tool must not be deferred."
    )
    declared = {entry["name"]: entry for entry in entries}
    items, waiting = [], set()
    for message in body["messages"]:
        items.append(message)
        blocks = _checked_blocks(message["content"])
        results = [block for block in blocks if block["type"] == "tool_result"]
        _require(
            waiting == {block["tool_use_id"] for block in results}, "Each tool_use needs its tool_result."
        )
        waiting = {block["id"] for block in blocks if block["type"] == "tool_use"}
        names = [block["tool"]["name"] for block in blocks if block["type"] == "tool_addition"]
        for block in results:
            parts = _checked_blocks(block["content"]) if "content" in block else []
            names += [part["tool_name"] for part in parts if part["type"] == "tool_reference"]
            items.append(_result(block.get("content", "")))
        _require(declared.keys() >= set(names), f"A tool reference is not found in tools: {names}.")
        items.append({"type": "additional_tools", "tools": [declared[name] for name in names]})
    _require(not waiting, "Each tool_use needs its tool_result.")
    return Context(body | {"tools": entries}, items)


def _write_anthropic(texts, calls):
    content = [{"type": "text", "text": text} for text in texts] + [
        {"type": "tool_use", "id": c["call_id"], "name": c["name"], "input": json.loads(c["arguments"])}
        for c in calls
    ]
    usage = {"input_tokens": 0, "output_tokens": 0}
    stop_reason = "tool_use" if calls else "end_turn"
    return {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": stop_reason,
        "usage": usage,
    }
