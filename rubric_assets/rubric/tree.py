"""A rubric's leaves put back under their branches."""

from dataclasses import dataclass, field

from rubric_assets.rubric.model import Branch, Criterion, Rubric


@dataclass
class Node:
    item: Branch | Criterion
    children: list["Node"] = field(default_factory=list)


def roots(rubric: Rubric) -> list[Node]:
    """A tree's root, or a checklist's criteria."""
    top: list[Node] = []
    branches: dict[str, Node] = {}
    for criterion in rubric.criteria:
        siblings = top
        for branch in criterion.ancestors:
            if branch.id not in branches:
                branches[branch.id] = Node(branch)
                siblings.append(branches[branch.id])
            siblings = branches[branch.id].children
        siblings.append(Node(criterion))
    return top
