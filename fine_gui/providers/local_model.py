"""Greedy, batched generation with transformers."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_CACHE
from jinja2 import TemplateError

# Rows times (prompt + reply) tokens in one batch, which bounds the attention cache.
_BATCH_TOKENS = 12_000

Send = Callable[..., None]


def _device_and_dtype() -> tuple[str, Any]:
    if torch.cuda.is_available():
        return "cuda", "auto"
    if torch.backends.mps.is_available():
        return "mps", "auto"
    # bfloat16 is several times faster where the processor has it, and far slower where not.
    native = torch.cpu.get_capabilities().get("avx512_bf16")
    return "cpu", torch.bfloat16 if native else torch.float32


@contextmanager
def _reporting_download(name: str, notify: Callable[[str], None]) -> Iterator[None]:
    blobs = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "blobs")
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(1):
            with suppress(OSError):
                if any(blobs.glob("*.incomplete")):
                    size = sum(blob.stat().st_size for blob in blobs.iterdir())
                    notify(f"Downloading {name}: {size / 1e6:,.0f} MB so far")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        notify("")


def _revision(name: str) -> str | None:
    """The hub commit of the weights, which names their folder in the cache."""
    config = None if Path(name).is_dir() else try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


class LocalModel:
    def __init__(self, name: str, notify: Callable[[str], None]) -> None:
        self._device, dtype = _device_and_dtype()
        with _reporting_download(name, notify):
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            if not self._tokenizer.chat_template:
                raise ValueError("it has no chat template. Choose an instruction-tuned model.")
            model: Any = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=dtype, trust_remote_code=False
            )
            self._model = model.to(self._device).eval()
        configured = self._model.generation_config.eos_token_id
        stops = configured if isinstance(configured, list) else [configured]
        self._stops = {*stops, self._tokenizer.eos_token_id} - {None}
        self._context = getattr(self._model.config, "max_position_embeddings", None) or 2**31
        self._details: dict[str, object] = {
            "device": self._device,
            "dtype": str(self._model.dtype).removeprefix("torch."),
            "revision": _revision(name),
        }

    def generate(self, conversations: list[list[list[str]]], max_tokens: int, send: Send) -> None:
        """Send one reply or error for each conversation, as soon as it is finished."""
        prompts = dict(enumerate(map(self._encode, conversations)))
        batch: dict[int, list[int]] = {}
        for index in sorted(prompts, key=lambda index: len(prompts[index])):
            length = len(prompts[index]) + max_tokens
            if length > self._context:
                send(
                    index=index,
                    error=f"The prompt and the token cap need {length:,} tokens; "
                    f"the model holds {self._context:,}.",
                )
                continue
            if batch and (len(batch) + 1) * length > _BATCH_TOKENS:
                self._generate_batch(batch, max_tokens, send)
                batch = {}
            batch[index] = prompts[index]
        if batch:
            self._generate_batch(batch, max_tokens, send)

    def _encode(self, conversation: list[list[str]]) -> list[int]:
        messages = [{"role": role, "content": content} for role, content in conversation]
        try:
            text = self._render(messages)
        except TemplateError:  # some templates have no system role
            self._details["adjustments"] = ["system prompt folded into the user message"]
            text = self._render(
                [{"role": "user", "content": "\n\n".join(c for _, c in conversation)}]
            )
        return list(self._tokenizer(text, add_special_tokens=False)["input_ids"])

    def _render(self, messages: list[dict[str, str]]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True
            )
        )

    def _generate_batch(self, batch: dict[int, list[int]], max_tokens: int, send: Send) -> None:
        width = max(map(len, batch.values()))
        padding = min(self._stops, default=0)
        ids = [[padding] * (width - len(prompt)) + prompt for prompt in batch.values()]
        mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in batch.values()]
        unfinished = dict(enumerate(batch))

        def send_finished(tokens: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            for row, index in list(unfinished.items()):
                written = tokens[row, width:].tolist()
                stopped = written[-1] in self._stops
                if stopped or len(written) >= max_tokens:
                    del unfinished[row]
                    reply = {
                        "text": self._tokenizer.decode(written, skip_special_tokens=True),
                        "cut_off": not stopped,
                        "input_tokens": len(batch[index]),
                        "output_tokens": len(written),
                        "details": self._details,
                    }
                    send(index=index, reply=reply)
            done = [row not in unfinished for row in range(len(batch))]
            return torch.tensor(done, device=tokens.device)

        with torch.inference_mode():
            self._model.generate(
                input_ids=torch.tensor(ids, device=self._device),
                attention_mask=torch.tensor(mask, device=self._device),
                do_sample=False,
                num_beams=1,
                repetition_penalty=1.0,
                max_new_tokens=max_tokens,
                pad_token_id=padding,
                stopping_criteria=[send_finished],
            )
        for index in unfinished.values():
            send(index=index, error="Generation ended before the reply did.")
