"""TGI's replies, whole and as events."""

from tests.standin.router import END


def generation(result, call, parameters):
    tokens = [_token(text, logprob) for text, logprob, _ in result.tokens]
    details = {**_details(result, call, parameters), "prefill": [], "tokens": tokens}
    if count := parameters.get("top_n_tokens"):
        tops = [list(top.items())[:count] for _, _, top in result.tokens]
        details["top_tokens"] = [[_token(*pair) for pair in top] for top in tops]
    reply = {"generated_text": _text(result, call, parameters)}
    return reply | {"details": details} if parameters.get("details") else reply


def generation_events(result, call, parameters):
    events = [
        {"index": at, "token": _token(text, logprob), "generated_text": None, "details": None}
        for at, (text, logprob, _) in enumerate(result.tokens, 1)
    ]
    events[-1]["generated_text"] = _text(result, call, parameters)
    if parameters.get("details"):
        read = {"input_length": result.prompt_tokens}
        events[-1]["details"] = _details(result, call, parameters) | read
    return events


def openai_reply(result, call, head):
    choice = _choice(call, "message", result.text, result.tokens, _finish(result))
    kind = "chat.completion" if "chat" in call.path else "text_completion"
    return {"object": kind, **head, "choices": [choice], "usage": _usage(result)}


def openai_events(result, call, head):
    head = {"object": "chat.completion.chunk" if "chat" in call.path else "text_completion", **head}
    choices = [
        _choice(call, "delta", "" if token[0] == END else token[0], [token], None)
        for token in result.tokens
    ]
    choices[-1]["finish_reason"] = _finish(result)
    events = [{**head, "choices": [choice], "usage": None} for choice in choices]
    if (call.body.get("stream_options") or {}).get("include_usage"):
        events.append({**head, "choices": [], "usage": _usage(result)})
    return events


def error_event(error, call):
    """On OpenAI's routes, the status is 422 whatever went wrong."""
    openai = {"error": {"message": error.body["error"], "http_status_code": 422}}
    return openai if call.path.startswith("/v1") else error.body


def _choice(call, key, text, tokens, finish):
    if "chat" not in call.path:
        return {"index": 0, "text": text, "logprobs": None, "finish_reason": finish}
    count = call.body.get("top_logprobs") or 0
    entries = [
        {
            "token": piece,
            "logprob": logprob,
            "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()][:count],
        }
        for piece, logprob, top in (tokens if call.body.get("logprobs") else ())
    ]
    return {
        "index": 0,
        key: {"role": "assistant", "content": text},
        "logprobs": {"content": entries} if entries else None,
        "finish_reason": finish,
    }


def _usage(result):
    read, written = result.prompt_tokens, len(result.tokens)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _text(result, call, parameters):
    is_echoed = parameters.get("return_full_text", call.path == "/")
    return (call.prompt if is_echoed else "") + result.text


def _details(result, call, parameters):
    seed = parameters.get("seed", 1) if call.sampled else None
    return {"finish_reason": result.finish, "generated_tokens": len(result.tokens), "seed": seed}


def _token(text, logprob):
    return {"id": 0, "text": text, "logprob": logprob, "special": text == END}


def _finish(result):
    return "stop" if result.finish == "eos_token" else result.finish
