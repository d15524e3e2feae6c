"""OpenAI's and Anthropic's APIs, scripted, on loopback. Nothing that this server says is a result.

As its own process, `python -m tests.support.server --latency 1` prints its address and serves.
"""

import argparse
import asyncio
import inspect
import json
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web


@dataclass
class Raw:
    """A response exactly as given. A body that is not text is sent as JSON."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **details):
    return Raw(status, {"error": {"message": message, **details}}, headers or {})


def completion(message, finish_reason="stop", logprobs=None, **fields):
    """A reply with full control; it has `usage` only if that is given."""
    message = {"content": message} if isinstance(message, str) else message
    choice = {"index": 0, "message": {"role": "assistant", **message}, "logprobs": logprobs}
    choices = [choice | {"finish_reason": finish_reason}]
    return Raw(200, {"id": "chatcmpl-1", "object": "chat.completion", "choices": choices, **fields})


def response(*output, usage=None, **fields):
    """A reply of the Responses API. A text stands for a message."""
    items = [_output_message(item) if isinstance(item, str) else item for item in output]
    fixed = {"id": "resp_1", "object": "response", "created_at": 0, "model": "m", "tools": []}
    fixed |= {"parallel_tool_calls": True, "tool_choice": "auto", "status": "completed"}
    return Raw(200, fixed | {"output": items, "usage": usage} | fields)


def _output_message(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    fixed = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    return fixed | {"content": content}


def anthropic_message(*content, **fields):
    blocks = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    fixed = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    fixed |= {"stop_reason": "end_turn", "usage": {"input_tokens": 9, "output_tokens": 4}}
    return Raw(200, fixed | {"content": blocks} | fields)


DROP = Raw(0)
"""The connection is closed in place of a response."""


def schema_of(body):
    described = body.get("response_format", {}).get("json_schema")
    holder = body.get("text") or body.get("output_config") or {}
    return (described or holder.get("format", {})).get("schema")


def instance_of(schema):
    """The plainest value that fits a schema."""
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return instance_of(schema["anyOf"][0])
    match schema.get("type"):
        case "object":
            return {name: instance_of(part) for name, part in schema.get("properties", {}).items()}
        case "array":
            length = min(max(schema.get("minItems", 1), 1), schema.get("maxItems", 1000))
            return [instance_of(schema["items"])] * length
        case "integer" | "number":
            return schema.get("minimum", min(1, schema.get("maximum", 1)))
        case "boolean":
            return True
        case "null":
            return None
    return "Scripted text.".ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]


def any_valid_reply(body):
    schema = schema_of(body)
    return json.dumps(instance_of(schema)) if schema else "Scripted text."


class LoopbackServer:
    """`respond(body)`, plain or async, gives content, an assistant's message or a `Raw`."""

    def __init__(self, respond=None, latency=0.0, port=0, keep_requests=True):
        self.respond = respond or any_valid_reply
        self.latency = latency
        self.requests, self.headers, self.times = [], [], []
        self.calls = self.in_flight = self.most_in_flight = 0
        self.files, self.batches = {}, {}
        self.hold_batches = False
        self.on_batch = lambda batch: None
        self._port, self._keep_requests = port, keep_requests

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**30)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_post("/v1/responses", self._chat)
        app.router.add_post("/v1/messages", self._chat)
        app.router.add_post("/v1/messages/batches", self._create_message_batch)
        app.router.add_get("/v1/messages/batches", self._list_batches)
        app.router.add_get("/v1/messages/batches/{id}", self._get_message_batch)
        app.router.add_post("/v1/files", self._upload)
        app.router.add_get("/v1/files/{id}/content", self._download)
        app.router.add_post("/v1/batches", self._create_batch)
        app.router.add_get("/v1/batches", self._list_batches)
        app.router.add_get("/v1/batches/{id}", self._get_batch)
        app.router.add_get("/v1/stats", self._stats)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=1024).start()
        self.base_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _stop(self):
        await self._runner.cleanup()
        abandoned = asyncio.all_tasks() - {asyncio.current_task()}
        for task in abandoned:
            task.cancel()
        await asyncio.gather(*abandoned, return_exceptions=True)

    async def _answer(self, body, path):
        self.calls += 1
        if self._keep_requests:
            self.requests.append(body)
        reply = self.respond(body)
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, Raw):
            return reply
        assert ("input" in body) == (path == "/v1/responses")
        if path != "/v1/chat/completions":
            return response(reply) if "input" in body else anthropic_message(reply)
        read = sum(len(str(message.get("content") or "")) for message in body["messages"]) // 4
        written = len(reply if isinstance(reply, str) else json.dumps(reply)) // 4
        usage = {"prompt_tokens": read, "completion_tokens": written}
        calls_tools = isinstance(reply, dict) and reply.get("tool_calls")
        return completion(reply, "tool_calls" if calls_tools else "stop", usage=usage)

    async def _chat(self, request):
        body = await request.json()
        if self._keep_requests:
            self.headers.append(request.headers)
            self.times.append(time.monotonic())
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            raw = await self._answer(body, request.path)
            await asyncio.sleep(self.latency)
        finally:
            self.in_flight -= 1
        if raw is DROP:
            request.transport.abort()
            return web.Response()
        text = raw.body if isinstance(raw.body, str) else json.dumps(raw.body)
        return web.json_response(text=text, status=raw.status, headers=raw.headers)

    async def _stats(self, _):
        return web.json_response({"calls": self.calls, "most_in_flight": self.most_in_flight})

    def _keep_file(self, content):
        self.files[file_id := f"file-{len(self.files)}"] = content
        return file_id

    async def _upload(self, request):
        with (await request.post())["file"].file as file:
            return web.json_response({"id": self._keep_file(file.read()), "object": "file"})

    async def _download(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _create_batch(self, request):
        batch = await request.json() | {"id": f"batch-{len(self.batches)}", "status": "in_progress"}
        self.batches[batch["id"]] = batch
        self.on_batch(batch)
        return web.json_response(batch)

    async def _create_message_batch(self, request):
        requests, now = (await request.json())["requests"], datetime.now(UTC).isoformat()
        counts = dict.fromkeys(("succeeded", "errored", "canceled", "expired"), 0)
        batch = {"id": f"msgbatch-{len(self.batches)}", "type": "message_batch"}
        batch |= {"created_at": now, "expires_at": now, "processing_status": "in_progress"}
        batch |= {"request_counts": counts | {"processing": len(requests)}, "requests": requests}
        self.batches[batch["id"]] = batch
        return web.json_response(batch)

    async def _get_message_batch(self, request):
        batch = self.batches[request.match_info["id"]]
        if batch["processing_status"] == "in_progress" and not self.hold_batches:
            lines = []
            for each in reversed(batch["requests"]):
                raw = await self._answer(each["params"], "/v1/messages")
                result = {"type": "succeeded", "message": raw.body}
                if raw.status != 200:
                    result = {"type": "errored", "error": {"type": "error", **raw.body}}
                lines.append(json.dumps({"custom_id": each["custom_id"], "result": result}))
            url = f"{self.base_url}/files/{self._keep_file(chr(10).join(lines).encode())}/content"
            batch |= {"processing_status": "ended", "results_url": url}
        return web.json_response(batch)

    async def _list_batches(self, _):
        return web.json_response({"data": list(self.batches.values())[::-1], "has_more": False})

    async def _get_batch(self, request):
        batch = self.batches.get(request.match_info["id"])
        if batch is None:
            return web.json_response({"error": {"message": "No batch found"}}, status=404)
        if batch["status"] == "in_progress" and not self.hold_batches:
            await self._run_batch(batch)
        return web.json_response(batch)

    async def _run_batch(self, batch):
        results = {}
        # The provider promises no order.
        for line in map(json.loads, reversed(self.files[batch["input_file_id"]].splitlines())):
            raw = await self._answer(line["body"], line["url"])
            response = {"status_code": raw.status, "body": raw.body}
            result = json.dumps({"custom_id": line["custom_id"], "response": response})
            name = "output_file_id" if raw.status == 200 else "error_file_id"
            results.setdefault(name, []).append(result)
        for name, lines in results.items():
            batch[name] = self._keep_file("\n".join(lines).encode())
        batch["status"] = "completed"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()
    with LoopbackServer(latency=options.latency, port=options.port, keep_requests=False) as server:
        print(server.base_url, flush=True)
        threading.Event().wait()
