"""Removes what identifies a person or grants access, from logs and exports."""

import contextlib
import getpass
import os
import re
import socket
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

HIDDEN = "***"
USER = "<user>"
_SECRET_WORDS = (
    r"(?:token(?!iz)|secret|passw(?:or)?d|(?:api|access|private|secret)[-_]?key|credentials?)"
)
_SECRET_NAME = re.compile(rf"{_SECRET_WORDS}|_(?:key|pass|pat)$", re.IGNORECASE)
_VALUE = r"""(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s&"']+)"""
# After "token: " or "token = ", a log more often has a word, a number or code than a key.
_KEY = (
    r"(?![\d.]+[a-z]{,2}(?![\w+/=~-]))"
    r"(?:(?=[\w.+/=~-]{,99}\d)\w[\w.+/=~-]{9,999}+|[a-z][a-z+/=-]{19,999}+)(?![\w.(\[:])"
)
_CREDENTIALS = [
    # People paste passwords into addresses unescaped, slashes and all.
    (re.compile(r"(?<=://)(?:[^\s/]+|[^\s/:]+:(?!\d*[/\\])\S{1,200})@"), f"{HIDDEN}@"),
    (re.compile(r"""(?i)((?:_|--)proxy["']?[ =:]{1,4}["']?)[^\s/]{1,500}@"""), rf"\1{HIDDEN}@"),
    (
        re.compile(
            rf"(?i)((?:{_SECRET_WORDS}|[?&](?:key|sig|auth|[\w-]{{,9}}signature))=){_VALUE}"
        ),
        rf"\1{HIDDEN}",
    ),
    (
        re.compile(
            rf"""(?i)({_SECRET_WORDS}["']: ?|--(?:token|password) |password ?[:=] ){_VALUE}"""
        ),
        rf"\1{HIDDEN}",
    ),
    (re.compile(rf"""(?i)({_SECRET_WORDS} ?[:=] {{,20}}["']?){_KEY}"""), rf"\1{HIDDEN}"),
    (re.compile(r"""(?i)(authorization["']?: ?["']?\w+ )[\w.+/=~-]+"""), rf"\1{HIDDEN}"),
    (re.compile(r"(?i)(/t/)[\w-]{16}[\w.+=-]*"), rf"\1{HIDDEN}"),
    # With no scheme, only the port tells user:password@host from other text.
    (
        re.compile(r"(?<![\w.%\\-])[\w.%\\-]{1,64}+:(?![/\\])\S{1,64}@(?=[\w.-]{1,99}+:\d{2,5}\b)"),
        f"{HIDDEN}@",
    ),
    (re.compile(r"\b(?:hf_[A-Za-z0-9]{20,}|(?:gh[pousr]_|github_pat_|pypi-)[\w-]{20,})"), HIDDEN),
]
_GPU_SERIAL = re.compile(
    r"(?i)\b((?:GPU|MIG)-)[0-9a-f]{8}[0-9a-f-]*|\b(serial number\s{,60}: )[0-9a-z]+"
)
_ANY_HOME = re.compile(
    r"(?i)((?:\b[a-z]:|/mnt/[a-z])[\\/]{1,4}users[\\/]{1,4})"
    r"([^\\/\r\n\"':<>;]{1,64}(?=[\\/])|[^\\/\s\"':<>;]+)"
    r"|((?<![\w.])/home/|\\\\wsl[^\\\s]{,10}\\[^\\\s]{1,64}\\home\\)([^\\/\s\"':<>]+)"
)
_PROMPT = re.compile(r"(?<![\w.-])[\w.-]{1,32}@[\w.-]{1,64}(?=:[~/][^\s$#]{,200}[$#])")
# Accounts and hosts that identify nobody, and whose names are everyday words in a log.
_GENERIC = {"root", "user", "admin", "student", "localhost", "ubuntu", "debian", "gpu", "cpu"}
_GENERIC |= {"cuda", "torch", "jax", "lora", "triton", "stan", "wsl", "python", "nvidia", "linux"}
_GENERIC |= {"administrator", "public", "default", "windows", "home", "dev", "test", "pc", "conda"}
# Korean, Chinese and Japanese put no space around a name, so only these letters extend a word.
_LETTER = "[0-9A-Za-z\u00c0-\u052f]"


def without_credentials(text: str) -> str:
    for pattern, replacement in _CREDENTIALS:
        text = pattern.sub(replacement, text)
    return text


def accounts_in(text: str) -> set[str]:
    """The owners of the home folders that it mentions, such as the account inside WSL."""
    return {match[2] or match[4] for match in _ANY_HOME.finditer(text)}


class Redactor:
    """Call it on any text. It reads this account's names and secrets once."""

    def __init__(self, other_accounts: Iterable[str] = ()) -> None:
        home = Path.home()
        spellings = {str(home), home.as_posix(), str(home).replace("\\", "\\\\")}
        self._home = _whole_words(spellings if len(home.parts) > 1 else set(), r"[\w.]", r"[\w-]")
        users = {home.name, os.environ.get("USERNAME", ""), *other_accounts}
        with contextlib.suppress(KeyError, OSError, ImportError):
            users.add(getpass.getuser())
        host = socket.gethostname()
        hosts = {host, host.partition(".")[0], os.environ.get("COMPUTERNAME", "")}
        self._users = _whole_words(filter(_identifies, users))
        self._hosts = _whole_words(filter(_identifies, hosts))
        secrets = (value for name, value in os.environ.items() if _SECRET_NAME.search(name))
        self._secrets = sorted((it for it in secrets if len(it) >= 6), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        text = _GPU_SERIAL.sub(rf"\1\2{HIDDEN}", without_credentials(text))
        text = _ANY_HOME.sub(rf"\1\3{USER}", self._home.sub("~", text))
        text = _PROMPT.sub(f"{USER}@<host>", text)
        return self._users.sub(USER, self._hosts.sub("<host>", text))

    def variable(self, name: str, value: str) -> str:
        """A variable's name can show that its value is a secret."""
        if _SECRET_NAME.search(name):
            return HIDDEN
        return self(without_credentials(f"{name}={value}").partition("=")[2])


def in_strings(data: Any, change: Callable[[str], str]) -> Any:
    """Plain JSON data with every string value changed."""
    if isinstance(data, dict):
        return {key: in_strings(value, change) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [in_strings(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def _identifies(name: str) -> bool:
    # A student number is a common account name. A short one is just a number.
    shortest = 6 if name.isdecimal() else 2
    return len(name) >= shortest and name.lower() not in _GENERIC


def _whole_words(
    words: Iterable[str], before: str = f"{_LETTER}|<", after: str = _LETTER
) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!{before})(?:{choices})(?!{after})", re.IGNORECASE)
