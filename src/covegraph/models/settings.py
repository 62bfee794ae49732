"""What a model is made from."""

import base64
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    """All that it takes to make a model again."""

    kind: str
    model: str = ""  # a repository, a file, or the name that a server knows
    url: str = ""  # without the login
    key: str | None = field(default=None, repr=False)
    login: str = field(default="", repr=False)  # user:password, from the URL
    extra_headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    mode: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    prefers_chat: bool = False  # unlike `mode`, this gives way if there is no chat template
    api_version: str = ""  # Azure's

    def headers(self) -> dict[str, str]:
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        if self.key and self.api_version and not self.key.startswith("eyJ"):  # not an Entra token
            headers["api-key"] = self.key
        if self.login:
            headers["authorization"] = f"Basic {base64.b64encode(self.login.encode()).decode()}"
        return headers | {name.lower(): value for name, value in self.extra_headers}

    def secrets(self) -> list[str]:
        sent = [value.rpartition(" ")[2] for value in self.headers().values()]
        return [*sent, self.key or "", self.login.rpartition(":")[2]]
