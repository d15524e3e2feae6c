"""Linear layers for x86 processors: weights kept in 16 bits, arithmetic in 32.

Writing is bound by memory, so half the bytes is up to twice the speed, with the same replies.
Eight bits would be faster still, but a small model then writes nonsense.
"""

import torch


class _HalfLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = linear.weight.data  # Some models look at it. It stays mapped from its file.
        self.bias = None if linear.bias is None else linear.bias.data.float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(self.weight.float(), self.bias)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


def prepare_for_cpu(model: torch.nn.Module) -> None:
    packs = torch.backends.quantized.engine in ("x86", "fbgemm")
    if packs and hasattr(torch.ops.quantized, "linear_dynamic_fp16"):
        for name, module in list(model.named_modules()):
            if type(module) is torch.nn.Linear:
                model.set_submodule(name, _HalfLinear(module))
    model.float()  # Most processors only emulate bfloat16, at several times the cost.
