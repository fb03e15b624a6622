"""A model behind OpenAI's and Anthropic's APIs, on loopback. A byte is a token."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200, {"eos_token": "<|endoftext|>", "bos_token": None, "pad_token": None})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/tokenize"):
            return self._send(200, {"tokens": list(request["prompt"].encode())})
        if self.path.endswith("/detokenize"):
            return self._send(200, {"prompt": bytes(request["tokens"]).decode()})
        if None in request.get("stop_sequences", ()):
            return self._send(400, {"error": {"message": "A stop sequence is null"}})
        prompt = _prompt_of(request)
        with self.server.lock:
            is_paid = len(self.server.prompts) < self.server.credit
            self.server.prompts += [prompt] * is_paid
            self.server.requests += [request] * is_paid
        if not is_paid:
            return self._send(402, {"error": {"message": "No credit"}})
        return self._send(200, self._answer(request, prompt))

    def _answer(self, request, prompt):
        if request.get("echo"):  # The letter B is always the likeliest.
            likelihoods = [-1.0 if byte == ord("B") else -5.0 for byte in prompt.encode() + b"."]
            tops = [{"x": -1.0}] * len(likelihoods)
            logprobs = {"token_logprobs": likelihoods, "top_logprobs": tops}
            return {"choices": [{"index": 0, "logprobs": logprobs}]}
        text, ending = self.server.reply(prompt)
        if self.path.endswith("/messages"):
            content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
            return {"content": content, "stop_reason": ending.replace("length", "max_tokens")}
        message = {"role": "assistant", "content": text}
        choice = {"message": message} if "messages" in request else {"text": text}
        usage = {"prompt_tokens": len(prompt), "completion_tokens": 7, "total_tokens": 0}
        choices = [{"index": 0, "finish_reason": ending} | choice]
        return {"model": "m", "choices": choices, "usage": usage}

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def _prompt_of(request):
    if "messages" in request:
        content = request["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0]["text"]
    prompt = request["prompt"]
    return prompt if isinstance(prompt, str) else bytes(prompt[0]).decode(errors="replace")


@contextmanager
def model_server(reply):
    """`reply` gives the text and the finish reason for a prompt. Requests are recorded."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.credit, server.lock = reply, 100_000, threading.Lock()
        server.prompts, server.requests = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
