"""The time that the client adds to a call, over sending the same bytes with `http.client`.

    python benchmarks/tokens/client_overhead.py

A second process gives every request the same output of eight functions, so only the client's work differs.
"""

import asyncio
import http.client
import json
import multiprocessing
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median

from toolsearch import AsyncClient, Client
from toolsearch.client.calling import settled

ROUNDS = 400
CALL = {
    "type": "tool_search_call",
    "execution": "client",
    "call_id": "call",
    "arguments": {"goal": "pay a bill"},
}


def output(number):
    properties = {
        f"field_{n}": {"type": "string", "description": "What this field is for."} for n in range(6)
    }
    shared = {
        "description": "Does one thing well. " * 5,
        "parameters": {"type": "object", "properties": properties},
    }
    members = [{"type": "function", "name": f"function_{n}", **shared} for n in range(8)]
    namespace = {
        "type": "namespace",
        "name": f"namespace_{number}",
        "description": "Things.",
        "tools": members,
    }
    return {
        "type": "tool_search_output",
        "execution": "client",
        "call_id": f"call_{number}",
        "tools": [namespace],
    }


def history(searches, messages):
    items = [{"role": "user", "content": "Words. " * 50} for _ in range(messages)]
    for number in range(searches):
        items += [CALL | {"call_id": f"call_{number}"}, output(number)]
    return [*items, CALL]


class Replier(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    body = json.dumps(output(0)).encode()

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(self.body), self.body))


async def measure(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def bare():
        connection.request("POST", "/", json.dumps(CALL).encode(), {"Authorization": "Bearer key"})
        return json.loads(connection.getresponse().read())

    address = (f"http://127.0.0.1:{port}", "key", "tenant", "project")
    client, async_client = Client(*address), AsyncClient(*address)
    usual, long, huge = history(3, 20), history(20, 200), history(200, 2000)
    cases = {
        "http.client": bare,
        "Client, first call": lambda: client.answers([CALL]),
        "AsyncClient, first call": lambda: async_client.answers([CALL]),
        "Client, 27 items, 24 functions loaded": lambda: client.answers(usual),
        "Client, 241 items, 160 loaded": lambda: client.answers(long),
        "Client, 2,401 items, 1,600 loaded": lambda: client.answers(huge),
    }
    times = {name: [] for name in cases}
    for _ in range(ROUNDS // 20):  # In turns, so that a busy spell falls on all alike.
        for name, case in cases.items():
            for _ in range(20):
                wall, cpu = time.perf_counter(), time.thread_time()
                await settled(case())
                times[name].append((time.perf_counter() - wall, time.thread_time() - cpu))
    await async_client.close()
    return {
        name: [1000 * median(column) for column in zip(*rows, strict=True)] for name, rows in times.items()
    }


def main():
    with ThreadingHTTPServer(("127.0.0.1", 0), Replier) as server:
        replier = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        replier.start()
        medians = asyncio.run(measure(server.server_port))
        replier.terminate()
    bare_ms, bare_cpu_ms = medians["http.client"]
    print("| Caller | Median ms | Added ms | Added CPU ms |\n|---|--:|--:|--:|")
    for name, (ms, cpu_ms) in medians.items():
        print(f"| {name} | {ms:.2f} | {ms - bare_ms:.2f} | {cpu_ms - bare_cpu_ms:.2f} |")


if __name__ == "__main__":
    main()
