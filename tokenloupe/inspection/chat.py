"""A conversation put through a tokenizer's chat template, and what the template itself costs in tokens.

The template is rendered by transformers, so the text is what a model would get. A template is a program and can run
for ever, so `apply_template` belongs in a worker.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from ..errors import OptionError, TokenizerError
from ..limits import check_count
from ..output.blocks import Block, Drawing, Finding, Text
from ..splitting.segments import Split, split
from ..splitting.views import segments_line, splits_html
from ..tokenizer.engine import Definition, failing_as
from ..tokenizer.export import quieten_transformers, special_roles
from ..tokenizer.handle import Tokenizer

_MOST_CHARACTERS = 20_000
_TURN = re.compile(r"^[ \t]*(system|user|assistant|tools?|developer)[ \t]*:[ \t]*", re.IGNORECASE | re.MULTILINE)
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*\{|\{\s*"(messages|tools)")')
_NOT_A_CONVERSATION = 'As JSON, a conversation is a list like [{"role": "user", "content": "Hello"}].'
_NOT_TOOLS = 'Tools are a JSON list like [{"type": "function", "function": {"name": "get_weather"}}].'

Message = dict[str, Any]
Tool = dict[str, Any]


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    tools: list[Tool] | None = None
    """The JSON schemas of the functions that the model may call."""


@dataclass(frozen=True)
class Chat:
    text: str
    split: Split
    message_tokens: int
    """What the messages cost on their own."""
    tool_tokens: int | None
    """What offering the tools adds, as a part of `template_tokens`. None if there are none."""

    @property
    def template_tokens(self) -> int:
        return len(self.split.ids) - self.message_tokens


def apply_template(tokenizer: Tokenizer, conversation: Conversation) -> Chat:
    definition = tokenizer.read()
    template = _template_for(conversation, definition)
    if not isinstance(template, str):
        raise TokenizerError(f"{tokenizer.label} has no chat template.")
    roles = special_roles(definition)
    text = _render(template, conversation, roles)
    result = split(tokenizer, text)
    message_tokens = sum(len(tokenizer.encode(message.get("content") or "")) for message in conversation.messages)
    tool_tokens = None
    if conversation.tools:
        without_tools = _render(template, replace(conversation, tools=[]), roles)
        tool_tokens = len(result.ids) - len(tokenizer.encode(without_tools))
    return Chat(text, result, message_tokens, tool_tokens)


def _template_for(conversation: Conversation, definition: Definition) -> object:
    """A config holds one template, or a list of them with names."""
    stored = definition.config.get("chat_template")
    if not isinstance(stored, list):
        return stored
    by_name = {str(entry.get("name")): entry.get("template") for entry in stored if isinstance(entry, dict)}
    if conversation.tools and "tool_use" in by_name:
        return by_name["tool_use"]
    return by_name.get("default")


def _render(template: str, conversation: Conversation, roles: dict[str, str]) -> str:
    quieten_transformers()
    from transformers.utils.chat_template_utils import render_jinja_template

    variables: dict[str, Any] = {f"{role}_token": token for role, token in roles.items()}
    tools: list[Any] | None = conversation.tools
    messages = conversation.messages
    awaits_reply = messages[-1]["role"] != "assistant"
    with failing_as("The chat template failed"):
        rendered = render_jinja_template(
            [messages], tools, chat_template=template, add_generation_prompt=awaits_reply, **variables
        )
    texts = rendered[0]  # One for each conversation.
    check_count("The template's output", len(texts[0]), 2 * _MOST_CHARACTERS, "characters")
    return texts[0]


"""What is inside a tokenizer, as tables and HTML."""


def parse_conversation(text: str) -> Conversation:
    """Read lines that start `user:`, `assistant:`, `system:` or `tools:`, or JSON.

    The JSON is a list of roles and contents, or an object with that list as `messages`, and `tools`.
    """
    check_count("The conversation", len(text), _MOST_CHARACTERS, "characters")
    if _STARTS_AS_JSON.match(text):
        return _from_json(text)
    return _from_lines(text)


def _from_json(text: str) -> Conversation:
    given = _parse_json(text, _NOT_A_CONVERSATION)
    if isinstance(given, list):
        given = {"messages": given}
    messages = given.get("messages")
    if not isinstance(messages, list) or not messages or not all(map(_is_message, messages)):
        raise OptionError(_NOT_A_CONVERSATION)
    return Conversation(messages, _checked_tools(given.get("tools")))


def _is_message(turn: object) -> bool:
    if not isinstance(turn, dict) or not isinstance(turn.get("role"), str):
        return False
    only_calls_tools = turn.get("content") is None and "tool_calls" in turn
    return only_calls_tools or isinstance(turn.get("content"), str)


def _from_lines(text: str) -> Conversation:
    before_any_role, *roles_and_contents = _TURN.split(text)
    roles = roles_and_contents[0::2]
    contents = roles_and_contents[1::2]
    messages = []
    tools = None
    if before_any_role.strip():
        messages.append({"role": "user", "content": before_any_role.strip()})
    for role, content in zip(roles, contents, strict=True):
        if role.lower() == "tools":
            tools = _checked_tools(_parse_json(content, _NOT_TOOLS))
        else:
            messages.append({"role": role.lower(), "content": content.strip()})
    if not messages:
        raise OptionError("Write a conversation, such as “user: Hello”.")
    return Conversation(messages, tools)


def _parse_json(text: str, advice: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise OptionError(advice) from None


def _checked_tools(tools: object) -> list[Tool] | None:
    if tools is None:
        return None
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise OptionError(_NOT_TOOLS)
    return tools or None


def chat_blocks(chat: Chat, tokenizer: Tokenizer, colour: str = "") -> list[Block]:
    """Only HTML needs the tokenizer's `colour`."""
    finding = (
        f"The template itself costs {chat.template_tokens:,} of these {len(chat.split.ids):,} tokens; "
        f"the messages alone cost {chat.message_tokens:,}."
    )
    if chat.tool_tokens == 0:
        finding += " This template leaves the tools out."
    elif chat.tool_tokens is not None:
        finding += f" The tools take {chat.tool_tokens:,} of the template's."
    line = Text(segments_line(chat.split))
    return [Finding(finding), Drawing(lambda: splits_html([(tokenizer, colour, chat.split)], buttons=False), [line])]


def chat_json(chat: Chat) -> dict[str, object]:
    return {
        "text": chat.text,
        "ids": chat.split.ids,
        "template_tokens": chat.template_tokens,
        "tool_tokens": chat.tool_tokens,
    }
