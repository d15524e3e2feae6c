"""A guess at a paper's topic, for papers whose metadata gives none."""

import math
import re

from rubric_assets.corpus.paper import Paper

OTHER = "Other"
_TERMS = {
    "Reinforcement learning": (
        r"reinforcement learning|rl|polic(?:y|ies)|rewards?|markov decision|actor-critic|bandits?"
        r"|episodes?|q-learning|robot\w*"
    ),
    "Language models": (
        r"language models?|llms?|lms?|gpt|bert|nlp|question answering|machine translation"
        r"|summari[sz]ation|text generation|multilingual|linguistic|chain-of-thought"
    ),
    "Computer vision": (
        r"images?|vision|visual|imagenet|pixels?|videos?|object detection|segmentation|cifar"
        r"|convolutional|clip"
    ),
    "Generative and probabilistic models": (
        r"diffusion|generative models?|posteriors?|bayesian|variational|score matching"
        r"|score-based|likelihood|monte carlo|normali[sz]ing flows?|densit(?:y|ies)"
    ),
    "Optimization and theory": (
        r"optimi[sz](?:ation|ers?)|convergence|convex|gradient descent|hessian|regret"
        r"|loss landscape|generali[sz]ation bounds?"
    ),
    "Graph learning": r"graphs?|gnns?|message passing|node classification|link prediction",
    "Speech and audio": r"speech|audio|acoustic|speakers?|music",
    "Natural sciences": (
        r"molecul\w+|proteins?|genes?|genom\w+|single-cell|rna|chemi\w+|drugs?|clinical|physics"
        r"|climate|patients?"
    ),
}
_PATTERNS = {topic: re.compile(rf"\b(?:{terms})\b") for topic, terms in _TERMS.items()}
_OPENING_CHARACTERS = 8000
_TITLE_WEIGHT = 5
_LEAST_EVIDENCE = 2.5


def infer_topic(paper: Paper) -> str:
    """The topic whose terms the title and the opening use most, else `Other`."""
    text = (f"{paper.title} " * _TITLE_WEIGHT + paper.text[:_OPENING_CHARACTERS]).lower()
    evidence = {topic: _evidence(pattern.findall(text)) for topic, pattern in _PATTERNS.items()}
    best = max(evidence, key=evidence.__getitem__)
    return best if evidence[best] >= _LEAST_EVIDENCE else OTHER


def _evidence(mentions: list[str]) -> float:
    """Many different terms count for more than one that is repeated."""
    return sum(math.sqrt(mentions.count(term)) for term in sorted(set(mentions)))
