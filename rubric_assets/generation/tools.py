"""The agent's tools. A docstring is the description that the model reads."""

from abc import abstractmethod
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from rubric_assets.generation.checklist import Checklist, Item
from rubric_assets.generation.own_categories import listing
from rubric_assets.generation.workspace import ToolError, Workspace, faults
from rubric_assets.llm.interface import ToolCall
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.rubric.own_categories import OwnCategories


class Tool(BaseModel):
    @abstractmethod
    def run(self, workspace: Workspace) -> str: ...


class ListFiles(Tool):
    """List the workspace's files."""

    def run(self, workspace: Workspace) -> str:
        return workspace.listing()


class ReadFile(Tool):
    """Read a file. A long one comes in parts, numbered from 1."""

    path: str
    part: int = Field(default=1, ge=1)

    def run(self, workspace: Workspace) -> str:
        return workspace.read(self.path, self.part)


class Search(Tool):
    """Find the lines of any file that contain this text, in any letter case."""

    query: str = Field(min_length=1)

    def run(self, workspace: Workspace) -> str:
        return workspace.search(self.query)


class WriteFile(Tool):
    """Create or replace a file, such as rubric.json."""

    path: str
    content: str

    def run(self, workspace: Workspace) -> str:
        return workspace.write(self.path, self.content)


class EditFile(Tool):
    """Replace text that occurs once in a file."""

    path: str
    old: str = Field(min_length=1)
    new: str

    def run(self, workspace: Workspace) -> str:
        return workspace.edit(self.path, self.old, self.new)


class AddCriteria(Tool):
    """Append criteria to rubric.json."""

    criteria: list[Item]

    def run(self, workspace: Workspace) -> str:
        return workspace.add(self.criteria)


class CheckRubric(Tool):
    """Check rubric.json against the schema."""

    def run(self, workspace: Workspace) -> str:
        return workspace.check()


_TOOLS: dict[str, type[Tool]] = {
    "list_files": ListFiles,
    "read_file": ReadFile,
    "search": Search,
    "write_file": WriteFile,
    "edit_file": EditFile,
    "add_criteria": AddCriteria,
    "check_rubric": CheckRubric,
}


def _definition(name: str, tool: type[Tool]) -> dict[str, Any]:
    parameters = dict(reply_schema(tool))
    description = parameters.pop("description")
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def _tools(categories: OwnCategories) -> dict[str, type[Tool]]:
    return _TOOLS | {"add_criteria": listing(AddCriteria, Item, categories)}


def definitions(categories: OwnCategories) -> tuple[dict[str, Any], ...]:
    return tuple(_definition(name, tool) for name, tool in _tools(categories).items())


FORMATS = (reply_schema(Checklist), definitions(()))


def called_tool(call: ToolCall, categories: OwnCategories = ()) -> Tool:
    if call.name not in _TOOLS:
        raise ToolError(f"there is no tool {call.name[:60]!r}; there are {', '.join(_TOOLS)}")
    if call.arguments is None:
        raise ToolError("the arguments are not a JSON object")
    given = {name: value for name, value in call.arguments.items() if value is not None}
    try:
        return _tools(categories)[call.name].model_validate(given)
    except ValidationError as error:
        raise ToolError(f"bad arguments: {faults(error)}") from error
