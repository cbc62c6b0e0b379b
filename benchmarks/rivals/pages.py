"""Usage: python -m benchmarks.rivals.pages empty | echo | highlighted HUB_ID…"""

import sys

import gradio as gr


def highlighted(text: gr.Textbox, hub_ids: list[str]) -> None:
    from tokenizers import Tokenizer

    loaded = [Tokenizer.from_pretrained(each) for each in hub_ids]

    def cut(typed: str) -> list[list[tuple[str, str]]]:
        spans = (each.encode(typed, add_special_tokens=False).offsets for each in loaded)
        return [[(typed[start:end], str(at % 2)) for at, (start, end) in enumerate(own)] for own in spans]

    with gr.Column(elem_id="splits"):
        outputs = [gr.HighlightedText(show_inline_category=False) for _ in loaded]
    text.change(cut, text, outputs, queue=False, trigger_mode="always_last", show_progress="hidden")


def main(kind: str, *hub_ids: str) -> None:
    with gr.Blocks(analytics_enabled=False) as blocks:
        gr.HTML("<h1>A page</h1>")
        if kind != "empty":
            text = gr.Textbox(lines=2, max_lines=8, elem_id="text")
        if kind == "echo":
            echo = gr.HTML(elem_id="splits")
            text.change(str, text, echo, queue=False, trigger_mode="always_last", show_progress="hidden")
        if kind == "highlighted":
            highlighted(text, list(hub_ids))
    theme = gr.themes.Base(font=["sans-serif"], font_mono=["monospace"])  # No web font to wait for.
    blocks.launch(share=False, ssr_mode=False, run_history=False, theme=theme)


if __name__ == "__main__":
    main(*sys.argv[1:])
