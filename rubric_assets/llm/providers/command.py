"""A program: the prompt on standard input, the reply on standard output.

What is run comes from the environment alone, so a spec that someone sends cannot choose it.
A message may carry `files` for the program's folder, and name a file to `leave` there.
"""

import json
import os
from pathlib import Path
from typing import Any

from rubric_assets.errors import CallError, RubricsError, StopRunError
from rubric_assets.files import digest
from rubric_assets.llm.as_text import completion_of, request_as_text
from rubric_assets.llm.config import ModelConfig, command_variable
from rubric_assets.llm.interface import Request
from rubric_assets.llm.program import Output, arguments_of, run_program
from rubric_assets.llm.providers import Provider
from rubric_assets.llm.refusals import RefusalError
from rubric_assets.llm.route import direct_route


class _Program:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._command = os.environ.get(command_variable(config.model), "").strip()
        # Its arguments may hold a key, so the ledger has only their hash.
        name = Path(self._command.partition(" ")[0]).name.partition("=")[0]
        self.address = f"command {name} {digest(self._command)[:8]}" if name else "command"

    async def send(self, body: dict[str, Any], request: Request) -> str:
        if not self._command:
            raise StopRunError(
                f"{self._config.model}: set {command_variable(self._config.model)} to the program "
                "to run, with its arguments. A spec never holds a command"
            )
        messages, tools = body["messages"], body.get("tools", [])
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        workspace: dict[str, Any] = next((each for each in messages if "files" in each), {})
        output = await run_program(
            arguments_of(self._command),
            request_as_text(messages, tools, schema),
            self._config.timeout_s,
            workspace.get("files", {}),
            workspace.get("leave"),
        )
        if workspace:
            return _with_file_left(output, workspace["leave"])
        return completion_of(output.printed, bool(tools))

    def explain(self, refusal: RefusalError) -> RubricsError:
        return CallError(f"{self._config.model}: the program gave no reply: {refusal.message}")

    async def close(self) -> None:
        """Each call has ended its own process."""


def _with_file_left(output: Output, name: str) -> str:
    """The file is recorded as the tool call that would have written it."""
    message: dict[str, Any] = {"role": "assistant", "content": output.printed or "(no report)"}
    if output.left is not None:
        arguments = json.dumps({"path": name, "content": output.left})
        function = {"name": "write_file", "arguments": arguments}
        message["tool_calls"] = [{"id": "left", "type": "function", "function": function}]
    return json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})


def _check(config: ModelConfig) -> None:
    if config.params:
        raise ValueError("a program takes no params; put its options in its command")


PROVIDER = Provider(
    lambda state, config: direct_route(state, config, _Program(config)),
    defaults={"concurrency": 4, "timeout_s": 1800},
    check=_check,
    has_files=True,
)
