import json

import pytest
import tokenizers

from tokenloupe import load_tokenizer
from tokenloupe.errors import OptionError
from tokenloupe.inspection.chat import apply_template, chat_blocks, parse_conversation

from ..support import real


def test_text_before_any_role_is_the_users():
    assert parse_conversation("Azul!\nAssistant: Azul fell-ak.").messages == [
        {"role": "user", "content": "Azul!"},
        {"role": "assistant", "content": "Azul fell-ak."},
    ]


@pytest.mark.parametrize("text", ["[{", '[{"role": "user"}]', '[{"role": "user", "content": 1}]'])
def test_json_that_is_no_conversation_gets_an_example(text):
    with pytest.raises(OptionError, match="a list like"):
        parse_conversation(text)


def test_a_chat_is_what_transformers_makes_of_it():
    from transformers import AutoTokenizer

    tokenizer = real("smollm2")
    conversation = parse_conversation("System: Be brief.\nuser: Azul!\nTwo lines.")
    messages = conversation.messages
    assert conversation == parse_conversation(json.dumps(messages))
    auto = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    expected = auto.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    chat = apply_template(tokenizer, conversation)
    plain = tokenizers.Tokenizer.from_str(tokenizer.read().json)
    assert chat.text == expected
    message_tokens = len(plain.encode("Be brief.")) + len(plain.encode("Azul!\nTwo lines."))
    assert chat.template_tokens == len(plain.encode(expected)) - message_tokens


TOOLS = [{"type": "function", "function": {"name": "weather", "description": "Amek lḥal?"}}]
PLAIN_TEMPLATE = "{% for message in messages %}{{ message.content }}{% endfor %}"
TOOL_TEMPLATE = (
    "{% for tool in tools %}{{ tool | tojson }}{% endfor %}{% for message in messages %}{{ message.content }}"
    "{% for call in message.tool_calls %}<tool_call>{{ call.function.name }}{% endfor %}{% endfor %}"
)


def with_template(write, template):
    write("t/tokenizer_config.json", json.dumps({"chat_template": template}))
    return write("t/tokenizer.json", real("bytes").read().json).parent


def test_tools_and_their_calls_reach_the_template_as_in_transformers(write):
    from transformers import AutoTokenizer

    named = [{"name": "default", "template": PLAIN_TEMPLATE}, {"name": "tool_use", "template": TOOL_TEMPLATE}]
    folder = with_template(write, named)
    messages = [
        {"role": "user", "content": "Azul"},
        {"role": "assistant", "tool_calls": [{"type": "function", "function": {"name": "weather"}}]},
    ]
    conversation = parse_conversation(json.dumps({"messages": messages, "tools": TOOLS}))
    chat = apply_template(load_tokenizer(folder), conversation)
    assert chat.text == AutoTokenizer.from_pretrained(folder).apply_chat_template(messages, TOOLS, tokenize=False)
    assert chat.text.endswith("Azul<tool_call>weather")
    assert chat.tool_tokens == len(json.dumps(TOOLS[0], ensure_ascii=False).encode())


def test_a_template_that_leaves_tools_out_is_said_to(write):
    conversation = parse_conversation(f"tools: {json.dumps(TOOLS, indent=2)}\nuser: Azul")
    assert conversation.tools == TOOLS
    tokenizer = load_tokenizer(with_template(write, PLAIN_TEMPLATE))
    finding, _ = chat_blocks(apply_template(tokenizer, conversation), tokenizer)
    assert "leaves the tools out" in finding.text


@pytest.mark.parametrize("tools", ["weather", '"weather"', "[1]"])
def test_what_is_no_list_of_tools_gets_an_example(tools):
    with pytest.raises(OptionError, match="Tools are a JSON list like"):
        parse_conversation(f"tools: {tools}\nuser: Azul")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "said"),
    [
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "was stopped"),
        ("{{ raise_exception('No user turns') }}", "No user turns"),
        (None, "has no chat template"),
    ],
)
def test_a_bad_template_ends_in_a_message(cli, write, monkeypatch, template, said):
    monkeypatch.setenv("TOKENLOUPE_MAX_SPLIT_SECONDS", "3" if said == "was stopped" else "60")
    assert said in cli.error("inspect", with_template(write, template), "--chat", "Hi")
