"""Running the weights of a Hugging Face chat model."""

from concurrent.futures import Future
from functools import cache
from typing import Any

import llguidance.hf
import torch
import transformers

from rubric_assets.errors import CallError, StopRunError
from rubric_assets.llm.local import attention
from rubric_assets.llm.local.half import prepare_for_cpu
from rubric_assets.llm.local.job import Job, Written
from rubric_assets.llm.local.writer import Writer

_LEAST_ROOM = 64
_PROMPT_CHUNK = 512


class Network:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        config = model.config.get_text_config()
        ends = model.generation_config.eos_token_id
        ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self._vocabulary = llguidance.hf.from_tokenizer(
            tokenizer, max(config.vocab_size, len(tokenizer)), sorted(ends)
        )
        added = tokenizer.added_tokens_decoder.values()
        self._special_tokens = [token.content for token in added if token.special]
        self._context = getattr(config, "max_position_embeddings", tokenizer.model_max_length)
        self._prefixes = attention.Prefixes() if attention.can_be_cut(model.config) else None

    @torch.inference_mode()
    def write(self, jobs: list[tuple[Job, Future[Written]]]) -> None:
        futures = {}
        for job, future in jobs:
            try:
                futures[self._writer(job)] = future
            except CallError as error:
                future.set_exception(error)
        if self._prefixes is None:
            for writer, future in futures.items():
                self._decode([writer], transformers.DynamicCache(config=self._model.config))
                future.set_result(writer.written())
            return
        pasts = {writer: self._read_prompt(writer, self._prefixes) for writer in futures}
        while pasts:
            writers = list(pasts)
            cache = attention.as_cache(self._model.config, attention.stacked(list(pasts.values())))
            self._decode(writers, cache)
            pasts = {w: attention.row_of(cache, row, w.read) for row, w in enumerate(writers)}
            for writer in writers:
                if writer.finish_reason:
                    self._prefixes.remember(writer.tokens[: writer.read], pasts.pop(writer))
                    futures[writer].set_result(writer.written())

    def _writer(self, job: Job) -> Writer:
        messages = [m | {"content": self._as_plain_text(m["content"])} for m in job.messages]
        prompt = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False, enable_thinking=False
        )
        room = self._context - len(prompt)
        if room < _LEAST_ROOM:
            raise CallError(
                f"{self._model.name_or_path}: a prompt of {len(prompt):,} tokens leaves no room in "
                f"the model's context of {self._context:,}. Lower context_tokens"
            )
        return Writer(job, prompt, self._vocabulary, room)

    def _as_plain_text(self, content: str) -> str:
        """A paper or a repository must not be able to end its turn and speak in another role."""
        for token in self._special_tokens:
            content = content.replace(token, f"{token[0]} {token[1:]}")
        return content

    def _read_prompt(self, writer: Writer, prefixes: attention.Prefixes) -> attention.Past:
        """All but the last token, which the first step of writing reads."""
        writer.cached, past = prefixes.recall(writer.tokens[:-1])
        writer.read = writer.cached
        cache = attention.as_cache(self._model.config, past)
        while len(writer.unread) > 1:
            self._step([writer], cache, min(len(writer.unread) - 1, _PROMPT_CHUNK))
        past = attention.row_of(cache, 0, writer.read)
        prefixes.remember(writer.tokens[: writer.read], past)
        return past

    def _decode(self, writers: list[Writer], cache: Any) -> None:
        """Until one of the replies ends."""
        while not any(writer.finish_reason for writer in writers):
            logits = self._step(writers, cache, min(len(writer.unread) for writer in writers))
            for writer, row in zip(writers, logits, strict=True):
                if not writer.unread:
                    writer.advance(row)

    def _step(self, writers: list[Writer], cache: Any, width: int) -> torch.Tensor:
        """Read `width` more tokens of each row. Rows of unequal length are padded at the left."""
        read = torch.tensor([[writer.read] for writer in writers])
        longest = int(read.max())
        inputs = {
            "input_ids": torch.tensor([writer.unread[:width] for writer in writers]),
            "position_ids": read + torch.arange(width),
            "attention_mask": torch.arange(longest + width) >= longest - read,
        }
        on_device = {name: value.to(self._model.device) for name, value in inputs.items()}
        output = self._model(**on_device, cache=cache, use_cache=True, logits_to_keep=1)
        for writer in writers:
            writer.read += width
        return output.logits[:, -1].float().cpu()


@cache
def load_network(name: str, revision: str | None, device: str) -> Network:
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, revision=revision, trust_remote_code=False
        )
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template")
        model = transformers.AutoModelForCausalLM.from_pretrained(
            name,
            revision=revision,
            dtype="auto",
            trust_remote_code=False,
        )
    except (OSError, ValueError) as error:
        raise StopRunError(
            f"cannot load the local model {name}: {str(error).splitlines()[0]}. "
            "Name a chat model on Hugging Face, or a folder that holds one"
        ) from error
    if device != "cpu" and (gpu := torch.accelerator.current_accelerator(check_available=True)):
        model.to(gpu)
    else:
        prepare_for_cpu(model)
    return Network(model.eval(), tokenizer)
