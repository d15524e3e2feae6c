"""The keys and values of tokens already read: kept between calls, and grown without copying."""

from collections import deque
from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

Past = list[tuple[torch.Tensor, torch.Tensor]]
"""For each layer, keys and values shaped (rows, heads, tokens, features)."""

_SPARE_TOKENS = 128
_REMEMBERED_BYTES = 1_000_000_000


class _GrowingLayer(DynamicLayer):
    """transformers' own layer copies all of its past at every token."""

    _buffers: tuple[torch.Tensor, ...] = ()

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self.keys, self.values = keys[:, :, :0], values[:, :, :0]
        start = self.keys.shape[2]
        end = start + keys.shape[2]
        if not self._buffers or end > self._buffers[0].shape[2]:
            spare = (0, 0, 0, end - start + _SPARE_TOKENS)
            self._buffers = tuple(
                torch.nn.functional.pad(x, spare) for x in (self.keys, self.values)
            )
        for buffer, new in zip(self._buffers, (keys, values), strict=True):
            buffer[:, :, start:end] = new
        self.keys, self.values = (buffer[:, :, :end] for buffer in self._buffers)
        return self.keys, self.values


def can_be_cut(config: Any) -> bool:
    """Sliding windows and recurrent layers forget, so their past cannot be shared or padded."""
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers)


def as_cache(config: Any, past: Past) -> DynamicCache:
    cache = DynamicCache(config=config)
    cache.layers = [_GrowingLayer() for _ in cache.layers]
    for layer, (keys, values) in zip(cache.layers, past, strict=False):
        layer.update(keys, values)
    return cache


def row_of(cache: DynamicCache, row: int, length: int) -> Past:
    """The past of one row, without the padding at its left."""
    part = (slice(row, row + 1), slice(None), slice(-length, None))
    return [(layer.keys[part].clone(), layer.values[part].clone()) for layer in cache.layers]


def stacked(pasts: list[Past]) -> Past:
    longest = max(past[0][0].shape[2] for past in pasts)

    def stack(rows: tuple[torch.Tensor, ...]) -> torch.Tensor:
        return torch.cat(
            [torch.nn.functional.pad(x, (0, 0, longest - x.shape[2], 0)) for x in rows]
        )

    layers = (zip(*rows, strict=True) for rows in zip(*pasts, strict=True))
    return [(stack(keys), stack(values)) for keys, values in layers]


class Prefixes:
    """Recent conversations. A new prompt starts where it parts from the closest of them."""

    def __init__(self) -> None:
        self._recent: deque[tuple[list[int], Past]] = deque()

    def remember(self, tokens: list[int], past: Past) -> None:
        self._recent = deque(old for old in self._recent if old[0] != tokens[: len(old[0])])
        self._recent.append((tokens, past))
        while len(self._recent) > 1 and sum(_bytes(p) for _, p in self._recent) > _REMEMBERED_BYTES:
            self._recent.popleft()

    def recall(self, tokens: list[int]) -> tuple[int, Past]:
        matches = ((_shared(tokens, old), past) for old, past in self._recent)
        length, past = max(matches, key=lambda match: match[0], default=(0, []))
        return length, [(k[:, :, :length], v[:, :, :length]) for k, v in past if length]


def _shared(first: list[int], second: list[int]) -> int:
    return sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))
    )


def _bytes(past: Past) -> int:
    return sum(keys.nbytes + values.nbytes for keys, values in past)
