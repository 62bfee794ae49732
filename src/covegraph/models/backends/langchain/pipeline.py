"""`HuggingFacePipeline`, which by itself ignores stop text and cannot be cancelled."""

import asyncio
import threading
from collections.abc import Callable
from typing import Any

import torch
from transformers import LogitsProcessorList, StoppingCriteriaList

from covegraph.errors import ModelError
from covegraph.models.base import Reply, Request, Token
from covegraph.models.failures import NoChatTemplate, TooLong
from covegraph.models.replies import TOP_TOKENS, token
from covegraph.models.served import ServedModel
from covegraph.models.settings import Settings


class PipelineModel(ServedModel):
    timeout = 1800.0
    concurrency = 1

    def __init__(self, llm: Any, settings: Settings) -> None:
        self._llm = llm
        name = f"HuggingFacePipeline:{llm.pipeline.model.name_or_path}"
        super().__init__(settings, name, server=name)
        self._running = threading.Lock()  # a cancelled call still finishes its token

    def __reduce__(self) -> tuple[Any, ...]:
        return PipelineModel, (self._llm, self.settings)

    async def _send(self, request: Request) -> Reply:
        watch = _Watch(request, self._llm.pipeline.tokenizer)
        try:
            return await asyncio.to_thread(self._generate, request, watch)
        except (ValueError, RuntimeError) as error:
            raise ModelError(str(error)) from None
        finally:
            watch.cancelled = True

    def _generate(self, request: Request, watch: "_Watch") -> Reply:
        pipeline, prompt = self._llm.pipeline, request.prompt
        with self._running:
            text = prompt.text()
            if prompt.chat:
                if not pipeline.tokenizer.chat_template:
                    raise NoChatTemplate("its tokenizer has no chat template")
                text = pipeline.tokenizer.apply_chat_template(
                    prompt.messages(), tokenize=False, add_generation_prompt=True
                )
            length = len(pipeline.tokenizer.encode(text, add_special_tokens=not prompt.chat))
            context = getattr(pipeline.model.config, "max_position_embeddings", None)
            if context and length + request.max_tokens > context:
                raise TooLong(f"it has {length:,} tokens, and the context holds {context:,}")
            processors: list[Callable[..., Any]] = [watch.note_scores]
            options = {
                "max_new_tokens": request.max_tokens,
                "do_sample": bool(request.temperature),
                "return_full_text": False,
                "add_special_tokens": not prompt.chat,
                "logits_processor": LogitsProcessorList(processors),
                "stopping_criteria": StoppingCriteriaList([watch.should_stop]),
                **({"temperature": request.temperature} if request.temperature else {}),
            }
            [output] = pipeline([text], **options)  # directly, so without LangChain's callbacks
        first = output[0] if isinstance(output, list) else output
        return Reply(
            text=first["generated_text"],
            finish="length" if len(watch.ids) >= request.max_tokens else "stop",
            prompt_tokens=length,
            completion_tokens=len(watch.ids),
            tokens=tuple(watch.tokens),
            chat=prompt.chat,
        )


class _Watch:
    """Follows one generation, token by token."""

    def __init__(self, request: Request, tokenizer: Any) -> None:
        self._request, self._tokenizer = request, tokenizer
        self._text = ""
        self.ids: list[int] = []
        self.tokens: list[Token] = []
        self.cancelled = False

    def note_scores(self, _: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        self._logprobs = scores[0].float().log_softmax(-1)
        return scores

    def should_stop(self, ids: torch.Tensor, *_: object, **__: object) -> bool:
        self.ids.append(int(ids[0, -1]))
        before, self._text = self._text, self._tokenizer.decode(self.ids, skip_special_tokens=True)
        self._text = self._text.rstrip("\ufffd")  # part of a letter; the next token completes it
        if self._request.on_text:
            self._request.on_text(self._text)
        if self._request.logprobs:
            values, top = self._logprobs.topk(TOP_TOKENS)
            texts = [self._tokenizer.decode([other]) for other in top.tolist()]
            logprob = float(self._logprobs[self.ids[-1]])
            pairs = zip(texts, values.tolist(), strict=True)
            self.tokens.append(token(self._text[len(before) :], logprob, pairs))
        return self.cancelled or any(stop in self._text for stop in self._request.stop)
